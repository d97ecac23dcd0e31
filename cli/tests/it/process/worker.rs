//! `algal worker`, timers and `process tail`.

use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::reference::{deliver, listener};
use super::*;
use crate::sandbox::at;
use crate::waiting::until;

const NAP: &str = r#"import sleep from "std/time/sleep.algal"
import now from "std/time/now.algal"

program nap(length: text) -> number {
  budget { max_agent_calls: 0 }
  let before = call now using {}
  let after = call sleep using { duration: length }
  return after.unix_ms - before.unix_ms
}"#;

/// It ends with the test, however that ends.
struct Worker(Child);

impl Worker {
    fn start(sandbox: &Sandbox) -> Worker {
        Worker(sandbox.command("algal worker").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn statuses(sandbox: &Sandbox) -> Vec<(String, String)> {
    let listed = at(&sandbox.run("algal process list", 0).json(), "processes");
    listed.as_list().unwrap().iter().map(|head| (text_at(head, "process.name"), status(head))).collect()
}

fn events(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let lines = sandbox.run(&format!("algal process tail {flags}"), 0).stdout;
    lines.lines().map(|line| text_at(&json::parse(line).unwrap(), "event")).collect()
}

#[test]
fn a_timer_keeps_its_end_and_the_clock_is_recorded() {
    let sandbox = project(NAP);
    let asleep = sandbox.run("algal process start notice main.algal --arg length=30d", 0).json();
    assert_eq!(sandbox.run("algal process tick notice", 0).json(), asleep);
    assert_eq!(at(&sandbox.run("algal process schedule", 0).json(), "ticks"), 0.into());
    assert_holds(
        &sandbox.run("algal process inspect notice --format text", 0).stdout,
        &["sleeping until 2", "algal worker"],
    );

    sandbox.run("algal process start short main.algal --arg length=300ms", 0);
    until(|| {
        sandbox.run("algal process schedule", 0).stdout.contains("complete")
            || statuses(&sandbox)[1].1 == "complete"
    });
    let slept = |text: String| text.lines().last().unwrap().parse::<u64>().unwrap();
    assert!(slept(sandbox.run("algal process inspect short --format text", 0).stdout) >= 300);
    sandbox.run("algal process export short", 0);
    assert!(slept(sandbox.run("algal run main.algal --arg length=50ms --format text", 0).stdout) >= 50);
    assert_holds(
        &sandbox.run("algal process start odd main.algal --arg length=soon --format text", 1).stdout,
        &["no length of time"],
    );
}

#[test]
fn it_serves_new_processes_mail_timers_retries_and_safe_recoveries() {
    let sandbox = project(&NOTICE.replace("write tool", "read tool"));
    tool_then(&sandbox, KILL);
    killed(&sandbox, START);
    tool_then(&sandbox, "[ -f tried ] || { touch tried; exit 75; }");
    let mailbox = listener(&sandbox, "listener", "desk", "");
    sandbox.write("nap.algal", NAP);
    sandbox.run("algal process create napper nap.algal --arg length=200ms", 0);

    let _worker = Worker::start(&sandbox);
    assert_eq!(events(&sandbox, "napper"), ["created", "waiting", "complete"]);
    deliver(&sandbox, &mailbox);
    assert_eq!(events(&sandbox, "listener").last().unwrap(), "complete");
    until(|| sandbox.run("algal process pending", 0).stdout.contains("notice"));
    assert_eq!(
        events(&sandbox, "notice --no-follow"),
        ["created", "called", "recovered", "waiting", "called", "waiting"]
    );
    assert_eq!((events(&sandbox, "--no-follow -n 2").len(), logged(&sandbox, "asks").len()), (2, 1));
}

#[test]
fn sigterm_lets_the_call_finish_and_starts_no_other() {
    let sandbox = project(NOTICE);
    sandbox.write(
        "executors.json",
        r#"{"model": "cat >> asks; until [ -f go ]; do sleep 0.02; done; echo '\"Closed.\"'"}"#,
    );
    sandbox.run(&START.replace("start", "create"), 0);
    let log = fs::File::create(sandbox.path("log")).unwrap();
    let mut worker =
        Worker(sandbox.command("algal worker").stdout(Stdio::null()).stderr(log).spawn().unwrap());
    until(|| sandbox.path("asks").exists());
    kill_process(Pid::from_child(&worker.0), Signal::TERM).unwrap();
    until(|| sandbox.read("log").contains("stopping"));
    sandbox.write("go", "");
    assert!(worker.0.wait().unwrap().success());
    assert_eq!((status(&inspect(&sandbox)), posts(&sandbox).len()), ("suspended".into(), 0));
    sandbox.run("algal process schedule", 0);
    assert_eq!((posts(&sandbox), logged(&sandbox, "asks").len()), (vec!["Closed.".into()], 1));
}

#[test]
fn one_that_cannot_be_dispatched_keeps_no_message_from_the_next() {
    let sandbox = Sandbox::new();
    let [mailbox, _] = ["a", "b"].map(|name| listener(&sandbox, name, "desk", ""));
    sandbox.run("algal process schedule", 0);
    sandbox.alter("DELETE FROM objects WHERE digest = (SELECT head FROM processes WHERE name = 'a')");
    deliver(&sandbox, &mailbox);
    let _worker = Worker::start(&sandbox);
    assert_eq!(events(&sandbox, "b").last().unwrap(), "complete");
}

const TICKET: &str = r#"record Done { ok: boolean }
record Sent { id: text }
record Letter { id: text, message: json }
write tool post(line: text) -> Done from "post.v1"
read tool look(line: text) -> Done from "look.v1"
write tool send(mailbox: cap "mailbox-send", message: json) -> Sent from "mailbox.send.v1"
write tool receive(mailbox: cap "mailbox-receive") -> Letter from "mailbox.receive.v1"

program ticket(name: text, outbox: cap "mailbox-send", inbox: cap "mailbox-receive") -> json {
  budget { max_agent_calls: 0 }
  let _opened = call post using { line: "open \(name)" }
  let _sent = call send using { mailbox: outbox, message: name }
  let _seen = call look using { line: name }
  let letter = call receive using { mailbox: inbox }
  let _closed = call post using { line: "close \(name)" }
  return letter.message
}"#;

#[test]
fn two_workers_under_random_kills_repeat_no_write_and_strand_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", TICKET);
    // One `echo`, so that neither a kill nor another call leaves half a line.
    sandbox.write("post.sh", "call=$(cat); [ -z \"$call\" ] || echo \"$call\" >> posts; . ./done.sh");
    sandbox.write("look.sh", "[ -e held ] || { touch held; sleep 600; }; . ./done.sh");
    sandbox.write("done.sh", "sleep 0.03; echo '{\"ok\": true}'");
    let table =
        |name, effect| format!("[tools.\"{name}.v1\"]\ncommand = '. ./{name}.sh'\neffect = '{effect}'\n");
    sandbox.write("algal.toml", table("post", "write") + &table("look", "read"));
    let mailbox = sandbox.run("algal mailbox create desk", 0).json();
    let handles =
        format!("--arg outbox={} --arg inbox={}", text_at(&mailbox, "send"), text_at(&mailbox, "receive"));
    let names = Vec::from_iter((10..40).map(|number| format!("t{number}")));
    for name in &names {
        sandbox.run(&format!("algal process create {name} main.algal --arg name={name} {handles}"), 0);
    }

    // The random kills may all come between dispatches, or after the last, so the first is aimed at a read.
    let first = Worker::start(&sandbox);
    until(|| sandbox.path("held").exists());
    drop(first);

    let (mut random, mut workers) = (fastrand::Rng::with_seed(17), [(); 2].map(|()| Worker::start(&sandbox)));
    for kill in 0..24 {
        let seen = events(&sandbox, "--no-follow -n 1000").len();
        let began = Instant::now();
        until(|| {
            began.elapsed() > Duration::from_millis(300)
                || events(&sandbox, "--no-follow -n 1000").len() > seen
        });
        thread::sleep(Duration::from_millis(random.u64(0..60)));
        workers[random.usize(0..2)] = Worker::start(&sandbox);
        if kill % 8 == 0 {
            for line in ["check", "gc", &format!("backup copy{kill}"), &format!("check --dir copy{kill}")] {
                sandbox.run(&format!("algal store {line}"), 0);
            }
        }
    }
    // As a person would: look whether the write was made, and say so.
    until(|| {
        let unfinished =
            Vec::from_iter(statuses(&sandbox).into_iter().filter(|(_, status)| status != "complete"));
        for (name, _) in &unfinished {
            let told = sandbox.run(&format!("algal process inspect {name}"), 0).stderr;
            let Some(key) = told.split("--key ").nth(1).and_then(|rest| rest.split(' ').next()) else {
                continue;
            };
            assert_holds(&told, &["tool:post.v1"]);
            let was_made =
                logged(&sandbox, "posts").iter().any(|call| text_at(call, "idempotencyKey") == key);
            let outcome = if was_made { r#"--done {"ok":true}"# } else { "--not-done" };
            sandbox.command(&format!("algal process settle {name} --key {key} {outcome}")).output().unwrap();
        }
        unfinished.is_empty()
    });
    let all = events(&sandbox, "--no-follow -n 10000");
    assert!(all.iter().any(|event| event == "recovered"), "no kill met a dispatch");
    assert_eq!(posts(&sandbox).len(), 2 * names.len());
    let result = |name: &String| {
        sandbox.run(&format!("algal process verify {name}"), 0);
        sandbox
            .run(&format!("algal process inspect {name} --format text"), 0)
            .stdout
            .lines()
            .last()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(names.iter().map(result))),
        names,
        "each message came once"
    );
}

#[test]
fn a_worker_stops_when_its_store_is_replaced() {
    let sandbox = project(NAP);
    sandbox.run("algal process create short main.algal --arg length=1ms", 0);
    let mut worker = Worker::start(&sandbox);
    until(|| statuses(&sandbox)[0].1 == "complete");
    sandbox.run("algal store backup copy", 0);
    fs::rename(sandbox.path(".algal"), sandbox.path("old")).unwrap();
    fs::rename(sandbox.path("copy"), sandbox.path(".algal")).unwrap();
    until(|| worker.0.try_wait().unwrap().is_some());
    assert_eq!(worker.0.wait().unwrap().code(), Some(2));
}
