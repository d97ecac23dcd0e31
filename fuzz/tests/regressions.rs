//! The seeds that are written out, and each input with which a target once found a fault.

use std::fs;
use std::path::Path;

/// These two need a shell.
fn can_run(target: &str) -> bool {
    cfg!(unix) || !["agent", "github"].contains(&target)
}

/// A target that fails on its own seeds has fallen behind what it tests.
#[test]
fn each_written_seed_passes() {
    let seeds = algal_contract::json::parse(include_str!("../seeds.json")).unwrap();
    for (name, inputs) in seeds.as_map().unwrap().iter() {
        let (_, target, _) = algal_fuzz::TARGETS.iter().find(|(own, ..)| name.as_str() == *own).unwrap();
        for input in inputs.as_list().unwrap().iter().filter(|_| can_run(name)) {
            let lines = input.as_list().map_or(std::slice::from_ref(input), |lines| lines);
            let lines = lines.iter().map(|it| it.as_str().map_or_else(|| it.canonical(), String::from));
            target(lines.collect::<Vec<_>>().join("\n").as_bytes());
        }
    }
}

#[test]
fn no_fault_has_come_back() {
    let mut tried = 0;
    for (name, target, _) in algal_fuzz::TARGETS.iter().filter(|(name, ..)| can_run(name)) {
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
