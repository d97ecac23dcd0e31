//! The workbench's files, which are built into the binary.

/// Each file's name and its text.
pub(crate) const FILES: &[(&str, &str)] = &[("index.html", include_str!("../workbench/index.html"))];
