//! Link options that shorten start-up, which is most of what a small `check` or `fmt` costs.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let var = |name| env::var(name).unwrap_or_default();
    let is_static = var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if var("CARGO_CFG_TARGET_OS") != "linux" || var("CARGO_CFG_TARGET_ENV") != "gnu" || is_static {
        return Ok(());
    }
    // At a fixed address, the loader need not patch some ten thousand pointers.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder linked in, there is one shared library less to load.
    println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");

    // Only Rust's own linker is known to take the script; mold and gold refuse it.
    let has_own_linker = var("TARGET") == "x86_64-unknown-linux-gnu"
        && var("RUSTC_LINKER").is_empty()
        && !var("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if has_own_linker && var("PROFILE") == "release" {
        let script = Path::new(&var("OUT_DIR")).join("hot.ld");
        fs::write(&script, hot_section())?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// Puts the functions that small commands run side by side. Scattered, they bring twice as much of the binary into
/// memory. `bench/hot-functions` writes the list, and a name that has gone out of date is harmless.
fn hot_section() -> String {
    let exact = include_str!("hot-functions.txt").lines();
    // Another compiler gives other hashes. Without one, a name matches too much, but still what is wanted.
    let unhashed: BTreeSet<_> = exact.clone().filter_map(|name| Some(name.rsplit_once("17h")?.0)).collect();
    let names = exact.chain(unhashed);
    let inputs: String = names.map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    format!("SECTIONS {{ .text.hot : {{\n{inputs}}} }} INSERT BEFORE .init;\n")
}
