//! Fuzz targets. Each takes any bytes, and panics only at a fault. `fuzz/run` drives them with libFuzzer.

mod documents;
mod mutate;
mod rules;
mod source;

pub use mutate::mutate_json;

/// A target's name, its function, and whether its input is JSON.
pub type Target = (&'static str, fn(&[u8]), bool);

/// All of them.
pub const TARGETS: [Target; 9] = [
    ("source", source::compile, false),
    ("formatter", source::format, false),
    ("server", source::serve, false),
    ("rules", rules::read, false),
    ("manifest", documents::manifest, true),
    ("receipt", documents::receipt, true),
    ("bundle", documents::bundle, true),
    ("evidence", documents::evidence, true),
    ("expression", documents::expression, true),
];
