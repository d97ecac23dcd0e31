//! Runs the target that `ALGAL_FUZZ` names: under libFuzzer if built for it, and otherwise once on each file given.

#![cfg_attr(feature = "libfuzzer", no_main)]

use std::sync::LazyLock;

use algal_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("ALGAL_FUZZ").unwrap_or_default();
    *TARGETS.iter().find(|(own, ..)| *own == name).expect("ALGAL_FUZZ names a target")
});

#[cfg(feature = "libfuzzer")]
libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET.1(data));

#[cfg(feature = "libfuzzer")]
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let changed =
        (TARGET.2 && seed % 3 > 0).then(|| algal_fuzz::mutate_json(&data[..size], seed.into())).flatten();
    match changed.filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});

#[cfg(not(feature = "libfuzzer"))]
fn main() -> std::io::Result<()> {
    std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|data| TARGET.1(&data)))
}
