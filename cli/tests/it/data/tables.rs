//! Files of rows as people save them.

use algal_contract::{Value, value};

use super::{column, lines};
use crate::sandbox::{Sandbox, pure, text_at};

const SIGNATURE: &str = r#"(full_name: text, amount: number, due: date, paid: boolean, kind: text in ["a", "b"], note: text?) -> json"#;
const CLEAN: &str = "full_name,amount,due,paid,kind,note\nZoë,1234.5,2026-01-31,true,a,\"one, two\nthree\"\nBo,-0.25,2026-02-03,false,b,\n";

/// The results, and the failures' messages.
fn read(signature: &str, result: &str, name: &str, file: impl AsRef<[u8]>) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure(signature, result));
    sandbox.write(name, file);
    let ran =
        sandbox.command(&format!("algal batch main.algal --rows {name} --out out.jsonl")).output().unwrap();
    assert!(ran.status.code() < Some(2), "{}", String::from_utf8_lossy(&ran.stderr));
    let all = lines(&sandbox, "out.jsonl");
    assert_eq!(column(&sandbox, "row"), (1..=all.len()).collect());
    all.iter()
        .map(|line| line.get("result").cloned().unwrap_or_else(|| text_at(line, "failure.message").into()))
        .collect()
}

fn of_type(ty: &str, cells: &str) -> Value {
    let rows = read(&format!("(x: {ty}) -> json"), "{ x }", "rows.csv", cells);
    rows.as_list().unwrap().iter().map(|row| row.get("x").unwrap_or(row)).collect()
}

#[test]
fn every_way_to_save_a_table_gives_the_same_rows() {
    let whole = |name, file: &[u8]| read(SIGNATURE, "[full_name, amount, due, paid, kind, note]", name, file);
    let expected = algal_contract::json::parse(
        r#"[["Zoë", 1234.5, "2026-01-31", true, "a", "one, two\nthree"], ["Bo", -0.25, "2026-02-03", false, "b", null]]"#,
    )
    .unwrap();
    let german = "sep=;\nFull Name ;AMOUNT;Due;Paid;Kind;Note;\n;;;;;;\nZoë;1.234,50;31.01.2026;YES; A ;\"one, two\nthree\";\nBo;-0,25;03.02.2026;No;B";
    let tabs = "fullName\tamount\tdue\tpaid\tkind\tnote\nZoë\t1,234.50\t1/31/2026\t1\ta\t\"one, two\nthree\"\nBo\t(0.25)\t2/3/2026\t0\tb\t\n";
    let json = r#"{"Full Name":"Zoë","amount":1234.5,"due":"2026-01-31","paid":true,"kind":"a","note":"one, two\nthree","more":1}

        {"full_name":"Bo","amount":"-0.25","due":"3 Feb 2026","paid":false,"kind":"b"}"#;
    let texts = [
        CLEAN.to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Amount\n\"Exported, today\",,\n\n{CLEAN},,,,,\n\n"),
        CLEAN.replace("\nBo", "\nfull_name,amount,due,paid,kind,note\nBo"),
        german.into(),
        tabs.into(),
        json.into(),
    ];
    for text in texts {
        for end in ["\n", "\r\n", "\r"] {
            assert_eq!(whole("rows.txt", text.replace('\n', end).as_bytes()), expected, "{text}{end:?}");
        }
    }
    let utf16: Vec<u8> = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(whole("rows.tsv", &utf16), expected);
}

#[test]
fn what_can_be_read_in_two_ways_is_read_as_its_column_shows_or_not_at_all() {
    assert_eq!(of_type("date", "x\n01/02/2024\n13/02/2024"), value!(["2024-02-01", "2024-02-13"]));
    assert_eq!(of_type("date", "x\n01/02/2024\n02/13/2024"), value!(["2024-01-02", "2024-02-13"]));
    assert_eq!(of_type("integer", "x\n\"45,000\"\n7"), value!([45_000, 7]));
    assert_eq!(of_type("integer", "x;y\n45.000;\n1.200;"), value!([45_000, 1200]));
    assert_eq!(of_type("number", "x\n1.234\n2").canonical(), "[1.234,2]");
    assert_eq!(of_type("number", "x;y\n1.234;\n0,5;").canonical(), "[1234,0.5]");
    for (ty, cells) in [
        ("date", "x\n01/02/2024"),
        ("number", "x;y\n1.234;"),
        ("number", "x\n1,234"),
        ("integer", "x\n12.000"),
    ] {
        assert!(of_type(ty, cells).canonical().contains("the column does not show which"), "{cells}");
    }
    for (ty, cell) in [
        ("date", "01/02/24"),
        ("date", "2026-02-30"),
        ("integer", "1.234"),
        ("number", "1,23,4"),
        ("number", "9007199254740993"),
    ] {
        assert!(of_type(ty, &format!("x\n{cell}")).canonical().starts_with("[\"`x`"), "{cell}");
    }
}

#[test]
fn text_is_kept_as_it_is_and_other_types_are_json() {
    assert_eq!(of_type("text", "x\n007\n a, b; c \nnull\nx"), value!(["007", " a, b; c ", "null", "x"]));
    assert_eq!(of_type("[integer]", "x\n\"[1, 2]\"\n[]"), value!([[1, 2], []]));
    assert_eq!(of_type("integer = 3", "x,y\n,a\n4,b"), value!([3, 4]));
}

