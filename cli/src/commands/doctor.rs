//! `algal doctor`.

use algal_contract::{manifest, receipt, value};

use super::succeed;
use crate::exit::Result;

pub(crate) fn run() -> Result {
    // Platforms go by their names in Node.js, as in the reference.
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    succeed(&value!({
        "runtime": receipt::RUNTIME_NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "native": true,
        "platform": platform,
        "wireContract": manifest::CONTRACT,
    }))
}
