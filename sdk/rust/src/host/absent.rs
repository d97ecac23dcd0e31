//! What keeps the place of an override that a process does not remember, so that its requests go to nobody else.

use algal_runtime::durable::NOBODY;
use algal_runtime::{EffectKind, Executor, Reply, Request};

pub(super) struct Absent {
    /// How to give the override again.
    pub(super) advice: String,
}

impl Executor for Absent {
    fn id(&self) -> &str {
        NOBODY
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::suspend(format!(
            "the model that the process was given may hold a secret, so it was not remembered; {}",
            self.advice
        ))
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind != EffectKind::Gate
    }

    fn is_script(&self) -> bool {
        true
    }
}
