//! Services that throttle, die, or fail at one row.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use algal_contract::value;

use super::{ECHO, column, executor, lines, says, words};
use crate::providers::mock::{Mock, Response, data};
use crate::sandbox::Sandbox;

const BATCH: &str = "algal batch main.algal --rows rows.csv --out out.jsonl";
/// Its fallback would hide an outage.
const TWO_STEPS: &str = r#"program two(word: text) -> text {
  budget { max_agent_calls: 2 }
  let first = generate "First." using word
  return try { generate "Second." using first } catch error { error.code }
}
"#;

fn project(program: &str, mock: &Mock, rows: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", program);
    sandbox.write("algal.toml", executor("default", mock));
    sandbox.write("rows.csv", words(rows));
    sandbox
}

#[test]
fn an_endpoint_that_is_not_there_stops_the_batch_and_fails_no_row() {
    let sandbox = project(ECHO, &Mock::new(|_| says("")), 500);
    let ran = sandbox.run(BATCH, 2);
    assert!(
        ran.stdout.contains("0 complete, 500 left") && ran.stderr.contains("`default` gives no answers"),
        "{}",
        ran.stderr
    );
    assert_eq!(sandbox.read("out.jsonl"), "");
}

#[test]
fn one_that_dies_on_the_way_stops_it_too_and_no_answer_is_lost() {
    for death in [Response::status(500, ""), Response::status(503, ""), Response::raw("")] {
        let (answers_left, answered) = (Arc::new(AtomicUsize::new(7)), Arc::new(AtomicUsize::new(0)));
        let (left, count) = (answers_left.clone(), answered.clone());
        let mock = Mock::new(move |body| match left.fetch_update(SeqCst, SeqCst, |it| it.checked_sub(1)) {
            Ok(_) => (count.fetch_add(1, SeqCst), says(data(body).trim())).1,
            Err(_) => death.clone(),
        });
        let sandbox = project(TWO_STEPS, &mock, 40);
        sandbox.run(&format!("{BATCH} --jobs 1"), 2);
        assert!(mock.received().len() < 20);
        assert_eq!(column(&sandbox, "result"), value!(["w1", "w2", "w3"]));
        answers_left.store(usize::MAX, SeqCst);
        sandbox.run(BATCH, 0);
        assert_eq!(
            (answered.load(SeqCst), column(&sandbox, "result")),
            (80, (1..=40).map(|it| format!("w{it}")).collect())
        );
    }
}

#[test]
fn one_that_dies_with_the_last_row_under_way_fails_no_row() {
    let mock = Mock::in_turn(vec![says("w1"), Response::raw(""), Response::status(503, "")]);
    let sandbox = project(ECHO, &mock, 2);
    sandbox.run(&format!("{BATCH} --jobs 1"), 2);
    assert_eq!(column(&sandbox, "outcome"), value!(["complete"]));
}

#[test]
fn a_row_that_breaks_a_working_endpoint_fails_alone() {
    let mock = Mock::new(|body| match data(body).trim() {
        "w1" | "w4" | "w6" => Response::status(500, ""),
        word => says(word),
    });
    let sandbox = project(ECHO, &mock, 6);
    sandbox.run(&format!("{BATCH} --jobs 1"), 1);
    sandbox.run(&format!("{BATCH} --retry-failed"), 1);
    sandbox.write("cases.csv", "word,expect\nw1,w1\nw2,w2\n");
    // The second time, the only request is the one that breaks it.
    (0..2).for_each(|_| {
        assert!(sandbox.run("algal eval main.algal --cases cases.csv", 0).stdout.contains(" 1/2 "))
    });
    assert_eq!(column(&sandbox, "result"), value!([null, "w2", "w3", null, "w5", null]));
    assert_eq!(
        column(&sandbox, "outcome"),
        value!(["failed", "complete", "complete", "failed", "complete", "failed"])
    );
}

#[test]
fn a_service_that_never_answers_is_dead_whatever_others_do_and_however_few_the_cases() {
    let (alive, dead) = (Mock::new(|body| says(data(body).trim())), Mock::new(|_| Response::status(502, "")));
    let sandbox = project(ECHO, &alive, 2);
    sandbox.run(BATCH, 0);
    sandbox.write("algal.toml", executor("default", &dead) + &executor("alive", &alive));
    sandbox.write("rows.csv", words(4));
    assert!(sandbox.run(&format!("{BATCH} --jobs 64"), 2).stdout.contains("2 complete, 2 left"));
    sandbox.write("cases.csv", "word,expect\na,a\n");
    let eval = "algal eval main.algal --cases cases.csv --executor alive --executor default";
    sandbox.refuses(eval, "EFFECT_FAILED", &["`default` gives no answers"]);
}

#[test]
fn a_retry_that_meets_an_outage_keeps_the_whole_output() {
    let mock = Mock::in_turn(vec![Response::status(400, ""), says("b"), says("c")]);
    let sandbox = project(ECHO, &mock, 3);
    sandbox.run(&format!("{BATCH} --jobs 1"), 1);
    let before = sandbox.read("out.jsonl");
    drop(mock);
    sandbox.run(&format!("{BATCH} --retry-failed"), 2);
    assert_eq!(sandbox.read("out.jsonl"), before);
}

#[test]
fn throttling_fails_no_row_and_leaves_fewer_requests_under_way() {
    // It has room for one request at a time, and holds that one until another has been refused.
    let (is_busy, refused) = (AtomicBool::new(false), Arc::new(AtomicUsize::new(0)));
    let count = refused.clone();
    let mock = Mock::new(move |body| {
        if is_busy.swap(true, SeqCst) {
            count.fetch_add(1, SeqCst);
            return Response::status(429, "slow down").header("retry-after-ms: 5");
        }
        while count.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
        is_busy.store(false, SeqCst);
        says(data(body).trim())
    });
    let sandbox = project(ECHO, &mock, 20);
    sandbox.run(&format!("{BATCH} --jobs 16"), 0);
    assert_eq!((lines(&sandbox, "out.jsonl").len(), mock.received().len()), (20, 20 + refused.load(SeqCst)));
}

#[test]
fn a_wait_of_an_hour_stops_the_batch() {
    let mock = Mock::new(|_| Response::status(429, "").header("retry-after: 3600"));
    let sandbox = project(ECHO, &mock, 50);
    sandbox.run(&format!("{BATCH} --jobs 1"), 2);
    assert_eq!(mock.received().len(), 1);
}
