//! Files as people and their editors save them: the same result, or a message that names the cause.

use crate::sandbox::{Ran, Sandbox, at, pure};

const FILES: [(&str, &str); 5] = [
    (
        "marée haute.algal",
        r#"// Marées
record Tide { metres: number }
read tool tide(port: text) -> Tide from "tide.v1"
program p(port: text) -> text {
  budget { max_agent_calls: 2 }
  let level = call tide using { port: port }
  return generate "Résumé" using level
}
"#,
    ),
    ("args.json", "{\n  \"input\": { \"port\": \"Sète\" }\n}\n"),
    ("responses.json", "{\n  \"result\": \"Étale\"\n}\n"),
    ("tides.json", "{\n  \"{\\\"port\\\":\\\"Sète\\\"}\": { \"metres\": 1 }\n}\n"),
    (
        "algal.toml",
        "[tools.\"tide.v1\"]\n  scripted = \"tides.json\"\n  effect = \"read\"\n[ceilings]\nmax_agent_calls = 2\n",
    ),
];

#[test]
fn line_ends_marks_tabs_and_folder_names_change_no_receipt() {
    let receipt = |folder: &str, save: fn(&str) -> String| {
        let sandbox = Sandbox::new();
        let paths = FILES.map(|(name, text)| {
            let path = format!("{folder}/{name}");
            sandbox.write(&path, save(text));
            path
        });
        let mut run = sandbox.command("algal run");
        Ran::of(run.args([&paths[0], "--args", &paths[1], "--responses", &paths[2]]), 0).stdout
    };
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(receipt("Données d'été", from_windows), receipt("clean", str::to_owned));
}

#[test]
fn what_is_nearly_json_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", pure("() -> json", "1"));
    for (text, cause) in [
        (&b"\xff\xfe{\0}\0"[..], "it is UTF-16"),
        (b" \r\n", "it is empty"),
        (b"{\n  // why\n}", "line 2 column 3; JSON has no comments"),
        (b"```json\n{}\n```", "Markdown fence"),
        (b"{'a': 1}", "straight double quotes"),
        ("{\"a\": “b”}".as_bytes(), "straight double quotes"),
        ("{\"a\":\u{a0}1}".as_bytes(), "no-break space"),
        (b"{\"a\": NaN}", "no NaN"),
    ] {
        sandbox.write("args.json", text);
        sandbox.refuses("algal run p.algal --args args.json", "PARSE_FAILED", &["args.json", cause]);
    }
}

#[test]
fn a_comment_that_swallows_a_file_of_lone_carriage_returns_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", format!("// One\n{}", pure("() -> json", "1")).replace('\n', "\r"));
    let Ran { stdout, stderr } = sandbox.run("algalc check p.algal", 1);
    assert!((stdout + &stderr).contains("LF or CRLF"));
}

#[test]
fn what_pasting_leaves_in_toml_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("() -> number", "1"));
    for (text, words) in [
        ("# One\nsource_root\u{a0}= \".\"", "no-break space"),
        ("source_root = “.”", "curly quotes"),
        ("```toml\nstrict = true\n```", "Markdown fence"),
    ] {
        sandbox.write("algal.toml", text);
        sandbox.refuses("algal run main.algal", "PARSE_FAILED", &["algal.toml:", words]);
    }
}

#[test]
fn a_definition_that_cannot_be_read_is_not_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.run("algal app init tasks", 0);
    let text = sandbox.read("tasks/application.toml");
    for (bytes, words) in [
        ([text.as_bytes(), b"# Caf\xe9"].concat(), "UTF-8"),
        (format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-"),
        ((text.clone() + &"#".repeat(65_536)).into(), "larger than"),
    ] {
        sandbox.write("tasks/application.toml", bytes);
        let ran = sandbox.run("algalc check tasks", 1);
        assert!((ran.stdout + &ran.stderr).contains(words), "{words}");
    }
}

#[test]
fn a_row_of_totals_is_no_case() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(word: text) -> number", "len(word)"));
    sandbox.write("cases.csv", "id,word,expect\na,one,3\nb,,0\nTotal:,,3\n");
    sandbox.refuses("algal eval main.algal --cases cases.csv", "PARSE_FAILED", &["line 4", "totals"]);
    for last in ["b,,0", "total,two,3"] {
        sandbox.write("cases.csv", format!("id,word,expect\na,one,3\n{last}\n"));
        sandbox.run("algal eval main.algal --cases cases.csv --min-score 1", 0);
    }
}

#[test]
fn a_fact_that_only_looks_like_a_number_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("stock.csv", "code,weight\n007,1200\n008,1200.0\n009,\"1,200\"\n");
    let said = sandbox.run("algal memory import stock.csv", 0).stderr;
    assert!(said.contains(r#"stock.csv: line 3: "1200.0" is text"#), "{said}");
    assert_eq!(said.matches("is text").count(), 1);
    assert!(!sandbox.run("algal memory import stock.csv --text weight", 0).stderr.contains("is text"));
}

const CASES: &str = "{\"word\": \"Sète\", \"expect\": 4}\n{\"word\": \"tide\", \"expect\": 3}\n";

fn counting() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(word: text) -> number", "len(word)"));
    sandbox
}

#[test]
fn cases_in_json_lines_are_the_same_however_they_were_saved() {
    let sandbox = counting();
    let cases = |text: &str| {
        sandbox.write("cases.jsonl", text);
        at(&sandbox.run("algal eval main.algal --cases cases.jsonl --format json", 0).json(), "cases")
    };
    let clean = cases(CASES);
    for text in [
        format!("\u{feff}{} \r\n", CASES.replace('\n', "\r\n")),
        CASES.replace('\n', "\r"),
        CASES.replace('{', r#"{"id": "", "split": " ", "#),
    ] {
        assert_eq!(cases(&text), clean, "{text}");
    }
}

#[test]
fn a_mistake_in_json_lines_has_its_own_line_and_its_cause() {
    let sandbox = counting();
    for (text, words) in [
        (CASES.replace("3}", "3,}"), "line 2: invalid JSON: trailing comma at column 30"),
        (format!("\n{}", CASES.replace('{', "{\n  ")), "the object on line 2 takes several lines"),
    ] {
        sandbox.write("cases.jsonl", text);
        sandbox.refuses("algal eval main.algal --cases cases.jsonl", "PARSE_FAILED", &["cases.jsonl", words]);
    }
}

#[test]
fn a_file_that_a_command_wrote_can_be_saved_again_on_windows() {
    let sandbox = counting();
    sandbox.write("cases.jsonl", CASES);
    sandbox.run("algal app init tasks", 0);
    sandbox.run("algal app start tasks", 0);
    for (writer, reader) in [
        ("algal pack main.algal", "algal unpack"),
        ("algal eval main.algal --cases cases.jsonl --format json", "algal eval verify"),
        ("algal app export tasks", "algal app verify"),
    ] {
        let text = format!("\u{feff}{}", sandbox.run(writer, 0).stdout.replace('\n', "\r\n"));
        sandbox.write("saved.json", &text);
        sandbox.run(&format!("{reader} saved.json"), 0);
        sandbox.write("saved.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
        sandbox.refuses(&format!("{reader} saved.json"), "PARSE_FAILED", &["saved.json", "it is UTF-16"]);
    }
}
