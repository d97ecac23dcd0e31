//! `algal version`.

use algal_contract::{manifest, value};

use super::succeed;
use crate::exit::Result;

pub(crate) fn run() -> Result {
    succeed(
        &value!({ "name": "algal", "version": env!("CARGO_PKG_VERSION"), "contract": manifest::CONTRACT }),
    )
}
