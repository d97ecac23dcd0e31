//! Reading an endpoint's credential.

use std::env;

use algal_contract::{Error, ErrorCode, Result};

use crate::Secrets;

/// It has no `Debug`, so that it cannot be printed by accident.
pub(super) struct Credential {
    pub(super) key: Option<String>,
    /// To keep the key out of whatever the provider sends back.
    pub(super) secrets: Secrets,
}

impl Credential {
    pub(super) fn read(variable: Option<&str>) -> Result<Credential> {
        let key = variable.map(read_key).transpose()?;
        Ok(Credential { secrets: Secrets::of(key.clone()), key })
    }
}

fn read_key(name: &str) -> Result<String> {
    let unbound =
        |fault| Error::new(ErrorCode::EffectUnbound, format!("the environment variable {name} {fault}"));
    let value = env::var_os(name).ok_or_else(|| unbound("is not set"))?;
    let is_header = |text: &&str| text.len() <= 8192 && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    // A server drops the spaces around a header, and would echo the rest.
    let key = value.to_str().filter(is_header).map(str::trim).filter(|key| !key.is_empty());
    key.map(String::from).ok_or_else(|| unbound("must hold one line of 1 to 8192 ASCII characters"))
}
