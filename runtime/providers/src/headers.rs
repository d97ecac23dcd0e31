//! Reading credentials and headers from the environment.

use std::env;

use algal_contract::{Error, ErrorCode, Result};
use algal_options::Headers;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::Secrets;

/// The headers with their variables filled in, and the values of those. A header that holds one is marked as sensitive.
pub(crate) fn resolve(headers: &Headers) -> Result<(HeaderMap, Secrets)> {
    let (mut resolved, mut secrets) = (HeaderMap::new(), Vec::new());
    for (name, template) in headers.iter() {
        let before = secrets.len();
        let text =
            Headers::fill(template, |variable| read_key(variable).inspect(|key| secrets.push(key.clone())))?;
        let unusable = || Error::new(ErrorCode::ParseFailed, format!("`{name}` cannot be sent as a header"));
        let mut value = HeaderValue::try_from(text).map_err(|_| unusable())?;
        value.set_sensitive(secrets.len() > before);
        resolved.insert(HeaderName::try_from(name).map_err(|_| unusable())?, value);
    }
    Ok((resolved, Secrets::of(secrets)))
}

pub(crate) fn read_key(variable: &str) -> Result<String> {
    let unbound =
        |fault| Error::new(ErrorCode::EffectUnbound, format!("the environment variable {variable} {fault}"));
    let value = env::var_os(variable).ok_or_else(|| unbound("is not set"))?;
    let is_header = |text: &&str| text.len() <= 8192 && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    // A server drops the spaces around a header, and would echo the rest.
    let key = value.to_str().filter(is_header).map(str::trim).filter(|key| !key.is_empty());
    key.map(String::from).ok_or_else(|| unbound("must hold one line of 1 to 8192 ASCII characters"))
}
