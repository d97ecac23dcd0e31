//! The limits of `docs/limits.md`, just past each and at a hundred times it, with little memory.

use std::fs::File;

use algal_contract::json::{self, MAX_VALUES};
use algal_contract::{Map, Value};

use crate::sandbox::{INBOX, INBOX_RUN, Ran, Sandbox, at, manifest, pure, text_at};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

/// Runs a line in 512 MiB of address space, where the system enforces that, and gives all that it printed.
#[track_caller]
fn capped(sandbox: &Sandbox, line: &str, status: i32) -> String {
    let cap = if cfg!(target_os = "linux") { "ulimit -v 524288" } else { ":" };
    let ran = Ran::of(&mut sandbox.command_after(cap, line), status);
    ran.stdout + &ran.stderr
}

#[track_caller]
fn refused(sandbox: &Sandbox, line: &str, status: i32, words: &str) {
    let said = capped(sandbox, line, status);
    assert!(said.contains(words), "`{line}` did not say `{words}`:\n{said:.2000}");
}

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn ordinary_work_fits() {
    let sandbox = Sandbox::with_examples();
    capped(&sandbox, "algalc check examples/inbox examples/reply examples/triage", 0);
    sandbox.write("run.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    capped(&sandbox, &format!("algal run {INBOX_RUN} --jobs 8"), 0);
    capped(&sandbox, &format!("algal verify run.json {INBOX}"), 0);
}

#[test]
fn files_are_refused_by_their_length() {
    for (name, limit, line, status, words) in [
        ("big.algal", 64 * KIB, "algalc check big.algal", 1, "limit of 65536 bytes"),
        ("big.algal", 64 * KIB, "algalc fmt big.algal", 1, "limit of 65536 bytes"),
        ("algal.toml", 64 * KIB, "algalc check", 2, "limit of 65536 bytes"),
        ("big.json", MIB, "algal run p.algal --args big.json", 2, "limit of 1 MiB"),
        ("big.json", MIB, "algal run p.algal --executors big.json", 2, "limit of 1 MiB"),
        ("big.json", MIB, "algal lock p.algal --verify big.json", 2, "limit of 1 MiB"),
        ("big.json", 64 * MIB, "algal run p.algal --responses big.json", 2, "limit of 64 MiB"),
        ("big.json", 64 * MIB, "algal run p.algal --tools big.json", 2, "limit of 64 MiB"),
        ("big.json", 64 * MIB, "algal check big.json", 2, "limit of 64 MiB"),
        ("big.json", 64 * MIB, "algal verify big.json p.algal", 2, "limit of 64 MiB"),
        ("big.json", 64 * MIB, "algal unpack big.json", 2, "limit of 64 MiB"),
        ("big.json", 64 * MIB, "algal process verify-evidence big.json", 2, "limit of 64 MiB"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("p.algal", pure("() -> json", "1"));
        sandbox.write(name, "");
        for length in [limit + 1, limit * 100] {
            File::create(sandbox.path(name)).unwrap().set_len(length).unwrap();
            refused(&sandbox, line, status, words);
        }
    }
}

#[test]
fn endless_input_is_cut_off() {
    let sandbox = Sandbox::with_examples();
    refused(&sandbox, &format!("algal run {INBOX} --args /dev/zero"), 2, "limit of 1 MiB");
    refused(&sandbox, "algal inspect /dev/zero", 2, "limit of 64 MiB");
    let run = format!("algal run {INBOX} --args examples/inbox/args.json --executor-cmd yes");
    refused(&sandbox, &run, 1, "BUDGET_EXHAUSTED");
}

#[test]
fn many_small_values_are_refused_before_they_are_built() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", pure("() -> json", "1"));
    for (item, count, line) in [
        ("0,", MAX_VALUES - 1, "algal inspect many.json"),
        ("0,", 30 * MAX_VALUES, "algal unpack many.json"),
        ("[],", 8 * MAX_VALUES, "algal process verify-evidence many.json"),
        (r#"{"a":{}},"#, 3 * MAX_VALUES, "algal run p.algal --responses many.json"),
    ] {
        sandbox.write("many.json", format!("[{}0]", item.repeat(count)));
        refused(&sandbox, line, 2, "many.json: more than the limit of 1048576 JSON values");
    }
}

/// A limit, a file with that many of something, and the words that refuse more.
type Count = (usize, fn(usize) -> String, &'static str);

#[test]
fn counts_in_source() {
    fn result(text: String) -> String {
        pure("() -> json", &text)
    }
    let counts: [Count; 7] = [
        (40, |n| pure(&format!("({}: json) -> json", "a".repeat(n)), "1"), "40"),
        (16, |n| pure(&format!("({}) -> json", joined(n, ",", |i| format!("a{i}: json"))), "1"), "16"),
        (16, |n| result(format!("{}1{}", "(".repeat(n), ")".repeat(n))), "16"),
        (64, |n| result(format!("[{}]", joined(n, ",", |_| "1".into()))), "limit"),
        (
            24,
            |n| {
                result("1".into())
                    .replace("return", &(joined(n, "", |i| format!("let a{i} = 1 ")) + "return"))
            },
            "limit",
        ),
        (64, |n| joined(n, "", |i| format!("record R{i} {{a:json}}\n")) + &result("1".into()), "limit"),
        (64, |n| result("1".into()).replace("calls: 0", &format!("calls: {n}")), "64"),
    ];
    let sandbox = Sandbox::new();
    for (limit, source, words) in counts {
        sandbox.write("p.algal", source(limit));
        capped(&sandbox, "algal check p.algal", 0);
        for count in [limit + 1, limit * 100] {
            sandbox.write("p.algal", source(count));
            refused(&sandbox, "algalc check p.algal", 1, words);
        }
    }
}

#[test]
fn counts_in_json() {
    fn cells(count: usize) -> String {
        let cell = |i| format!(r#"{{"id":"c{i}","kind":"input","outputs":{{"a":"json"}}}}"#);
        format!(r#""cells":[{}]"#, joined(count, ",", cell))
    }
    let counts: [(&str, Count); 5] = [
        ("check", (64, |n| manifest(&cells(n)), "64")),
        ("check", (2_000, |n| manifest(&format!(r#"{},"note":"{}""#, cells(1), "a".repeat(n))), "2000")),
        ("check", (1_024, |n| manifest(&format!(r#"{},"budgets":{{"maxSteps":{n}}}"#, cells(1))), "1024")),
        ("store put", (262_144, |n| format!("\"{}\"", "a".repeat(n - 2)), "262144")),
        ("store put", (127, |n| "[".repeat(n) + &"]".repeat(n), "127 levels")),
    ];
    let sandbox = Sandbox::new();
    for (command, (limit, document, words)) in counts {
        let line = format!("algal {command} a.json");
        sandbox.write("a.json", document(limit));
        capped(&sandbox, &line, 0);
        for count in [limit + 1, limit * 100] {
            sandbox.write("a.json", document(count));
            refused(&sandbox, &line, 2, words);
        }
    }
}

#[test]
fn mailboxes_and_their_messages() {
    let sandbox = Sandbox::new();
    refused(&sandbox, "algal mailbox create a --max-messages 1025", 2, "1024");
    refused(&sandbox, "algal mailbox create a --max-message-bytes 250001", 2, "250000");
    let mailbox = sandbox.run("algal mailbox create a --max-messages 1", 0).json();
    let send = format!("algal mailbox send {} m.json", text_at(&mailbox, "send"));
    let text = |bytes: usize| format!("\"{}\"", "a".repeat(bytes - 2));
    for (message, status, words) in [
        (text(65_537), 2, "exceeds 65536B"),
        (text(6_553_600), 2, "limit of 1 MiB"),
        ("[".repeat(66) + &"]".repeat(66), 2, "66 levels, and a program can read at most 28"),
        (text(65_280), 0, "sha256:"),
        (text(2), 2, "MAILBOX_FULL"),
    ] {
        sandbox.write("m.json", message);
        refused(&sandbox, &send, status, words);
    }
}

#[test]
fn a_process_takes_the_arguments_and_the_answers_that_a_run_does() {
    let sandbox = Sandbox::new();
    let signature =
        r#"{"inputs":{},"outputs":{"s":"text"},"effect":"read","cost":0,"maxOutputBytes":262144}"#;
    sandbox.write("t.json", format!(r#"{{"get":{{"exec":"scripted:s.json","signature":{signature}}}}}"#));
    let text = "a".repeat(262_130);
    sandbox.write("s.json", format!(r#"{{"{{}}":{{"s":"{text}"}}}}"#));
    sandbox.write("a.json", format!(r#"{{"in":{{"a":"{text}","b":"{text}"}}}}"#));
    let tools = joined(33, ",", |i| format!(r#"{{"id":"c{i}","kind":"tool","tool":"get"}}"#));
    let cells = format!(r#"[{{"id":"in","kind":"input","outputs":{{"a":"text","b":"text"}}}},{tools}]"#);
    sandbox.write("m.json", manifest(&format!(r#""budgets":{{"maxWork":100000000}},"cells":{cells}"#)));
    capped(&sandbox, "algal process start p m.json --tools t.json --args a.json", 0);
}

#[test]
fn tables_in_bundles_evidence_and_locks() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", pure("() -> json", "1"));
    sandbox.run("algal process start p p.algal", 0);
    let verify = "process verify-evidence";
    for (maker, table, limit, reader) in [
        ("pack p.algal", "values", 512, "check"),
        ("pack p.algal", "manifests", 512, "check"),
        ("process export p", "receipts", 64, verify),
        ("process export p", "tools", 64, verify),
        ("lock p.algal", "versions", 64, "lock p.algal --verify"),
    ] {
        let document = json::parse(sandbox.run(&format!("algal {maker}"), 0).stdout).unwrap();
        let entry = document.get("root").cloned().unwrap_or_else(|| at(&document, "head"));
        for count in [limit + 1, limit * 100] {
            let key = |i: usize| Value::from(i).digest().hex();
            let entries: Map = (0..count).map(|i| (key(i), entry.clone())).collect();
            sandbox.write("a.json", Value::from(document.as_map().unwrap().with(table, entries)).canonical());
            let said = capped(&sandbox, &format!("algal {reader} a.json"), 2);
            assert!(said.contains(table) && said.contains(&format!(" {limit} ")), "{said}");
        }
    }
}

#[test]
fn a_row_may_be_as_long_and_as_wide_as_its_limits() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(a: text) -> text", "a"));
    let batch =
        |name: &str| format!("algal batch main.algal --rows {name} --out out.jsonl --restart --jobs 1");
    let line = |bytes: u64| format!("{{\"a\":\"x\"{}}}\n", " ".repeat(bytes as usize - 9));
    sandbox.write("long.jsonl", line(8 * MIB));
    sandbox.run(&batch("long.jsonl"), 0);
    sandbox.write("long.jsonl", line(8 * MIB + 1));
    refused(&sandbox, &batch("long.jsonl"), 2, "line 1 is longer than 8 MiB");
    let rows = |bytes: u64| format!("a,b\nx,{}\n{}", "y".repeat(bytes as usize - 2), "x,y\n".repeat(9));
    sandbox.write("long.csv", rows(8 * MIB));
    sandbox.run(&batch("long.csv"), 0);
    sandbox.write("long.csv", rows(8 * MIB + 1));
    refused(&sandbox, &batch("long.csv"), 2, "the row on line 2 is longer than 8 MiB");

    sandbox.write("long.csv", format!("a\n{}\n", "x".repeat(262_143)));
    refused(
        &sandbox,
        &batch("long.csv"),
        1,
        "`a` takes 262145 bytes as JSON, and a parameter holds at most 262144",
    );

    sandbox.write("wide.csv", format!("a{}\nx\nx{}y\n", ",".repeat(16_383), ",".repeat(99_999)));
    let said = sandbox.run(&batch("wide.csv"), 1).stderr;
    assert!(said.contains("row 2 (line 3): it has 16385 cells or more") && !said.contains("row 1"), "{said}");
    sandbox.write("wide.csv", format!("a{}\nx\n", ",".repeat(16_384)));
    for line in [&batch("wide.csv"), "algal memory import wide.csv"] {
        refused(&sandbox, line, 2, "wide.csv: line 1 has more than 16384 columns");
    }
}

#[test]
fn a_large_file_that_is_no_report_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("list.json", format!("[{}[]]", "[],".repeat(MIB as usize)));
    refused(&sandbox, "algal eval verify list.json", 2, "list.json: not a report");
    std::fs::File::create(sandbox.path("zeros")).unwrap().set_len(600 * MIB).unwrap();
    for command in ["eval", "app"] {
        refused(&sandbox, &format!("algal {command} verify zeros"), 2, "zeros: ");
    }
}

#[test]
fn a_report_or_an_export_of_many_small_values_is_refused_before_they_are_built() {
    let sandbox = Sandbox::new();
    let (zeros, head) = ("0,".repeat(16 * MAX_VALUES), Value::Null.digest());
    let export =
        |objects| format!(r#"{{"contract":"algal.app-export.v1","head":"{head}","objects":{objects}}}"#);
    for (command, text, words) in [
        (
            "eval",
            format!(r#"{{"contract":"algal.eval.v1","cases":[{zeros}0]}}"#),
            "limit of 8388608 JSON values",
        ),
        ("app", export(format!("[{zeros}0]")), "JSON values at line 1"),
        ("app", export(format!("[[{zeros}0]]")), "limit of 1048576 JSON values in one part"),
    ] {
        sandbox.write("many.json", text);
        refused(&sandbox, &format!("algal {command} verify many.json"), 2, words);
    }
}

#[test]
fn the_faults_of_a_report_take_little_room() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("() -> json", "1"));
    sandbox.write("cases.jsonl", r#"{"expect": 1}"#);
    let report = sandbox.run("algal eval main.algal --cases cases.jsonl --format json", 0).json();
    let with = |path, key, value: Value| Value::from(at(&report, path).as_map().unwrap().with(key, value));
    let run = with("candidates.0.runs.0", "receipt", Value::Null.digest().into());
    let candidate = with("candidates.0", "runs", vec![run; 1_100].into_iter().collect());
    let case = with("cases.0", "id", "a".repeat(3_000).into());
    let members = report.as_map().unwrap().with("candidates", Value::from_iter([candidate]));
    let members = members.with("cases", Value::from_iter(vec![case; 1_100]));
    sandbox.write("report.json", Value::from(members).canonical());
    let faults = at(&sandbox.run("algal eval verify report.json --format json", 1).json(), "mismatches");
    assert_eq!(faults.as_list().unwrap().len(), 1_000);
    assert!(faults.size() < 500_000 && text_at(&faults, "999").ends_with("is not in the store"));
}

#[test]
fn cases_that_no_report_could_hold_are_refused_before_any_run() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(a: json) -> json", "1"));
    sandbox.write("a.json", format!("[{}0]", "0,".repeat(99_999)));
    sandbox.write("cases.jsonl", "{\"expect\": 1}\n".repeat(1_000));
    let eval = "algal eval main.algal --cases cases.jsonl --arg-json a=@a.json";
    refused(&sandbox, eval, 2, "cases.jsonl: line 84: the cases would pass the limit of 8388608 JSON values");
}

#[test]
fn no_report_is_written_that_could_not_be_read() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(a: text) -> json", "1"));
    let case = |levels| format!(r#"{{"a": "", "expect": {}{}}}"#, "[".repeat(levels), "]".repeat(levels));
    let eval = "algal eval main.algal --cases cases.jsonl";
    sandbox.write("cases.jsonl", case(124));
    sandbox.run(&format!("{eval} --out report.json"), 0);
    sandbox.write("cases.jsonl", case(125));
    sandbox.run(eval, 0);
    refused(
        &sandbox,
        &format!("{eval} --out report.json"),
        2,
        "the report would pass the limit of 127 levels",
    );
    sandbox.run("algal eval verify report.json", 0);
}

#[test]
fn a_query_may_ask_for_a_relation_with_the_longest_name() {
    let sandbox = Sandbox::new();
    for name in ["p".repeat(64), "p_".repeat(31) + "pp", "pp_".repeat(21) + "p", "p".repeat(54) + "_q"] {
        sandbox.write("long.dl", format!("?- {name}(X)."));
        sandbox.run("algalc check long.dl", 0);
    }
}
