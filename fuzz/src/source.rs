//! The targets that take `.algal` text.

use algal_compiler::{Compiler, Dialect, Settings};
use algal_contract::Digest;
use algal_diagram::{Source, Subject, View};

const ENTRY: &str = "main.algal";
const HELPER: &str =
    "program helper(note: text) -> text { budget { max_agent_calls: 1 } return generate \"Go\" using note }";

fn compiler(text: &str) -> Compiler {
    Compiler::new(vec![(ENTRY, text.to_owned()), ("helper.algal", HELPER.to_owned())])
}

fn digest(text: &str) -> Option<Digest> {
    compiler(text).compile(ENTRY, Dialect::Extended).program.map(|program| program.manifest.digest())
}

pub(crate) fn compile(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    assert_eq!(algal_syntax::parse(&text).syntax().text(), text);
    let compiler = compiler(&text);
    let compilation = compiler.check(ENTRY, &Settings::default());
    for found in &compilation.diagnostics {
        let range = std::ops::Range::<usize>::from(found.location.range);
        assert!(compiler.text(&found.location.source).unwrap_or_default().get(range).is_some(), "{found:?}");
    }
    let strict = compiler.compile(ENTRY, Dialect::Strict).program;
    let Some(program) = compilation.program else {
        let has_error = compilation.diagnostics.iter().any(|found| found.is_error());
        return assert!(strict.is_none() && (has_error || compiler.is_declarations(ENTRY)));
    };
    assert!(strict.is_none_or(|strict| strict.manifest == program.manifest));
    let subject = Subject::new(&program.manifest, &[])
        .with_source(Source { compiler: &compiler, entry: ENTRY })
        .unwrap();
    assert!(!subject.diagram(View::Source, None).unwrap().to_mermaid().is_empty());
}

pub(crate) fn format(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    match algal_fmt::format(&text) {
        Ok(formatted) => {
            assert_eq!(algal_fmt::format(&formatted).as_ref(), Ok(&formatted));
            assert_eq!(digest(&formatted), digest(&text));
        }
        Err(error) => assert_ne!(error, algal_fmt::Error::Unsafe),
    }
}

/// The input is a file and, after each NUL, an edit to it.
pub(crate) fn serve(data: &[u8]) {
    let mut pieces = data.split(|byte| *byte == 0);
    let text = String::from_utf8_lossy(pieces.next().unwrap_or_default());
    let edits = pieces.filter_map(|piece| piece.split_first_chunk()).take(3);
    algal_lsp::fuzz::visit(
        &text,
        edits.map(|(place, text)| (*place, String::from_utf8_lossy(text).into_owned())),
    );
}
