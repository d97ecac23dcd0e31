//! The seeds that are written out, and each input with which a target once found a fault.

use std::fs;
use std::path::Path;

/// A target that fails on its own seeds has fallen behind what it tests.
#[test]
fn each_written_seed_passes() {
    let seeds = algal_contract::json::parse(include_str!("../seeds.json")).unwrap();
    for (name, inputs) in seeds.as_map().unwrap().iter() {
        let (_, target, _) = algal_fuzz::TARGETS.iter().find(|(own, ..)| name.as_str() == *own).unwrap();
        // That one needs a shell.
        for input in inputs.as_list().unwrap().iter().filter(|_| cfg!(unix) || name.as_str() != "github") {
            target(input.as_str().map_or_else(|| input.canonical(), String::from).as_bytes());
        }
    }
}

#[test]
fn no_fault_has_come_back() {
    let mut tried = 0;
    for (name, target, _) in algal_fuzz::TARGETS {
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions").join(name))
            .into_iter()
            .flatten()
        {
            let path = file.unwrap().path();
            println!("{}", path.display());
            target(&fs::read(path).unwrap());
            tried += 1;
        }
    }
    assert!(tried > 0);
}
