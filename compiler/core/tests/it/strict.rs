//! Strict mode names each extension that it refuses, and nothing else.

use algal_compiler::{Code, Dialect};

use crate::fixture::project;

fn file(above: &str, signature: &str, body: &str, below: &str) -> String {
    format!("{above}\nprogram p{signature} {{\n  budget {{ max_agent_calls: 4 }}\n  {body}\n}}\n{below}")
}

fn body(body: &str) -> String {
    file(r#"record R { k: text in ["a", "b"], xs: [number] }"#, "(r: R, x: json) -> json", body, "")
}

fn signature(signature: &str) -> String {
    file("", signature, "return 1", "")
}

/// What strict mode says that it refuses, and how many other errors it reports.
fn refused(source: &str) -> (Vec<String>, usize) {
    let diagnostics = project(source).compile("main.algal", Dialect::Strict).diagnostics;
    let (named, other): (Vec<_>, Vec<_>) =
        diagnostics.iter().filter(|it| it.is_error()).partition(|it| it.code == Code::Extension);
    let name = |message: &str| {
        message.trim_start_matches("strict mode refuses ").split(", which").next().unwrap().to_owned()
    };
    (named.iter().map(|it| name(&it.message)).collect(), other.len())
}

#[test]
fn each_extension_is_named_once() {
    let tool = "record R { a: text }\nread tool t(n: integer, from_: cap \"c\") -> R from \"t.v1\"";
    let test = "test \"t\" using {} { expect len([result]) == 1 }";
    let cases = [
        ("a tool declaration", file(tool, "() -> json", "return 1", "")),
        ("a test", file("", "() -> json", "return 1", test)),
        (
            "the standard library",
            file("import c from \"std/data/chunk.algal\"", "() -> json", "return 1", ""),
        ),
        ("a reserved word as a field name", file("record R { from: text }", "() -> json", "return 1", "")),
        ("a `cap` type", signature("(c: cap \"mailbox-send\") -> json")),
        ("this type in a signature", signature("(n: integer min 1) -> json")),
        ("this type in a signature", signature("(k: text in [\"a\", \"b\"]) -> json")),
        ("this type in a signature", signature("(t: text max 3) -> json")),
        ("this type in a signature", signature("(u: uri) -> json")),
        ("this type in a signature", signature("() -> number")),
        ("string interpolation", body(r#"return ["a \(x) b \(x)"]"#)),
        ("string interpolation", body("return [\"\"\"\n  a \\(x)\n  \"\"\"]")),
        ("a multi-line string", body("return [\"\"\"\n  a\n  \"\"\"]")),
        ("indexing", body("return r.xs[0]")),
        ("a function call", body("return len(r.xs)")),
        ("`any over`", body("return any over n in r.xs using n > 1")),
        ("`all over`", body("return all over n in r.xs using n > 1")),
        ("`sort over`", body("return sort over n in r.xs using n")),
        ("a `let` with a type", body("let n: integer min 1 = x\nreturn n")),
        ("the field shorthand", body("return { x }")),
        ("a reserved word as a field name", body("return x.from")),
        ("a reserved word as a field name", body("return { text: 1 }")),
        ("a block with `yield`", body("return { let a = 1\nyield a }")),
        ("a block with `yield`", body("return if x { let a = 1\nyield a } else { 2 }")),
        ("`else if`", body("return if x { 1 } else if x { 2 } else { 3 }")),
        ("an `else` arm", body("return match r.k { a => 1, else => 2 }")),
        ("a quoted label", body("return match r.k { \"a\" => 1, b => 2 }")),
        ("`??`", body("return x ?? 1")),
        ("`ensure`", body("let a = generate \"Go.\" using x ensure true else \"No.\"\nreturn 1")),
        ("`history`", body("let a = generate \"Go.\" using x history x\nreturn 1")),
        (
            "`text in` a list that is computed",
            body("let a = generate \"Go.\" using x as text in x\nreturn 1"),
        ),
        ("the type `image`", file("record P { photo: image }", "() -> json", "return 1", "")),
        ("`?.`", body("return x?.a")),
        ("`assert`", body("assert x else \"No.\"\nreturn 1")),
        ("a union", file("union U { a { n: integer } }", "() -> json", "return 1", "")),
        (
            "a function declaration",
            file("fn f(n: integer) -> number { abs(n) }", "() -> json", "return f(1)", ""),
        ),
        ("a default value", signature("(t: text = \"a\") -> json")),
        ("`?` outside a record's field", signature("(t: text?) -> json")),
        ("bounds on a list", signature("(t: [text] min 1) -> json")),
        ("the type `date`", file("record R { d: date }", "() -> json", "return 1", "")),
        ("a record after the program", file("", "() -> json", "return 1", "record R { a: text }")),
        (
            "a type that is declared further down",
            file("record A { b: B } record B { t: text }", "() -> json", "return 1", ""),
        ),
        (
            "more than 16 allowed values",
            file(
                &format!("record R {{ n: number in {:?} }}", Vec::from_iter(0..17)),
                "() -> json",
                "return 1",
                "",
            ),
        ),
        (
            "leaving out a field that is null",
            file("record R { a: text? }", "(r: R) -> R", "return { a: r.a }", ""),
        ),
        (
            "`+` on texts that it takes for `json`",
            file(
                "record R { a: text? }",
                "(r: R) -> json",
                "return if r.a != null { [r.a + r.a] } else { [] }",
                "",
            ),
        ),
        ("`route`", body("return generate \"Go.\" using x as R route \"small\"")),
        ("`max_attempts`", body("return decide \"So?\" using x as noul max_attempts 2")),
        ("`try`", body("return try { x } catch error { 1 }")),
        (
            "`agent`",
            file(
                "import c from \"./c.algal\"",
                "() -> text",
                "return agent \"Go.\" using 1 tools [c] max_turns 1",
                "//- c.algal\nprogram c() -> json { budget { max_agent_calls: 0 } return 1 }",
            ),
        ),
        ("`approve`", body("return approve \"Go?\" using x")),
        ("`each` with a block", body("return each n in r.xs max_items 2 { n }")),
        ("`repeat`", body("return repeat n from 0 as integer until n > 1 max_rounds 2 { n + 1 }")),
    ];
    for (name, source) in cases {
        assert!(project(&source).compile("main.algal", Dialect::Extended).program.is_some(), "{source}");
        assert_eq!(refused(&source), (vec![name.to_owned()], 0), "{source}");
    }
}

#[test]
fn the_new_words_are_still_names() {
    let source = "let try = x\nlet route = 1\nlet all = [route]\nlet sort = { any: all, yield: try }\n\
        let assert = [1]\nlet fn = { assert: assert, union: 1, date: 2 }\nlet date = if x { assert } else { fn.date }\n\
        let k = if try { 1 } else { 2 }\nreturn map over repeat in sort.any using repeat + k";
    assert_eq!(refused(&body(source)), (vec![], 0));
}

#[test]
fn a_mistake_is_not_taken_for_an_extension() {
    let slips = [
        "return length(x)",
        "return { a: 1, x], b: 2 }",
        "return if x { 1 } else if x { 2 } else { 3 } }",
        "return map over n in r.xs [n, x]",
        "return map over n in r. using [n, x]",
        "let a = [x]\n[a, a]",
    ];
    for source in slips.map(body).into_iter().chain(crate::diagnostics::mistakes_without_extensions()) {
        let (named, other) = refused(&source);
        assert!(named.is_empty() && other > 0, "{named:?} in {source}");
    }
}

#[test]
fn a_mistake_hides_no_extension_in_another_statement() {
    assert_eq!(refused(&body("let a = r.xs[0]\nreturn a +")), (vec!["indexing".to_owned()], 1));
}
