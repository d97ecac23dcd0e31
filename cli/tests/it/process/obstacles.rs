//! What leaves a process waiting, and what it costs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use super::*;
use crate::providers::mock::{Mock, Response, data};
use crate::sandbox::{at, pure};

const ANNOUNCE: &str = r#"program announce(plan: text) -> text {
  budget { max_agent_calls: 2 }
  let approved = approve "Go?" using plan
  return if approved { try { generate "Announce." using plan } catch { "caught" } } else { "no" }
}"#;

/// A server that answers with the status that is set, and 200 with an answer.
fn server(status: u16) -> (Mock, Arc<AtomicU16>) {
    let set = Arc::new(AtomicU16::new(status));
    let status = set.clone();
    let mock = Mock::new(move |_| match status.load(Ordering::SeqCst) {
        200 => Response::answer("Hello"),
        other => Response::status(other, r#"{"error": {"message": "no"}}"#),
    });
    (mock, set)
}

fn approved(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.write("main.algal", ANNOUNCE);
    let waiting =
        sandbox.run(&format!("algal process start notice main.algal --arg plan=x {flags}"), 0).json();
    sandbox
        .run(&format!("algal process approve notice --proposal {}", text_at(&waiting, "pending.proposal")), 0)
        .json()
}

fn endpoint(mock: &Mock) -> String {
    format!("--base-url {} --model m --max-retries 0", mock.url())
}

#[test]
fn a_refusal_waits_with_its_reason_uses_no_generation_and_needs_no_flag_again() {
    for refusal in [401, 403, 404, 307, 429, 500, 503] {
        let (sandbox, (mock, status_now)) = (Sandbox::new(), server(refusal));
        let waiting = approved(&sandbox, &(endpoint(&mock) + " --max-generations 2"));
        assert_eq!(status(&waiting), "suspended");
        status_now.store(502, Ordering::SeqCst);
        let idle = sandbox.run("algal process schedule", 0);
        assert_holds(&idle.stderr, &["`notice` waits", "HTTP 502"]);
        assert_eq!((at(&idle.json(), "ticks"), inspect(&sandbox)), (0.into(), waiting));
        assert_holds(
            &sandbox.run("algal process inspect notice --format text", 0).stdout,
            &["HTTP 502", "tick notice"],
        );
        status_now.store(200, Ordering::SeqCst);
        assert_eq!(status(&at(&sandbox.run("algal process schedule", 0).json(), "processes.0")), "complete");
        assert_holds(&sandbox.run("algal process export notice", 0).stdout, &["Hello"]);
    }
}

#[test]
fn a_bad_request_and_a_timeout_reach_catch_as_in_a_run() {
    let (refusing, slow) = (server(400).0, Mock::new(|_| Response::raw("").then_stall()));
    for flags in [endpoint(&refusing), endpoint(&slow) + " --executor-timeout-ms 100"] {
        assert_eq!(text_at(&approved(&Sandbox::new(), &flags), "outputs.result"), "caught");
    }
    let sandbox = Sandbox::new();
    sandbox.write("algal.toml", "[executors.slow]\ncommand = 'sleep 60'\ntimeout_ms = 100\n");
    assert_eq!(text_at(&approved(&sandbox, ""), "outputs.result"), "caught");
}

#[test]
fn no_secret_is_remembered_and_later_flags_are() {
    let (mock, status_now) = server(503);
    let secrets = [
        format!("--base-url {}?tenant=hunter2 --model m", mock.url()),
        endpoint(&mock) + " --param api_key=hunter2",
        endpoint(&mock) + " --param accessToken=hunter2",
        endpoint(&mock) + r#" --param extra={"headers":{"X":"hunter2"}}"#,
        "--executor-cmd true;hunter2".into(),
    ];
    for flags in secrets {
        let sandbox = Sandbox::new();
        status_now.store(503, Ordering::SeqCst);
        assert_eq!(status(&approved(&sandbox, &flags)), "suspended");
        assert!(
            memchr::memmem::find(&fs::read(sandbox.path(".algal/sqlite/store.db")).unwrap(), b"hunter2")
                .is_none()
        );
        sandbox.run(&format!("algal process tick notice {}", endpoint(&mock)), 0);
        status_now.store(200, Ordering::SeqCst);
        assert_eq!(status(&sandbox.run("algal process tick notice", 0).json()), "complete");
    }
}

#[test]
fn answers_that_came_early_are_kept_through_an_outage() {
    let is_down = Arc::new(AtomicU16::new(1));
    let (down, others) = (is_down.clone(), Arc::new(std::sync::Barrier::new(4)));
    let mock = Mock::new(move |body| {
        // All four are under way at once, or this never ends.
        let is_down = down.load(Ordering::SeqCst) == 1;
        is_down.then(|| others.wait());
        if is_down && data(body).contains('a') {
            return Response::status(503, "");
        }
        Response::answer(data(body).trim())
    });
    let sandbox = project(
        r#"program p(items: [text]) -> [text] { budget { max_agent_calls: 4 }
        return each item in items max_items 4 { generate "Echo." using item } }"#,
    );
    let start = format!(
        r#"algal process start notice main.algal --arg-json items=["a","b","c","d"] --jobs 4 {}"#,
        endpoint(&mock)
    );
    assert_eq!(status(&sandbox.run(&start, 0).json()), "suspended");
    is_down.store(0, Ordering::SeqCst);
    assert_eq!(
        (status(&sandbox.run("algal process tick notice", 0).json()), mock.received().len()),
        ("complete".into(), 5)
    );
    sandbox.run("algal process verify notice", 0);
}

