//! `algal memory` and `algal context`. The manual's page shows their ordinary use.

use algal_contract::{Digest, Value, value};

use crate::sandbox::{Sandbox, at, text_at};

const IMPACT: &str =
    "affected(S) :- changed(S).\naffected(S) :- depends(S, T), affected(T).\n?- affected(S).\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("depends.csv", "service,needs\nweb,billing\nbilling,auth\n");
    sandbox.write("changed.csv", "service\nauth\n");
    sandbox.write("impact.dl", IMPACT);
    sandbox.run("algal memory import depends.csv changed.csv --out facts.json", 0);
    sandbox
}

fn tuples(snapshot: &Value) -> Value {
    at(snapshot, "facts").as_list().unwrap().iter().map(|fact| at(fact, "tuple")).collect()
}

#[test]
fn a_table_gives_the_same_facts_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let utf16 =
        "\u{feff}id\tport\r\n007\t80\r\nweb\ttrue\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, flags) in [
        (b"id,port\n007,80\nweb,true\n007,80\n".to_vec(), ""),
        (b"Ports\n\nid;port;\r\n007 ;80;\r\n;;\r\nweb;TRUE;\r\n".to_vec(), ""),
        (b"007,80\nweb,true".to_vec(), "--no-header"),
        (utf16, ""),
    ] {
        sandbox.write("Listens_On.csv", &bytes);
        let snapshot = sandbox.run(&format!("algal memory import Listens_On.csv {flags}"), 0).json();
        assert_eq!(tuples(&snapshot), value!([["007", 80], ["web", true]]));
        assert_eq!(text_at(&snapshot, "facts.0.relation"), "listens-on");
        assert_eq!(at(&snapshot, "facts.1.sources"), value!([Digest::of_bytes(&bytes)]));
    }
}

#[test]
fn a_cell_is_never_respelt_and_a_column_can_be_all_text() {
    let sandbox = Sandbox::new();
    sandbox.write("uses.csv", "version\n1.1\n1.10\n");
    let imported =
        |flags: &str| tuples(&sandbox.run(&format!("algal memory import uses.csv {flags}"), 0).json());
    assert_eq!(imported(""), value!([[1.1], ["1.10"]]));
    assert_eq!(imported("--text Version"), value!([["1.1"], ["1.10"]]));
    sandbox.refuses("algal memory import uses.csv --text release", "INPUT_MISSING", &["`release`"]);
}

#[test]
fn a_table_that_cannot_be_facts_is_refused_with_its_line() {
    let sandbox = project();
    let rows = |count, width| (0..count).fold("n\n".to_owned(), |text, n| text + &format!("x{n:0width$}\n"));
    for (text, code, words) in [
        (rows(2049, 1), "BUDGET_EXHAUSTED", "line 2050: with this row the snapshot has 2049 facts"),
        (rows(300, 1000), "BUDGET_EXHAUSTED", "line 236: with this row the snapshot takes"),
        (rows(1, 1022), "BUDGET_EXHAUSTED", "line 2: the cell under `n` takes 1025 bytes"),
        ("a,b,c,d,e,f,g,h,i\n".into(), "BUDGET_EXHAUSTED", "it has 9 columns"),
        ("a,b\n1,2\n3,4,5\n".into(), "PARSE_FAILED", "line 3: it has 3 cells"),
        ("a,b\n1,2\n3,4\nTotal\n".into(), "PARSE_FAILED", "line 4: it has 1 cell"),
        ("Changes\n\nservice\nauth\n".into(), "PARSE_FAILED", "line 1 may be a title"),
    ] {
        sandbox.write("t.csv", text);
        sandbox.refuses("algal memory import t.csv", code, &["t.csv: ", words]);
    }
    sandbox.write("more.csv", "needs,service\nauth,web\n");
    for other in ["changed.csv", "more.csv"] {
        let line = format!("algal memory import depends.csv depends={other}");
        sandbox.refuses(&line, "PARSE_FAILED", &[other, "depends.csv has (service, needs)"]);
    }
    sandbox.refuses("algal memory import 2024.csv", "PARSE_FAILED", &["RELATION=2024.csv"]);
}

#[test]
fn no_input_is_written_over() {
    let sandbox = project();
    sandbox.write("note.json", "1");
    for line in [
        "import depends.csv --out depends.csv",
        "remember note.json changed [1] --snapshot facts.json --out facts.json",
        "remember note.json changed [1] --out note.json",
        "why facts.json impact.dl --out impact.dl",
        "why facts.json impact.dl --source changed.csv --out changed.csv",
    ] {
        sandbox.refuses(&format!("algal memory {line}"), "PARSE_FAILED", &["it is also an input"]);
    }
}

