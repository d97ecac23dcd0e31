//! Projects that are written in one string.

use algal_compiler::Compiler;

/// A compiler for `text`, which is `main.algal` up to the first line of the form `//- KEY`.
pub(crate) fn project(text: &str) -> Compiler {
    let text = format!("main.algal\n{text}");
    let file =
        |part: &str| part.split_once('\n').map(|(key, text)| (key.to_owned(), text.to_owned())).unwrap();
    Compiler::new(text.split("\n//- ").map(file).collect::<Vec<_>>())
}
