//! Errors in source, as each binary reports them.

use algal_contract::{Digest, value};

use crate::sandbox::{Ran, Sandbox, at, pure, text_at};

fn two_mistakes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "app/main.algal",
        format!("import a from \"./lib/a.algal\"\n{}", pure("(total: json) -> json", "totl")),
    );
    sandbox.write("app/lib/a.algal", pure("() -> json", "1 + true"));
    sandbox
}

#[test]
fn algal_gives_the_first_error_in_the_reference_form_and_then_all() {
    let sandbox = two_mistakes();
    let error = sandbox.refuses("algal check app/main.algal", "PARSE_FAILED", &["lib/a.algal:3:14: "]);
    let span = |offset: u32, line: u32, column: u32, length: u32| {
        value!({
            "start": { "offset": offset, "line": line, "column": column },
            "end": { "offset": offset + length, "line": line, "column": column + length },
        })
    };
    let first = value!({
        "contract": "algal.source-error.v1",
        "code": "PARSE_FAILED",
        "message": at(&error, "diagnostics.0.message"),
        "source": "lib/a.algal",
        "span": span(67, 3, 14, 4),
        "sourceDigest": Digest::of_bytes(sandbox.read("app/lib/a.algal").as_bytes()),
        "excerpt": { "lines": [{ "line": 3, "text": "  return 1 + true", "highlight": { "start": 13, "length": 4 } }] },
        "imports": [{ "source": "main.algal", "path": "./lib/a.algal", "span": span(0, 1, 1, 29) }],
    });
    assert_eq!(at(&error, "diagnostic"), first);
    assert_eq!(text_at(&error, "diagnostics.1.code"), "unknown-name");
}

#[test]
fn both_binaries_draw_the_same_text() {
    let sandbox = two_mistakes();
    let drawn = sandbox.run("algalc check app/main.algal", 1).stderr;
    for part in
        ["app/lib/a.algal:3:14", "return 1 + true", "imported at app/main.algal:1:1", "`total`", "2 errors"]
    {
        assert!(drawn.contains(part), "no `{part}` in\n{drawn}");
    }
    assert_eq!(sandbox.run("algal run app/main.algal --diagnostic-format text", 2).stderr, drawn);
    assert_eq!(sandbox.run("algalc compile app/main.algal", 1).stderr, drawn);
}

#[test]
fn algalc_gives_json_on_request() {
    let sandbox = two_mistakes();
    let report = sandbox.run("algalc check app/main.algal --format json", 1).json();
    assert_eq!(at(&report, "programs"), value!([]));
    assert_eq!(text_at(&report, "diagnostics.1.source"), "app/main.algal");
    assert_eq!(text_at(&report, "diagnostics.1.severity"), "error");
    assert_eq!(text_at(&report, "diagnostics.1.fixes.0.edits.0.text"), "total");
}

#[test]
fn algalc_tells_a_missing_file_from_a_wrong_one() {
    assert!(Sandbox::new().run("algalc check nowhere.algal", 2).stderr.contains("nowhere.algal"));
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let sandbox = two_mistakes();
    let coloured = |variables: &[(&str, &str)]| {
        Ran::of(sandbox.command("algalc check app/main.algal").envs(variables.iter().copied()), 1)
            .stderr
            .contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn source_cannot_control_the_terminal_and_a_piped_result_is_exact() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bad.algal", pure("() -> json", "/* \x1b[2J \u{9b} \u{202e} \u{2028} \x0c \r é */ nothing"));
    let drawn = Ran::of(sandbox.command("algalc check bad.algal").env("CLICOLOR_FORCE", "1"), 1).stderr;
    assert!(drawn.contains("bad.algal:3:33") && drawn.contains('␛'), "{drawn}");
    assert!(!drawn.contains("\x1b[2J") && !drawn.contains(['\u{9b}', '\u{202e}', '\u{2028}', '\x0c', '\r']));
    sandbox.write("good.algal", pure("() -> text", r#""a\u001b[2J\tb\nc""#));
    assert_eq!(sandbox.run("algal run good.algal --format text", 0).stdout, "a\x1b[2J\tb\nc\n");
}

#[test]
fn an_error_at_the_end_of_the_file_is_drawn_on_its_last_line() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", "program p() -> json {\n  budget { max_agent_calls: 0 }\n  return 1\n\n");
    assert!(sandbox.run("algalc check main.algal", 1).stderr.contains("3 │   return 1"));
}

#[test]
fn a_very_long_line_is_named_but_not_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("() -> json", &format!("/*{}*/ nothing", " ".repeat(50_000))));
    let drawn = sandbox.run("algalc check main.algal", 1).stderr;
    assert!(drawn.contains("main.algal:3:50015") && drawn.len() < 1_000, "{drawn}");
}
