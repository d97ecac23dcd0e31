//! A batch of model calls: its output, and going on.

use std::sync::{Arc, Barrier, mpsc};

use algal_contract::value;

use super::{ECHO, column, executor, lines, number_at, says, words};
use crate::providers::mock::{Mock, Response, data};
use crate::sandbox::{Sandbox, pure, text_at};

const BATCH: &str = "algal batch main.algal --rows rows.csv --out out.jsonl";

fn project(mock: &Mock, rows: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", ECHO);
    sandbox.write("algal.toml", executor("default", mock));
    sandbox.write("rows.csv", words(rows));
    sandbox
}

fn shouting() -> Mock {
    Mock::new(|body| says(&data(body).trim().to_uppercase()))
}

#[test]
fn rows_run_at_once_and_come_out_in_order_with_receipts_that_verify() {
    // No request is answered until four have come.
    let together = Arc::new(Barrier::new(4));
    let mock = Mock::new(move |body| {
        together.wait();
        says(&data(body).trim().to_uppercase())
    });
    let sandbox = project(&mock, 12);
    let summary = sandbox.run(&format!("{BATCH} --jobs 4 --format json"), 0).json();
    assert_eq!(column(&sandbox, "row"), (1..=12_u64).collect());
    assert_eq!(column(&sandbox, "result"), (1..=12).map(|it| format!("W{it}")).collect());
    assert_eq!((number_at(&summary, "spent.calls"), number_at(&summary, "spent.money")), (12.0, 0.816));
    let receipt = text_at(&lines(&sandbox, "out.jsonl")[7], "receipt");
    sandbox.run(&format!("algal verify {receipt}"), 0);
}

#[test]
fn after_a_kill_no_finished_row_is_paid_for_again() {
    let (reached, at_sixth) = mpsc::channel();
    let mock = Mock::new(move |body| match data(body).trim() {
        "w6" if reached.send(()).is_ok() => Response::raw("").then_stall(),
        word => says(word),
    });
    let sandbox = project(&mock, 9);
    let mut batch = sandbox.command(&format!("{BATCH} --jobs 1")).spawn().unwrap();
    at_sixth.recv().unwrap();
    sandbox.refuses(BATCH, "IO_FAILED", &["another batch is writing it"]);
    batch.kill().and_then(|()| batch.wait()).unwrap();
    drop(at_sixth);
    assert_eq!(lines(&sandbox, "out.jsonl").len(), 5);

    assert!(sandbox.run(BATCH, 0).stdout.contains("9 complete (5 from before)"));
    assert_eq!((mock.received().len(), column(&sandbox, "row")), (10, (1..=9_u64).collect()));
}

#[test]
fn a_row_is_known_by_its_arguments_so_a_file_can_be_sorted_and_added_to() {
    let mock = shouting();
    let sandbox = project(&mock, 0);
    sandbox.write("rows.csv", "word\na\nb\na\n");
    sandbox.run(BATCH, 0);
    sandbox.write("rows.csv", "word\nc\nb\na\na\na\n");
    sandbox.run(BATCH, 0);
    assert_eq!((mock.received().len(), column(&sandbox, "result")), (5, value!(["C", "B", "A", "A", "A"])));
}

#[test]
fn failures_stand_until_they_are_retried() {
    let mock = Mock::in_turn(vec![says("one"), Response::status(400, "too long"), says("later")]);
    let sandbox = project(&mock, 3);
    let first = sandbox.run(&format!("{BATCH} --jobs 1"), 1);
    assert!(first.stderr.contains("row 2 (line 3): main.algal:3:15"), "{}", first.stderr);
    assert_eq!(text_at(&lines(&sandbox, "out.jsonl")[1], "failure.code"), "EFFECT_FAILED");
    let before = sandbox.read("out.jsonl");
    sandbox.run(BATCH, 1);
    assert_eq!((mock.received().len(), sandbox.read("out.jsonl")), (3, before));
    sandbox.run(&format!("{BATCH} --retry-failed"), 0);
    assert_eq!((mock.received().len(), column(&sandbox, "result")), (4, value!(["one", "later", "later"])));
}

#[test]
fn the_results_of_two_programs_are_never_mixed_unasked() {
    let mock = shouting();
    let sandbox = project(&mock, 2);
    sandbox.run(BATCH, 0);
    sandbox.write("main.algal", ECHO.replace("Shout", "Whisper"));
    sandbox.refuses(BATCH, "IO_FAILED", &["another version", "--restart"]);
    sandbox.run(&format!("{BATCH} --restart"), 0);
    assert_eq!(mock.received().len(), 4);
    std::fs::remove_file(sandbox.path("out.jsonl")).unwrap();
    sandbox.run(BATCH, 0);
    assert_eq!(mock.received().len(), 6);
}

