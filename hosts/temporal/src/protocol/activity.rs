//! The activities as a workflow knows them: a name, an input and an output.

use algal::Digest;
use algal::relay::{Performed, Tools};
use temporalio_common::ActivityDefinition;

use super::{Call, Routing, Way};

/// What the worker lacks is an answer, which the workflow waits on. It is no failure of the activity.
pub type OrLack<T> = Result<T, String>;

macro_rules! define {
    ($($activity:ident($input:ty) -> $output:ty = $name:literal;)*) => {$(
        pub struct $activity;

        impl ActivityDefinition for $activity {
            type Input = $input;
            type Output = $output;

            fn name(&self) -> &str {
                $name
            }
        }
    )*};
}

define! {
    Admit(Digest) -> OrLack<Tools> = "algal.admit";
    Route(Routing) -> OrLack<Way> = "algal.route";
    Model(Call) -> Performed = "algal.model";
    Read(Call) -> Performed = "algal.read";
    Write(Call) -> Performed = "algal.write";
    Mail(Call) -> Performed = "algal.mail";
}
