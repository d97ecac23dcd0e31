//! As much of a child's words, or of a list of paths, as belongs in a receipt.

use algal::command::Secrets;

const MAX_PATH_BYTES: usize = 200;

/// The last `bytes` of what was printed, without colours or the environment's secrets.
pub(crate) fn tail(printed: &[u8], bytes: usize) -> String {
    let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(printed)).to_string();
    let text = Secrets::in_environment().redact(&plain);
    let text = text.trim_end();
    match text.ceil_char_boundary(text.len().saturating_sub(bytes)) {
        0 => text.into(),
        cut => format!("…{}", &text[cut..]),
    }
}

/// The first `most`, each of a bounded length.
pub(crate) fn first(paths: &[String], most: usize) -> Vec<String> {
    paths.iter().take(most).map(|path| tail(path.as_bytes(), MAX_PATH_BYTES)).collect()
}
