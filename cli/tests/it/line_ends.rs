//! A checkout whose lines end in CRLF, as Git makes on Windows.

use std::fs;

use crate::sandbox::{Sandbox, files_under, pure};

fn check_out(sandbox: &Sandbox, line_end: &str) {
    for path in files_under(&sandbox.path("")) {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        fs::write(path, text.replace('\n', line_end)).unwrap();
    }
}

fn contents(sandbox: &Sandbox) -> Vec<String> {
    files_under(&sandbox.path("")).iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn counting() -> String {
    let program = pure("() -> json", "call count using { values: [] }");
    format!("import count from \"std/data/count.algal\"\n{program}")
}

#[test]
fn a_project_passes_its_checks_whichever_line_ends_it_was_made_and_checked_out_with() {
    for [made, checked_out] in [["\n", "\r\n"], ["\r\n", "\n"]] {
        let sandbox = Sandbox::new();
        sandbox.run("algalc init", 0);
        sandbox.write("count.algal", counting());
        sandbox.run("algalc vendor", 0);
        sandbox.run("algalc fmt", 0);
        check_out(&sandbox, made);
        sandbox.run("algal lock main.algal --out main.lock.json", 0);
        sandbox.run("algal lock count.algal --out count.lock.json", 0);
        sandbox.run("algalc check --baseline bounds.json --update-baseline", 0);
        check_out(&sandbox, checked_out);
        let before = contents(&sandbox);
        for line in [
            "algalc fmt --check",
            "algalc fmt",
            "algal fmt . --check",
            "algal fmt . --write",
            "algal lock main.algal --verify main.lock.json",
            "algal lock count.algal --verify count.lock.json",
            "algalc check --baseline bounds.json",
            "algalc check --baseline bounds.json --update-baseline",
            "algalc test",
        ] {
            sandbox.run(line, 0);
            assert_eq!(contents(&sandbox), before, "{line}");
        }
        sandbox.write("again.algal", counting());
        assert!(!sandbox.run("algalc vendor", 0).stdout.contains("vendor/std"));
        sandbox.write("main.algal", sandbox.read("main.algal") + checked_out);
        sandbox.run("algal lock main.algal --verify main.lock.json", 1);
    }
}

#[test]
fn algalc_formats_with_the_line_ends_of_the_file_and_algal_with_lf() {
    let sandbox = Sandbox::new();
    let text = format!("/* a\n   b */\n{}", pure("()->text", "\"\"\"\n    c\n    d\n    \"\"\" // e"));
    sandbox.write("lf.algal", &text);
    sandbox.write("crlf.algal", text.replace('\n', "\r\n"));
    let printed = sandbox.run("algal fmt crlf.algal", 0).stdout;
    sandbox.run("algalc fmt", 0);
    assert_eq!(sandbox.read("lf.algal"), printed);
    assert_eq!(sandbox.read("crlf.algal"), printed.replace('\n', "\r\n"));
}

#[test]
fn a_test_from_a_receipt_suits_the_file_and_holds_its_values_exactly() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", pure("(a: text) -> json", "len(a)").replace('\n', "\r\n"));
    sandbox.write("args.json", r#"{"input": {"a": "x\u0085\u202ey"}}"#);
    sandbox.write("run.json", sandbox.run("algal run p.algal --args args.json", 0).stdout);
    let test = sandbox.run("algalc test --from-receipt run.json p.algal", 0).stdout;
    assert!(!test.replace("\r\n", "").contains(['\n', '\u{fffd}']) && test.ends_with("}\r\n"), "{test:?}");
    sandbox.write("p.algal", sandbox.read("p.algal") + &test);
    sandbox.run("algalc test", 0);
}