#[test]
fn no_row_is_lost_to_a_sentence_that_looks_like_a_header_or_to_a_stray_quote() {
    assert_eq!(of_type("text", "x\nfirst\nX, y or z?\nthird"), value!(["first", "X, y or z?", "third"]));
    assert_eq!(of_type("text", "X\nid,x\n1,a\n\u{feff}id,x\n2,b"), value!(["a", "b"]));
    let bare = ["\"Best ever", "fine", "a 5\" screen", "\"Hello\" she said"];
    assert_eq!(of_type("text", &format!("id\tx\n1\t{}", bare.join("\n1\t"))), bare.into_iter().collect());
    let rows = of_type("text", "id,x\n1,\"Hello\" she said\n2,\"fine\"\n").canonical();
    assert!(
        rows.starts_with("[\"a cell goes on after its closing quote") && rows.ends_with("\"fine\"]"),
        "{rows}"
    );
}

#[test]
fn a_bad_row_is_reported_by_its_number_and_the_others_run() {
    let rows =
        read("(a: integer max 9, b: text) -> json", "a", "rows.csv", "a,b\n1,x\n\n10,x\n2,x,y\n3\n,x\n4,x\n");
    let expected = value!([
        1,
        "`a` must be an integer (at most 9)",
        "it has 3 cells, and the header 2; put a cell that holds the separator in double quotes",
        "it has no `b`",
        "`a`: the cell is empty",
        4
    ]);
    assert_eq!(rows, expected);
    let rows = read("(a: integer) -> json", "a", "rows.jsonl", "{\"a\":1}\n{\"a\":\n[2]\n{\"a\":3}\n");
    assert!(
        rows.canonical().starts_with("[1,\"invalid JSON") && rows.canonical().ends_with("on each line\",3]"),
        "{rows}"
    );
}

#[test]
fn a_file_that_cannot_be_read_whole_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("(a: text) -> text", "a"));
    let long = format!("a,b\n1,2\n{},3\n", "x".repeat(9 << 20));
    let cases: [(&str, &[u8], &str); 8] = [
        ("r.csv", b"a,b\r\n1,2\r\n\r\n\"open,3\r\n4,5\r\n", "a double quote on line 4 is never closed"),
        ("r.csv", b"a,b\n1,2\nZo\xeb,3\n", "line 3 is not UTF-8"),
        ("r.csv", b"a,A ,a\n1,2,3\n", "all stand for `a`"),
        ("r.csv", b"a,b\n1,\"Best\n2,fine\n3,a 5\" screen\n", "a double quote on line 2 is never closed"),
        ("r.csv", b"", "it is empty"),
        ("r.csv", long.as_bytes(), "longer than 8 MiB"),
        ("r.json", b"[{\"a\": 1}]", "this is a JSON list"),
        ("r.xlsx", b"PK\x03\x04", "this is a workbook"),
    ];
    for (name, file, words) in cases {
        sandbox.write(name, file);
        sandbox.refuses(
            &format!("algal batch main.algal --rows {name} --out out.jsonl"),
            "PARSE_FAILED",
            &[name, words],
        );
    }
}

#[test]
fn random_cells_come_back_as_they_were_written() {
    let mut random = fastrand::Rng::with_seed(20);
    let alphabet: Vec<char> = "ab ,;\t|\"'\né=😀{".chars().collect();
    for separator in [",", ";", "\t", "|"] {
        let mut cell = || {
            (0..random.usize(..8))
                .fold("x".to_owned(), |text, _| format!("{}{text}", alphabet[random.usize(..alphabet.len())]))
        };
        let rows: Vec<[String; 2]> = (0..60).map(|_| [cell(), cell()]).collect();
        let line = |row: &[String; 2]| {
            row.clone().map(|it| format!("\"{}\"", it.replace('"', "\"\""))).join(separator) + "\r\n"
        };
        let file = format!("first{separator}second\r\n") + &rows.iter().map(line).collect::<String>();
        let expected: Value = rows.iter().map(|row| row.iter().collect::<Value>()).collect();
        assert_eq!(
            read("(first: text, second: text) -> json", "[first, second]", "rows.csv", file),
            expected
        );
    }
}

#[test]
fn a_misspelt_name_does_not_leave_a_parameter_its_default() {
    let (signature, sandbox) = (r#"(word: text, language: text = "en") -> json"#, Sandbox::new());
    sandbox.write("main.algal", pure(signature, "[language]"));
    sandbox.write("rows.csv", "word,Langauge\na,de\n");
    let batch = "algal batch main.algal --rows rows.csv --out out.jsonl";
    sandbox.refuses(batch, "PARSE_FAILED", &["rows.csv", "`Langauge` and no `language`"]);
    sandbox.run(&format!("{batch} --arg language=fr"), 0);

    let results = |name, file: &str| read(signature, "[language]", name, file);
    assert_eq!(results("rows.csv", "word,words,languages,language\na,2,3,\n"), value!([["en"]]));
    let rows =
        results("rows.jsonl", "{\"word\":\"a\",\"language\":\"de\"}\n{\"word\":\"b\",\"langage\":\"de\"}");
    assert!(rows.canonical().starts_with(r#"[["de"],"there is `langage` and no"#), "{rows}");
}
