//! Input that cannot be used ends in exit 2, with an error that names the file and the cause.

use crate::sandbox::{INBOX, Sandbox, manifest, pure, text_at};

fn importing(path: &str) -> String {
    format!("import other from \"{path}\"\n{}", pure("() -> json", "1"))
}

/// Both binaries refuse `main.algal`, and blame `file`.
#[track_caller]
fn refused(sandbox: &Sandbox, file: &str, code: &str) {
    let error = sandbox.refuses("algal check main.algal", "PARSE_FAILED", &[&format!("{file}:")]);
    assert_eq!(text_at(&error, "diagnostics.0.code"), code, "{error}");
    let drawn = sandbox.run("algalc check main.algal", 1).stderr;
    assert!(drawn.contains(file) && drawn.contains(code), "{drawn}");
}

#[test]
fn unusable_source() {
    let sandbox = Sandbox::new();
    let returning = |result: String| pure("() -> json", &result).into_bytes();
    for (source, code) in [
        (b"".to_vec(), "missing-syntax"),
        (returning("1 # 2".into()), "unknown-character"),
        (b"program caf\xe9".to_vec(), "unreadable-file"),
        (vec![b' '; 65_537], "unreadable-file"),
        (returning(r#"["\ud800"]"#.into()), "invalid-string"),
        (returning(format!("{}1{}", "(".repeat(4_000), ")".repeat(4_000))), "source-limit"),
        (returning(format!("{}true", "!".repeat(8_000))), "source-limit"),
        (returning(format!("{}1", "1+".repeat(4_000))), "source-limit"),
        (returning("[".repeat(60_000)), "source-limit"),
    ] {
        sandbox.write("main.algal", source);
        refused(&sandbox, "main.algal", code);
    }
}

#[test]
fn truncated_source() {
    let sandbox = Sandbox::with_examples();
    let source = sandbox.read(INBOX);
    for end in (0..source.trim_end().len()).step_by(23) {
        sandbox.write(INBOX, &source.as_bytes()[..end]);
        sandbox.refuses(&format!("algal check {INBOX}"), "PARSE_FAILED", &["main.algal:"]);
        assert!(sandbox.run(&format!("algalc check {INBOX}"), 1).stderr.contains("main.algal:"));
    }
}

#[test]
fn unusable_json_in_every_place() {
    let sandbox = Sandbox::new();
    sandbox.write("m.json", manifest(r#""cells":[{"id":"in","kind":"input","outputs":{"x":"json"}}]"#));
    let places = [
        "check",
        "verify",
        "inspect",
        "unpack",
        "store put",
        "run m.json --args",
        "run m.json --responses",
        "check m.json --tools",
    ];
    let refused_everywhere = |code, cause| {
        for place in places {
            sandbox.refuses(&format!("algal {place} bad.json"), code, &["bad.json: ", cause]);
        }
    };
    refused_everywhere("PARSE_FAILED", "cannot be read");
    for (text, cause) in [
        ("{\"a\": 1,}", "line 1 column 9"),
        ("{\"a\": [", "ends inside"),
        ("", "ends inside"),
        (r#""\ud800""#, "surrogate"),
        (&"[".repeat(100_000), "deep"),
    ] {
        sandbox.write("bad.json", text);
        refused_everywhere("PARSE_FAILED", cause);
    }
    std::fs::File::create(sandbox.path("bad.json")).unwrap().set_len(65 << 20).unwrap();
    refused_everywhere("BUDGET_EXHAUSTED", "larger than");
}

#[test]
fn json_of_the_wrong_shape() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("list.json", "[]");
    for place in [
        "check",
        "inspect",
        "unpack",
        &format!("run {INBOX} --args"),
        &format!("run {INBOX} --args examples/inbox/args.json --responses"),
    ] {
        sandbox.refuses(&format!("algal {place} list.json"), "PARSE_FAILED", &["list.json: ", "object"]);
    }
}

#[test]
fn missing_files() {
    let sandbox = Sandbox::new();
    let error = sandbox.refuses("algal run main.algal", "PARSE_FAILED", &["main.algal", "does not exist"]);
    assert_eq!(text_at(&error, "diagnostic.excerptUnavailable"), "source-not-provided");
    sandbox.write("main.algal", importing("./other.algal"));
    refused(&sandbox, "main.algal", "unreadable-file");
    sandbox.refuses("algal check main.algal --source-root nowhere", "PARSE_FAILED", &["nowhere"]);
}

#[test]
fn source_under_another_name() {
    let sandbox = Sandbox::new();
    sandbox.write("main.txt", pure("() -> json", "1"));
    sandbox.refuses("algal check main.txt", "PARSE_FAILED", &["main.txt", "does not end in `.algal`"]);
    sandbox.write("cut.bundle", "{");
    sandbox.refuses("algal check cut.bundle", "PARSE_FAILED", &["cut.bundle", "invalid JSON"]);
}

#[test]
fn an_import_cycle() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", importing("./other.algal"));
    sandbox.write("other.algal", importing("./main.algal"));
    refused(&sandbox, "other.algal", "import-cycle");
}

#[test]
fn leaving_the_root() {
    let sandbox = Sandbox::new();
    sandbox.write("app/main.algal", importing("../other.algal"));
    sandbox.write("other.algal", pure("() -> json", "1"));
    sandbox.refuses(
        "algal check app/main.algal",
        "PARSE_FAILED",
        &["main.algal:1:", "outside the source root"],
    );
    sandbox.refuses("algal check other.algal --source-root app", "PARSE_FAILED", &["other.algal", "outside"]);
    sandbox.run("algal check app/main.algal --source-root .", 0);
    sandbox.run("algalc check app/main.algal --source-root .", 0);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", importing("./link.algal"));
    sandbox.write("other.algal", pure("() -> json", "1"));
    std::os::unix::fs::symlink("other.algal", sandbox.path("link.algal")).unwrap();
    for entry in ["main.algal", "link.algal"] {
        sandbox.refuses(&format!("algal check {entry}"), "PARSE_FAILED", &["link.algal", "symbolic link"]);
    }
}

#[test]
fn nine_files_that_expand_to_a_hundred_billion_calls() {
    let sandbox = Sandbox::new();
    let calls: String = (0..24).map(|index| format!("let v{index} = call next using {{}}\n")).collect();
    for level in 0..8 {
        let import = format!("import next from \"./f{}.algal\"", level + 1);
        let budget = "budget { max_agent_calls: 0, max_depth: 8 }";
        sandbox.write(
            &format!("f{level}.algal"),
            format!("{import}\nprogram p() -> json {{ {budget}\n{calls}return 1 }}"),
        );
    }
    sandbox.write("f8.algal", pure("() -> json", "1"));
    for command in ["check", "compile", "run"] {
        sandbox.refuses(&format!("algal {command} f0.algal"), "BUDGET_EXHAUSTED", &[".algal:"]);
    }
}
