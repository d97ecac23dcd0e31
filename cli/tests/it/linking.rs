//! `algalc` starts quickly because the linker leaves out all that only a run needs.
#![cfg(target_os = "linux")]

use std::fs;

#[test]
fn algalc_holds_no_tls_http_mcp_or_acp_code() {
    let [algalc, algal] =
        [env!("CARGO_BIN_EXE_algalc"), env!("CARGO_BIN_EXE_algal")].map(|path| fs::read(path).unwrap());
    for name in ["rustls", "reqwest", "rmcp", "opentelemetry_sdk", "agent_client_protocol"] {
        // A crate's name as it stands in a symbol.
        let symbol = format!("{}{name}", name.len());
        let holds = |binary: &[u8]| memchr::memmem::find(binary, symbol.as_bytes()).is_some();
        assert!(holds(&algal) && !holds(&algalc), "{name}");
    }
}
