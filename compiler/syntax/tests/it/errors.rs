//! What errors say, and that their fixes work.

use std::fmt::Write;

use algal_syntax::{Stage, SyntaxError};

use crate::{parse, parse_valid, program};

fn describe(text: &str, error: &SyntaxError) -> String {
    let (start, end) = (usize::from(error.range.start()), usize::from(error.range.end()));
    let before = text[..start].rsplit('\n').next().unwrap().trim_start();
    let after = text[end..].split('\n').next().unwrap();
    let mut out = format!("{before}«{}»{after}\n  {:?}: {}\n", &text[start..end], error.kind, error.message);
    if let Some((range, label)) = &error.related {
        writeln!(out, "  at `{}`: {label}", &text[*range]).unwrap();
    }
    if let Some(help) = &error.help {
        writeln!(out, "  help: {help}").unwrap();
    }
    if let Some(fix) = &error.fix {
        writeln!(out, "  fix: {}", fix.title).unwrap();
    }
    out
}

/// Describes the one error of each source, and checks that its fix, if any, leaves none.
fn report(sources: impl IntoIterator<Item = String>) -> String {
    let describe_one = |text: String| {
        let parse = parse(&text);
        let [error] = parse.errors() else { panic!("{text}\n{:#?}", parse.errors()) };
        if let Some(fix) = &error.fix {
            let mut fixed = text.clone();
            fixed.replace_range(std::ops::Range::<usize>::from(fix.range), &fix.replacement);
            parse_valid(&fixed);
        }
        describe(&text, error)
    };
    sources.into_iter().map(describe_one).collect()
}

#[test]
fn bad_tokens() {
    let cases = [
        "'it\\'s \"x\"'",
        "“hello”",
        "1 # one",
        "a & b",
        "a === b",
        "a @ b",
        "café + café",
        "007",
        "1e999",
        "\"C:\\Users\\me\"",
        "\"\\u12\"",
        "\"\\ud800\"",
        "\"a\tb\"",
        "{ a: \"open }",
        "if a { \"Hi \\(name\" } else { \"\" }",
        "\"\"\"one line\"\"\"",
        "\"\"\"\n a\n  \"\"\"",
        "\"\"\"\n a\"\"\"",
        "\"\"\"\n a",
    ];
    insta::assert_snapshot!(report(cases.map(|case| program(&format!("return {case}")))));
}

#[test]
fn bad_statements() {
    let cases = [
        "return { a: 1 b: 2 }",
        "return [1 2]",
        "return [1,, 2]",
        "return [1, 2",
        "return [1, 2)",
        "return { a = 1 }",
        "return { a: 1; b: 2 }",
        "return if a = 1 { 1 } else { 2 }",
        "return if a and b { 1 } else { 2 }",
        "return if not a { 1 } else { 2 }",
        "return if a { 1 }",
        "return if a { 1; } else { 2 }",
        "return if a { return 1 } else { 2 }",
        "return if a { b: 1 } else { 2 }",
        "return if a { let b = 1 return b } else { 2 }",
        "return if a { 1 else { 2 }",
        "return a ? 1 : 2",
        "return a.len()",
        "return match a { b -> 1 }",
        "return generate \"a\" usng b",
        "return generate \"a\"",
        "return decide \"Is \\(a)?\" using b as noul",
        "return each a in b { a }",
        "let text = 1 return text",
        "let my-name = 1 return 1",
        "const a = 1 return a",
        "a = 1 return a",
        "let a = 1;; return a",
        "let a = 1\n  a + 1",
        "retrun 1",
        "return 1 let a = 2",
        "budget { max_steps: 1 } return 1",
    ];
    insta::assert_snapshot!(report(cases.map(program)));
}

#[test]
fn bad_declarations() {
    let valid = program("return 1");
    let cases = [
        format!("import a \"./a.algal\"\n{valid}"),
        format!("import {{ a b }} from \"./a.algal\"\n{valid}"),
        format!("record R {{ a: text\n max: number }}\n{valid}"),
        format!("record R {{ a?: text }}\n{valid}"),
        format!("record R {{ a: text max 5 min 1 }}\n{valid}"),
        format!("record R {{ a: text }};\n{valid}"),
        format!("record R {{ a: text\n{valid}"),
        format!("struct R {{ a: text }}\n{valid}"),
        format!("tool t() -> R from \"t\"\n{valid}"),
        format!("{valid}fn f(a) -> text {{ a }}"),
        format!("{valid}fn f(a: text) -> text {{ return a }}"),
        format!("{valid}union U {{ a(text), b }}"),
        format!("{valid}}}"),
        format!("{valid}test \"t\" using {{}} {{ assert result }}"),
        valid.replace("program", "function"),
        valid.replace("()", ""),
        valid.replace("()", "(a text)"),
        valid.replace(" ->", ":"),
        valid.replace(" -> json", ""),
        valid.replace("budget", "let a = 1 budget"),
        valid.replace(": 0", ": -1"),
        String::new(),
    ];
    insta::assert_snapshot!(report(cases));
}

#[test]
fn five_mistakes_give_five_errors_with_bad_tokens_first() {
    let text = "record R { a text, b: number }\nprogram p(a: text b: text) -> json {\n  budget { max_agent_calls: 0 }\n  \
        let c = (1 +)\n  let d = [1, 2\n  return 'x'\n}";
    let parse = parse(text);
    let found: Vec<_> = parse.errors().iter().map(|error| (error.stage, &text[error.range])).collect();
    let later = ["text", "b", ")", "return"].map(|token| (Stage::Parse, token));
    assert_eq!(found, [&[(Stage::Load, "'x'")], &later[..]].concat());
}
