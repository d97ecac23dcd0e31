//! The layout itself.

use algal_fmt::{Error, format};

use crate::corpus::{sources, text, vectors};

const HEAD: &str = "program p() -> json {\n  budget { max_agent_calls: 0 }\n\n";

/// Checks statements, which `expected` shows without the indentation of a program's body.
fn check(statements: &str, expected: &str) {
    let indented: Vec<String> =
        expected.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
    let expected = format!("{HEAD}{}}}\n", indented.concat());
    assert_eq!(format(&format!("{HEAD}{statements}\n}}")).unwrap(), expected);
    assert_eq!(format(&expected).unwrap(), expected);
}

#[test]
fn the_recorded_layouts_are_reproduced() {
    for case in vectors("format.jsonl") {
        let expected = text(&case, "output");
        for input in [text(&case, "input"), expected.clone()] {
            assert_eq!(format(&input).as_ref(), Ok(&expected), "{}", text(&case, "name"));
        }
    }
}

#[test]
fn the_examples_and_the_library_are_formatted() {
    for (key, text) in sources("examples").into_iter().chain(sources("stdlib")) {
        assert_eq!(format(&text).as_ref(), Ok(&text), "{key}");
    }
}

#[test]
fn a_comment_stays_beside_its_code() {
    check("let a = [1,2]; // two\nreturn a // done", "let a = [1, 2] // two\nreturn a // done");
    check("return [1 // one\n, 2 // two\n]", "return [\n  1, // one\n  2, // two\n]");
    check("return [ /* a */ 1 /* b */ , 2 ]", "return [/* a */ 1 /* b */, 2]");
    check("let a = 1 /* a */\nreturn a", "let a = 1 /* a */\nreturn a");
    check("return [1,\n// last\n]", "return [\n  1,\n  // last\n]");
    check("return {\n// none\n}", "return {\n  // none\n}");
    check("return match k { a => 1\n// more\n}", "return match k {\n  a => 1\n  // more\n}");
    check("let a = 1\n\n\n// next\n\nreturn a", "let a = 1\n\n// next\n\nreturn a");
    check("return\n// why\nmatch k { a => 1 }", "return\n  // why\n  match k {\n    a => 1\n  }");
    check("return if c { 1 }\n// why\nelse { 2 }", "return if c { 1 }\n  // why\n  else { 2 }");
    check("\t\t/* a\r\n\r\n\r\n\t\t * b */\r\nreturn 1", "/* a\n\n\n * b */\nreturn 1");
}

#[test]
fn a_header_stays_apart_from_the_first_declaration() {
    let text = format!(
        "// Header.\n\nimport a from \"./a.algal\" // one\nimport b from \"./b.algal\"\n\n{HEAD}  return 1\n}}\n\n// End.\n"
    );
    assert_eq!(format(&text).unwrap(), text);
}

#[test]
fn the_extensions_are_laid_out_in_the_same_spirit() {
    check(
        "let n:text min -0=f ( a,b, ) [ 0 ];return{n,from:n}",
        "let n: text min -0 = f(a, b)[0]\nreturn { n, from: n }",
    );
    check("return if a{1}else if b{2}else{3}", "return if a { 1 } else if b { 2 } else { 3 }");
    check(
        "return if a{1}else if b{let c=2 yield c}else{3}",
        "return if a {\n  1\n} else if b {\n  let c = 2\n  yield c\n} else {\n  3\n}",
    );
    check(
        "return try{approve\"Go?\"using x route\"r\"}catch e{false}",
        "return try { approve \"Go?\" using x route \"r\" } catch e { false }",
    );
    check(
        "return repeat s from 0 as integer until s>2 max_rounds 3{s+1}",
        "return repeat s from 0 as integer until s > 2 max_rounds 3 { s + 1 }",
    );
    check(
        "return generate \"\"\"\r\n\ta \\(b)\r\n\r\n\t c\r\n\t\"\"\" using x",
        "return generate \"\"\"\n  a \\(b)\n\n   c\n  \"\"\" using x",
    );
    let tool = "record R { a: text }\n\nread tool t(q: text, box: cap \"m\") -> R from \"t.v1\"\n\n";
    let test = "\ntest \"t\" using { a: 1 } {\n  answer x.y with fail, 1\n\n  expect result == 1\n}\n\ntest \"u\" {}\n";
    let text = format!("{tool}{HEAD}  return 1\n}}\n{test}");
    assert_eq!(format(&text.replace(", ", " ,").replace(": ", " :").replace("}\n\n", "}")).unwrap(), text);
}

#[test]
fn a_file_that_cannot_be_formatted_is_refused() {
    assert_eq!(format("program p( -> json {}"), Err(Error::Syntax));
    let lists = format!("[{}],", "\"sixteen letters.\",".repeat(60)).repeat(16);
    let padding = "x".repeat(65_400 - lists.len());
    assert_eq!(format(&format!("//{padding}\n{HEAD}return [{lists}]}}")), Err(Error::TooLarge));
}

#[test]
fn a_request_breaks_at_its_clauses() {
    check(
        "return agent\"Go.\"using x history h tools[a,b unattended,]max_turns 2 as R",
        "return agent \"Go.\" using x history h tools [a, b unattended] max_turns 2 as R",
    );
    check(
        "return generate \"Go.\" using x as text in keys(m) ensure it!=\"\"else\"a\"ensure true else\"b\"route \"r\" max_attempts 2",
        "return generate \"Go.\" using x as text in keys(m)\n  ensure it != \"\" else \"a\"\n  ensure true else \"b\"\n  route \"r\" max_attempts 2",
    );
    let long = "x".repeat(70);
    check(
        &format!(
            "return agent \"{long}\" using x tools [a] max_turns 2 ensure it == \"{long}\" else \"Other.\""
        ),
        &format!(
            "return agent \"{long}\" using x\n  tools [a] max_turns 2\n  ensure it == \"{long}\"\n    else \"Other.\""
        ),
    );
    check("return approve\"Go?\"using x within\"1h\"", "return approve \"Go?\" using x within \"1h\"");
}