#[test]
fn a_process_waits_more_often_than_its_records_can_count() {
    let items = Vec::from_iter((0..18).map(|item| item.to_string())).join(",");
    let sandbox = project(&format!(
        r#"program p() -> json {{ budget {{ max_agent_calls: 18 }} return each item in [{items}] max_items 18 {{ approve "Go?" using item }} }}"#
    ));
    sandbox.run("algal process create notice main.algal", 0);
    let first = sandbox.run("algal process tick notice", 0).json();
    assert_eq!(sandbox.run("algal process tick notice", 0).json(), first);
    for _ in 0..18 {
        let proposal = text_at(&sandbox.run("algal process pending", 0).json(), "pending.0.proposal");
        sandbox.run(&format!("algal process approve notice --proposal {proposal}"), 0);
    }
    let ended = inspect(&sandbox);
    assert_eq!((status(&ended), at(&ended, "process.generation")), ("complete".into(), 16.into()));
    sandbox.run("algal process export notice", 0);
}

#[test]
fn a_receipt_as_large_as_a_runs_is_kept_and_a_larger_one_fails_before_the_next_write() {
    for (pages, ending, writes) in [(2, "complete", 1), (12, "failed", 0)] {
        let list = Vec::from_iter((0..pages).map(|page| page.to_string())).join(",");
        let sandbox = project(&format!(
            r#"record Rows {{ rows: json }}
            record Done {{ ok: boolean }}
            read tool fetch(page: number) -> Rows from "fetch.v1"
            write tool post(line: text) -> Done from "post.v1"
            program p() -> boolean {{
              budget {{ max_agent_calls: 0, max_work: 100000000 }}
              let counts = each page in [{list}] max_items 12 {{
                let got = try {{ call fetch using {{ page }} }} catch {{ {{ rows: [] }} }}
                yield len(got.rows)
              }}
              let saved = call post using {{ line: "\(sum(counts))" }}
              return saved.ok
            }}"#
        ));
        register(&sandbox, "write", ". ./post.sh");
        let row = format!("[{}]", ["0"; 28].join(","));
        sandbox.write("rows.json", format!(r#"{{"rows": [{}]}}"#, vec![row; 1_000].join(",")));
        sandbox.write(
            "algal.toml",
            "[tools.\"fetch.v1\"]\ncommand = 'cat > /dev/null; cat rows.json'\neffect = 'read'\n",
        );
        let ended = sandbox.run(&format!("algal process start notice main.algal {HOST}"), 1 - writes);
        assert_eq!(
            (status(&ended.json()), posts(&sandbox).len()),
            (ending.into(), writes as usize),
            "{}",
            ended.stderr
        );
        sandbox.run("algal process verify notice", 0);
    }
}

#[test]
fn a_pass_says_which_process_has_failed() {
    let sandbox = project(&pure("(n: number) -> number", "1 / n"));
    for (name, n) in [("a", 0), ("b", 1)] {
        sandbox.run(&format!("algal process create {name} main.algal --arg n={n}"), 0);
    }
    let pass = sandbox.run("algal process schedule", 1);
    assert_holds(&pass.stderr, &["`a` failed at main.algal:3"]);
    assert_eq!(status(&at(&pass.json(), "processes.1")), "complete");
}

#[test]
fn an_unanswered_call_that_nothing_catches_is_not_final() {
    let hangs = "command = 'test -f calm || sleep 60; cat answer.json'\n";
    let read = r#"record Row { text: text }
        read tool fetch() -> Row from "fetch.v1"
        program p() -> text { budget { max_agent_calls: 0 } let row = call fetch using {} return row.text }"#;
    let ask = r#"program p() -> text { budget { max_agent_calls: 1 } return generate "Greet." using 1 }"#;
    let cases = [
        (read, "[tools.\"fetch.v1\"]\neffect = 'read'", r#"{"text": "Hello"}"#, true),
        (ask, "[executors.slow]", r#""Hello""#, false),
    ];
    for (source, table, answer, is_repeatable) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("main.algal", source);
        sandbox.write("algal.toml", format!("{table}\n{hangs}timeout_ms = 100"));
        sandbox.write("answer.json", answer);
        assert_holds(&sandbox.run("algal process start notice main.algal", 2).stderr, &["no known ending"]);
        sandbox.write("calm", "");
        sandbox.write("algal.toml", format!("{table}\n{hangs}"));
        let recover = format!(
            "algal process recover notice --expected-intent {}",
            text_at(&inspect(&sandbox), "digest")
        );
        sandbox.run(&recover, if is_repeatable { 0 } else { 2 });
        if !is_repeatable {
            sandbox.run("algal process settle notice --not-done", 0);
        }
        assert_eq!(status(&inspect(&sandbox)), "complete");
        assert_holds(&sandbox.run("algal process export notice", 0).stdout, &["Hello"]);
    }
}

#[test]
fn a_broken_connection_waits_unless_it_is_caught() {
    waits_unless_caught(|| Response::raw(""));
}

#[test]
fn a_maintenance_page_waits_unless_it_is_caught() {
    waits_unless_caught(|| Response::status(200, "<html>Back soon</html>"));
}

fn waits_unless_caught(outage: fn() -> Response) {
    let is_down = Arc::new(AtomicU16::new(1));
    let down = is_down.clone();
    let mock = Mock::new(
        move |_| {
            if down.load(Ordering::SeqCst) == 1 { outage() } else { Response::answer("Hello") }
        },
    );
    assert_eq!(text_at(&approved(&Sandbox::new(), &endpoint(&mock)), "outputs.result"), "caught");
    for jobs in [1, 4] {
        is_down.store(1, Ordering::SeqCst);
        let sandbox = project(
            r#"program p() -> [text] { budget { max_agent_calls: 3 }
            return each item in [1, 2, 3] max_items 3 { generate "Greet." using item } }"#,
        );
        let start = format!("algal process start notice main.algal --jobs {jobs} {}", endpoint(&mock));
        assert_eq!(status(&sandbox.run(&start, 0).json()), "suspended");
        assert_eq!(at(&sandbox.run("algal process schedule", 0).json(), "ticks"), 0.into());
        is_down.store(0, Ordering::SeqCst);
        assert_eq!(status(&at(&sandbox.run("algal process schedule", 0).json(), "processes.0")), "complete");
        sandbox.run("algal process verify notice", 0);
    }
}

#[test]
fn a_timeout_or_a_redirect_is_no_broken_connection() {
    const GREET: &str =
        r#"program p() -> text { budget { max_agent_calls: 1 } return generate "Greet." using 1 }"#;
    let start = |mock| format!("algal process start notice main.algal {}", endpoint(mock));
    let (slow, moved) = (Mock::new(|_| Response::raw("").then_stall()), server(307).0);
    assert_eq!(
        status(&project(GREET).run(&(start(&slow) + " --executor-timeout-ms 500"), 1).json()),
        "failed"
    );

    let sandbox = project(GREET);
    sandbox.run(&start(&moved), 0);
    let events = || sandbox.run("algal process tail notice --no-follow", 0).stdout;
    let before = events();
    sandbox.run("algal process tick notice", 0);
    assert_eq!(events(), before);
}