#[test]
fn nor_are_those_of_two_models() {
    let mock = shouting();
    let sandbox = project(&mock, 2);
    sandbox.write("r.json", r#"{"reply": "Rehearsed"}"#);
    sandbox.run(&format!("{BATCH} --responses r.json"), 0);
    sandbox.refuses(BATCH, "IO_FAILED", &["scripted answers", "--restart"]);
    sandbox.run(&format!("{BATCH} --restart"), 0);

    sandbox.write("algal.toml", executor("default", &mock) + &executor("spare", &mock));
    sandbox.run(BATCH, 0);
    sandbox.write("algal.toml", executor("spare", &mock));
    sandbox.refuses(BATCH, "IO_FAILED", &["default", "spare"]);
    sandbox.run(&format!("{BATCH} --retry-failed"), 0);
    sandbox.run(BATCH, 0);
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn no_file_of_the_users_is_replaced_and_nothing_is_asked_of_a_doomed_batch() {
    let mock = shouting();
    let sandbox = project(&mock, 2);
    sandbox.write("notes.csv", "mine");
    sandbox.refuses(
        "algal batch main.algal --rows rows.csv --out notes.csv",
        "IO_FAILED",
        &["notes.csv: it exists"],
    );
    sandbox.refuses(
        "algal batch main.algal --rows rows.csv --out ./rows.csv --restart",
        "PARSE_FAILED",
        &["also an input"],
    );
    sandbox.write("rows.csv", "wort,id\na,1\n");
    sandbox.refuses(BATCH, "INPUT_MISSING", &["rows.csv: no column is called `word`; there is `wort`, `id`"]);
    assert!(
        mock.received().is_empty()
            && sandbox.read("notes.csv") == "mine"
            && !sandbox.path("out.jsonl").exists()
    );
}

#[test]
fn the_limit_on_cost_holds_with_requests_in_flight_and_the_rest_can_follow() {
    let mock = shouting();
    let sandbox = project(&mock, 200);
    let capped = format!(
        "{BATCH} --jobs 8 --param max_tokens=50 --model default --base-url {} --price input=1000,output=1000 --max-cost 4 --json",
        mock.url()
    );
    let summary = sandbox.run(&capped, 1).json();
    let (spent, done) = (number_at(&summary, "spent.money"), number_at(&summary, "complete"));
    assert!(
        (2.0..=4.0).contains(&spent)
            && done == mock.received().len() as f64
            && number_at(&summary, "failed") == 0.0,
        "{summary}"
    );
    sandbox.run(BATCH, 0);
    assert_eq!((mock.received().len(), lines(&sandbox, "out.jsonl").len()), (200, 200));
}

#[test]
fn a_table_has_the_inputs_columns_then_the_results_and_holds_no_formula() {
    let sandbox = Sandbox::new();
    let program = pure("(note: text, n: number, tag: text) -> Out", "{ note, twice: n * 2, tags: [tag] }");
    sandbox
        .write("main.algal", format!("record Out {{ twice: number, note: text, tags: [text] }}\n{program}"));
    sandbox.write("rows.csv", "=id;Note;n\n@x;=1+1;-2,5\n007; +a;many\n");
    sandbox.run("algal batch main.algal --rows rows.csv --out out.csv --arg tag=t", 1);
    let table = sandbox.read("out.csv");
    let [header, good, bad] = table.lines().collect::<Vec<_>>()[..] else { panic!("{table}") };
    assert_eq!(header, r#""'=id","Note","n","twice","result.note","tags","outcome","failure","receipt""#);
    assert!(good.starts_with(r#""'@x","'=1+1","-2,5",-5,"'=1+1","[""t""]",complete,,sha256:"#), "{good}");
    assert_eq!(bad, r#""007","' +a","many",,,,failed,"`n`: expected a number, found `many`","#);
}

#[test]
fn a_cell_names_an_image_beside_the_rows_and_no_other_file() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("main.algal", pure("(photo: image) -> text", "photo.media_type"));
    sandbox.write("examples/rows.csv", "photo\nscan/scan.png\n../main.algal\n");
    let ran = sandbox.run("algal batch main.algal --rows examples/rows.csv --out out.jsonl", 1);
    assert_eq!(column(&sandbox, "result"), value!(["image/png", null]));
    assert!(ran.stderr.contains("can name only files in or below its folder"), "{}", ran.stderr);
}
