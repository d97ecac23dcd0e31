//! The targets that take CSV, TSV and JSON lines.

use std::sync::LazyLock;

use algal::{Arguments, Host, Program, Value, value};
use algal_foundry::Crew;
use algal_foundry::batch::{Batch, Rerun};
use algal_foundry::eval::read_cases;
use algal_foundry::facts::{Reading, import};

use crate::scratch::{Scratch, choose, host, program};

const NAMES: [&str; 4] = ["rows.csv", "rows.tsv", "rows.jsonl", "rows"];

static TYPED: LazyLock<Program> = LazyLock::new(|| {
    let source = "union Plan { remind { due: date }, escalate }
        program echo(note: text, total: number?, due: date?, paid: boolean?, tags: [text]?, plan: Plan?) -> json {
          budget { max_agent_calls: 0 } return { note, total, due, paid, tags, plan } }";
    program(&HOST, source)
});
static PLAIN: LazyLock<Program> = LazyLock::new(|| {
    program(
        &HOST,
        "program echo(first: text, second: text) -> text { budget { max_agent_calls: 0 } return first + second }",
    )
});
static HOST: LazyLock<Host> = LazyLock::new(|| host("").build().unwrap());

/// A batch that starts gives one line for each row, whatever became of it.
pub(crate) fn rows(data: &[u8]) {
    let ((name, data), scratch) = (choose(&NAMES, data), Scratch::new());
    let (rows, out) = (scratch.write(name, data), scratch.0.path().join("out.jsonl"));
    let (host, arguments) = (host("").build().unwrap(), Arguments::default());
    _ = read_cases(&rows, &host, &TYPED, None, &arguments);
    let (rerun, on_trouble) = (Rerun::GoOn, &|_, _, _: &_| {});
    let batch = Batch {
        host: &host,
        program: &TYPED,
        rows: &rows,
        out: &out,
        arguments,
        rerun,
        elsewhere: None,
        on_trouble,
    };
    let Ok(summary) = batch.run(&Crew { jobs: 1, ..Crew::default() }) else { return };
    let written = std::fs::read_to_string(out).unwrap();
    assert_eq!(written.lines().count() as u64, summary.progress.total);
    assert!(written.lines().all(|line| algal_contract::json::parse(line).is_ok()), "{written}");
}

/// Texts, with a NUL between each two. What a CSV writer makes of them is read back the same.
pub(crate) fn cells(data: &[u8]) {
    let (separator, data) = choose(b",;\t|", data);
    let text = String::from_utf8_lossy(data).replace('\r', "");
    let texts: Vec<&str> = text.split('\0').collect();
    let mut writer = csv::WriterBuilder::new().delimiter(*separator).from_writer(Vec::new());
    writer.write_record(["id", "first", "second", "expect"]).unwrap();
    let (pairs, _) = texts.as_chunks::<2>();
    for (number, [first, second]) in pairs.iter().enumerate() {
        writer.write_record([&format!("c{number}"), *first, *second, "x"]).unwrap();
    }
    let scratch = Scratch::new();
    let path = scratch.write("cases.csv", writer.into_inner().unwrap());
    let cases = read_cases(&path, &HOST, &PLAIN, None, &Arguments::default());
    if !pairs.is_empty() {
        let given = pairs.iter().map(|[first, second]| value!({ "first": *first, "second": *second }));
        assert_eq!(
            Vec::from_iter(cases.unwrap().into_iter().map(|case| case.args)),
            Vec::<Value>::from_iter(given)
        );
    }
}

/// What is imported is a snapshot that a query takes.
pub(crate) fn facts(data: &[u8]) {
    let ((has_header, data), scratch) = (choose(&[true, false], data), Scratch::new());
    let reading = Reading { has_header: *has_header, text_columns: Vec::new() };
    if let Ok((snapshot, _)) = import(&[("p".into(), scratch.write("p.csv", data))], &reading) {
        algal::memory::validate_snapshot(&snapshot).unwrap();
    }
}
