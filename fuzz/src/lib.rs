//! Fuzz targets. Each takes any bytes, and panics only at a fault. `fuzz/run` drives them with libFuzzer.

mod agent;
mod documents;
mod editor;
mod github;
mod histories;
mod loopback;
mod mcp;
mod memory;
mod mutate;
mod relay;
mod replies;
mod requests;
mod rules;
mod saves;
mod scratch;
mod settings;
mod source;
mod tables;
mod words;

pub use mutate::mutate_json;

/// A target's name, its function, and whether its input is JSON, or lines of it.
pub type Target = (&'static str, fn(&[u8]), bool);

/// All of them.
pub const TARGETS: &[Target] = &[
    ("source", source::compile, false),
    ("formatter", source::format, false),
    ("server", source::serve, false),
    ("rules", rules::read, false),
    ("manifest", documents::manifest, true),
    ("receipt", documents::receipt, true),
    ("bundle", documents::bundle, true),
    ("evidence", documents::evidence, true),
    ("expression", documents::expression, true),
    ("pattern", words::pattern, false),
    ("quantity", words::quantity, false),
    ("reply", replies::reply, false),
    ("provider", replies::provider, false),
    ("mcp", mcp::tools, true),
    ("rows", tables::rows, false),
    ("cells", tables::cells, false),
    ("facts", tables::facts, false),
    ("memory", memory::query, true),
    ("context", memory::context, true),
    ("options", settings::options, false),
    ("application", settings::application, false),
    ("foundry", settings::foundry, true),
    ("report", histories::report, true),
    ("export", histories::export, true),
    ("migration", histories::migration, true),
    ("expedition", histories::expedition, true),
    ("requests", requests::send, false),
    ("github", github::poll, true),
    ("editor", editor::speak, true),
    ("agent", agent::turn, true),
    ("relay", relay::keep, true),
    ("save", saves::edited, true),
    ("damage", saves::damaged, false),
];
