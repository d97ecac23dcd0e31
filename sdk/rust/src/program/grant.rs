//! The right to tools that a host keeps for one kind of program.

use algal_contract::{Error, ErrorCode, Result, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Program;
use crate::convert::{from_value, to_value};

/// A process remembers it, and it enters no receipt and no evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub(crate) name: String,
    pub(crate) settings: Value,
}

impl Program {
    /// The same program, with the right to the [tools of the grant](crate::HostBuilder::granted_tool) `name`. Each
    /// call of one is given `settings`, which the program can neither read nor change. No source can ask for a grant.
    pub fn with_grant(self, name: &str, settings: &impl Serialize) -> Result<Program> {
        Ok(Program { grant: Some(Grant { name: name.into(), settings: to_value(settings)? }), ..self })
    }

    /// The settings that it was granted `name` with.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` if it has no such grant.
    pub fn grant<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let lack = || Error::new(ErrorCode::CapabilityDenied, format!("it was not started as a {name}"));
        from_value(&self.grant.as_ref().filter(|grant| grant.name == name).ok_or_else(lack)?.settings)
    }
}
