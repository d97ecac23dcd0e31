//! A policy as source that has been admitted.

mod contract;
mod mutation;
mod policy;

pub use contract::MAX_SOURCE_BYTES;
pub(crate) use contract::refuse_effects;
pub use policy::Policy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::Address;
use crate::fault::{Code, Result};
use crate::source::Source;
use crate::world::Random;

/// The policies that every world starts with, by name.
pub const STARTERS: [(&str, &str); 2] = [
    ("starter-a", include_str!("../../policies/starter-a.algal")),
    ("starter-b", include_str!("../../policies/starter-b.algal")),
];

/// A pure ALGAL program that keeps to the sensor contract.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Genome {
    /// The organism in which it first appeared.
    pub name: String,
    /// The digest of the manifest that it compiles to, which comments and layout do not change.
    pub program: Address,
    /// Its text, with LF line ends.
    pub source: String,
}

impl Genome {
    /// Admits the text of `file`, or says where it breaks the language, the contract or a test of its own.
    pub fn admit(name: &str, file: &str, text: &str) -> Result<Genome> {
        let source = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        let written = Source { file, text: &source };
        let (program, _) = contract::admit(&written)?;
        written.run_tests(&program)?;
        Ok(Genome { name: name.into(), program: Address(program.digest()), source })
    }

    /// Admits it again, to be run.
    pub fn policy(&self) -> Result<Policy> {
        let (program, function) = contract::admit(&Source { file: &self.name, text: &self.source })?;
        if program.digest() != self.program.0 {
            let message = format!("the policy `{}` does not compile to its recorded program", self.name);
            return Err(Code::Mismatch.fault(message));
        }
        Ok(Policy::new(function))
    }

    /// A genome that differs by one change, and that change in words.
    pub fn mutant(&self, name: &str, random: &mut Random) -> Result<(Genome, String)> {
        let admitted = mutation::candidates(&self.source, random).find_map(|(text, change)| {
            let mutant = Genome::admit(name, name, &text).ok()?;
            (mutant.program != self.program).then_some((mutant, change))
        });
        admitted.ok_or_else(|| {
            Code::Usage.fault(format!(
                "no mutation of the policy `{}` compiles within {MAX_SOURCE_BYTES} bytes",
                self.name
            ))
        })
    }
}