#[test]
fn remembering_stores_the_source_and_both_snapshots() {
    let sandbox = project();
    sandbox.write("note.json", r#"{"by": "ada"}"#);
    let answer = sandbox.run("algal memory remember note.json changed [7] --snapshot facts.json", 0).json();
    let stored = |key| sandbox.run(&format!("algal store get {}", text_at(&answer, key)), 0);
    assert_eq!(stored("source").json(), value!({ "by": "ada" }));
    assert_eq!(stored("previous").stdout, sandbox.read("facts.json"));
    assert_eq!(stored("snapshot").json(), at(&answer, "memory"));
    assert_eq!(at(&answer, "memory.facts.3.sources.0"), at(&answer, "source"));
}

#[test]
fn check_passes_a_result_that_lacks_a_row_and_verify_does_not() {
    let sandbox = project();
    let result = sandbox.run("algal memory query facts.json impact.dl", 0).json();
    sandbox.write("short.json", Value::from(result.as_map().unwrap().with("rows", value!([]))).canonical());
    assert_eq!(
        at(&sandbox.run("algal memory check facts.json impact.dl short.json", 0).json(), "rows"),
        value!(0)
    );
    sandbox.run("algal memory verify facts.json impact.dl short.json", 1);

    let source = Digest::of_bytes(sandbox.read("changed.csv").as_bytes()).to_string();
    sandbox.write("forged.json", result.canonical().replace(&source, &value!(0).digest().to_string()));
    let flaw = sandbox.run("algal memory check facts.json impact.dl forged.json", 1).json();
    assert!(text_at(&flaw, "cause").ends_with(r#"gives for changed("auth")"#), "{flaw}");
}

#[test]
fn files_that_cannot_be_used_are_named() {
    let sandbox = project();
    sandbox.write("padded.json", sandbox.read("facts.json") + &" ".repeat(262_144));
    sandbox.write("unsafe.dl", "p(X) :- q(_).\n?- p(X).\n");
    for (inputs, code, words) in [
        ("absent.json impact.dl", "IO_FAILED", "absent.json: cannot be read"),
        ("facts.json absent.dl", "IO_FAILED", "absent.dl: cannot be read"),
        ("padded.json impact.dl", "BUDGET_EXHAUSTED", "padded.json: document bytes"),
        ("facts.json unsafe.dl", "PARSE_FAILED", "unsafe.dl:1:3: "),
        ("impact.dl facts.json", "PARSE_FAILED", "the snapshot comes first"),
    ] {
        sandbox.refuses(&format!("algal memory query {inputs}"), code, &[words]);
    }
}

#[test]
fn an_explanation_shows_atoms_as_text() {
    let sandbox = project();
    sandbox.write("changed.csv", "service\n</text><script>\u{9b}31m\u{202e}\n");
    sandbox.run("algal memory import changed.csv --out odd.json", 0);
    for format in ["text", "svg"] {
        let shown = sandbox.run(&format!("algal memory why odd.json impact.dl --format {format}"), 0).stdout;
        assert!(shown.contains("U+202E") && !shown.contains(['\u{9b}', '\u{202e}']), "{shown}");
        assert_eq!(shown.contains("<script>"), format == "text");
    }
    let why_not = sandbox.run("algal memory why odd.json impact.dl depends(web,_) --json", 1).json();
    assert_eq!(text_at(&why_not, "gaps.0.text"), r#"depends("web", _)"#);
}

#[test]
fn compaction_stores_each_item_and_a_changed_view_is_refused() {
    let sandbox = Sandbox::new();
    let item = value!({ "id": "log", "role": "tool", "content": "x".repeat(300) });
    sandbox.write("context.json", value!({ "contract": "algal.context.v1", "items": [&item] }).canonical());
    sandbox.refuses(
        "algal context compact context.json --max-bytes 128",
        "BUDGET_EXHAUSTED",
        &["cannot fit"],
    );
    let view = sandbox.run("algal context compact context.json --max-bytes 128 --keep-recent 0", 0).json();
    for value in [&item, &view] {
        assert_eq!(sandbox.run(&format!("algal store get {}", value.digest()), 0).json(), *value);
    }
    sandbox.refuses(&format!("algal context recall context.json {}", view.digest()), "STORE_MISS", &[]);
    sandbox.write("view.json", view.canonical().replace("\"tool\"", "\"user\""));
    sandbox.run("algal context verify context.json view.json", 1);
}

#[test]
fn a_line_that_may_be_a_title_or_the_header_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("uses.csv", "service\nweb,billing\nweb,search\n");
    sandbox.refuses("algal memory import uses.csv", "PARSE_FAILED", &["uses.csv: line 1 may be a title"]);
}

#[test]
fn a_row_counts_once() {
    let sandbox = project();
    let result = sandbox.run("algal memory query facts.json impact.dl", 0).json();
    let rows = at(&result, "rows").as_list().unwrap().clone();
    let doubled = result.as_map().unwrap().with("rows", rows.iter().chain(&rows[..1]).collect::<Value>());
    sandbox.write("result.json", Value::from(doubled).canonical());
    let found = sandbox.run("algal memory check facts.json impact.dl result.json", 1).json();
    assert_eq!(text_at(&found, "cause"), "it repeats an earlier row");
}

#[test]
fn an_empty_answer_names_a_relation_that_nothing_gives() {
    let sandbox = project();
    sandbox.write("slip.dl", "?- depend(S, T).");
    assert!(
        sandbox.run("algal memory query facts.json slip.dl", 0).stderr.contains("no rule gives `depend`")
    );
}

#[test]
fn a_diagnosis_names_the_fact_at_fault() {
    let sandbox = project();
    sandbox.write("bad.json", sandbox.read("facts.json").replace("[\"auth\"]", "[[]]"));
    sandbox.write("run.json", sandbox.run("algal run impact.dl --arg-json facts=@bad.json", 1).stdout);
    let shown =
        sandbox.command("algal diagnose run.json --source impact.dl --format text").output().unwrap().stdout;
    assert!(String::from_utf8(shown).unwrap().contains("facts[2].tuple[0]"));
}
