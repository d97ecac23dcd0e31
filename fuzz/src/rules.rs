//! The target that takes `.dl` text.

use algal_compiler::{Compiler, Settings, datalog};
use algal_contract::Value;

const ENTRY: &str = "rules.dl";

pub(crate) fn read(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let compiler = Compiler::new(vec![(ENTRY, text.to_string())]);
    let compilation = compiler.check(ENTRY, &Settings::default());
    let shown = compiler.text(ENTRY).unwrap_or_default();
    for found in &compilation.diagnostics {
        let labels = found.labels.iter().map(|label| label.location.range);
        let edits = found.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| edit.range);
        for range in labels.chain(edits).chain([found.location.range]) {
            assert!(shown.get(std::ops::Range::<usize>::from(range)).is_some(), "{found:?}");
        }
    }
    assert_ne!(datalog::read_literal(&text), Err(Vec::new()));

    let Some(program) = program(&text) else {
        assert_eq!(algal_fmt::format_rules(&text), Err(algal_fmt::Error::Syntax));
        return assert!(compilation.diagnostics.iter().any(|found| found.is_error()));
    };
    assert!(compilation.program.is_some(), "{:?}", compilation.diagnostics);
    algal_memory::validate(&algal_memory::empty(), &program).unwrap();
    assert!(datalog::is_in_notation(&text) || datalog::has_directive(&text));

    // Quotes can take the text past the limit of a file.
    let written = written(&program);
    assert!(written.len() > datalog::limits::MAX_BYTES || self::program(&written).is_some(), "{written}");
    match algal_fmt::format_rules(&text) {
        Ok(formatted) => {
            assert_eq!(algal_fmt::format_rules(&formatted).as_ref(), Ok(&formatted));
            assert_eq!(self::program(&formatted), Some(program));
        }
        Err(error) => assert_eq!(error, algal_fmt::Error::TooLarge),
    }
}

fn program(text: &str) -> Option<Value> {
    Some(datalog::read(text).query?.program)
}

fn written(program: &Value) -> String {
    let rules = program.get("rules").and_then(Value::as_list).unwrap().iter();
    let rules: String = rules.map(|rule| datalog::write_rule(rule).unwrap()).collect();
    format!("{rules}?- {}.", datalog::write_literal(program.get("query").unwrap()).unwrap())
}
