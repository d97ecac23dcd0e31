//! Each input with which a target once found a fault.

use std::fs;
use std::path::Path;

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
