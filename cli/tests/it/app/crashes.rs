//! Each command of both applications is killed before and after every durable write, and then given again.
//!
//! That is hundreds of kills and many minutes, so only a sample is tried unless `ALGAL_TEST_EVERY_KILL` is set, as it
//! is in `.ci/run`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use algal_contract::Map;

use super::inventory::{IMPROVE, orders, use_up_washers};
use super::workspace::{move_the_runner, workspace, write_a_better_probe};
use super::*;

const THREADS: usize = 2;
const MOST_STEPS: u32 = 512;
/// Odd, so that a sample has kills before a write and after one.
const SAMPLE_STRIDE: usize = 11;

/// The scripts that are never started again on a guess: the writes, and the model of a process.
const NEVER_REPEATED: [&str; 3] = ["execute", "append_order", "buyer"];

/// The members that depend on the time of a change or on who settled a call, and the digests that cover those.
const INCIDENTAL: [&str; 14] = [
    "at", "digest", "head", "memory", "parent", "previous", "process", "proof", "receipt", "record",
    "replaces", "reports", "run", "search",
];

/// What one command leaves behind, in a form that is the same whenever it is run.
#[derive(Debug, PartialEq)]
struct Ending {
    account: Value,
    /// Sorted, since other work goes on while a call waits to be settled.
    history: Vec<String>,
    orders: Vec<String>,
}

/// What a kill cost.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    /// The call had been made, and was made again.
    Repeated(String),
    SettledAsDone(String),
    SettledAsNotDone(String),
}

impl Ending {
    fn of(app: &App) -> Ending {
        let mut history = Vec::new();
        for change in list_at(&app.ask("history"), "changes") {
            history.push(text_at(&change, "event.kind"));
            history.extend(list_at(&change, "consequences").iter().map(|it| substance(it).canonical()));
        }
        let mut orders = orders(app);
        history.sort();
        orders.sort();
        Ending { account: substance(&app.ask("status")), history, orders }
    }
}

fn substance(value: &Value) -> Value {
    if let Some(list) = value.as_list() {
        return list.iter().map(substance).collect();
    }
    let Some(members) = value.as_map() else { return value.clone() };
    let kept = members.iter().filter(|(name, _)| !INCIDENTAL.contains(&name.as_str()));
    kept.map(|(name, member)| (name.clone(), substance(member))).collect::<Map>().into()
}

impl Call {
    /// Without the key, which comes from the name of a process.
    fn purpose(&self) -> String {
        format!("{} {}", self.name, self.request.get("inputs").unwrap_or(&self.request))
    }
}

/// The calls since `before` whose answers are kept. A scope is read anew at every change, and so is the world by an
/// evaluation that is begun again.
fn kept_calls(app: &App, before: &App, line: &str) -> Vec<Call> {
    let is_live =
        |call: &Call| call.name == "status" || line.starts_with("propose") && call.name == "list_files";
    app.calls().into_iter().skip(before.calls().len()).filter(|call| !is_live(call)).collect()
}

fn purposes(calls: &[Call]) -> Vec<String> {
    let mut purposes = Vec::from_iter(calls.iter().map(Call::purpose));
    purposes.sort();
    purposes
}

/// `false` if the command has fewer steps, and so got through.
fn kill(app: &App, line: &str, step: u32) -> bool {
    let output = app.command(line).env("ALGAL_CRASH_AT", step.to_string()).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 137)), "{output:?}");
    !output.status.success()
}

fn is_exhaustive() -> bool {
    env::var_os("ALGAL_TEST_EVERY_KILL").is_some()
}

/// Looks in the log whether the process's open call was made, as a person would, and says so.
fn settle(app: &App, process: &str, calls: &[Call]) -> Cost {
    let journal = app.0.run(&format!("algal process journal {process}"), 0).json();
    let key = at(&list_at(&journal, "effects").pop().unwrap(), "record.idempotencyKey");
    // A model is sent no key, and no command here asks the buyer twice.
    let is_it = |call: &&Call| match call.request.get("idempotencyKey") {
        Some(own) => *own == key,
        None => process.starts_with("planner"),
    };
    let (made, before) = (calls.iter().find(is_it), app.calls().len());
    let mut command = app.0.command(&format!("algal process settle {process}"));
    match made {
        Some(call) => {
            Ran::of(command.arg("--done").arg(call.answer.canonical()), 0);
            Cost::SettledAsDone(call.purpose())
        }
        None => {
            Ran::of(command.arg("--not-done"), 0);
            Cost::SettledAsNotDone(app.calls()[before].purpose())
        }
    }
}

/// Takes a killed command to its end, and checks that against the command that was left alone.
fn go_on(app: &App, before: &App, line: &str, (ending, calls): (&Ending, &[Call])) -> Option<Cost> {
    let last_call = kept_calls(app, before, line).pop();
    app.ask(line);
    let mut found = Ending::of(app);
    let mut cost = None;
    if column(&found.account, "work", "progress").contains(&"uncertain".into()) {
        let [process] = &column(&app.ask("status"), "work", "process")[..] else { panic!("{found:?}") };
        cost = Some(settle(app, process, &kept_calls(app, before, line)));
        app.ask(line);
        found = Ending::of(app);
    }
    assert_eq!(&found, ending);
    app.ask("verify");

    let mut made = kept_calls(app, before, line);
    if made.len() > calls.len() {
        // It can only be the call that was last before the kill, sent again under the same key.
        let repeated = made.iter().rposition(|call| Some(call) == last_call.as_ref()).unwrap();
        assert_eq!(made[repeated - 1], made[repeated]);
        assert_eq!(cost.replace(Cost::Repeated(made.remove(repeated).purpose())), None);
    }
    assert_eq!(purposes(&made), purposes(calls));
    cost
}

/// Gives the command to the application, and kills it at each step in a copy of the folder as it was before.
fn survives(app: &App, line: &str) {
    // Under a key, a command that was killed after its commit can be given again.
    let (before, line) =
        (&app.copy(), &format!("{line} --key {}-{}", line.replace(' ', ""), app.calls().len()));
    app.ask(line);
    let (ending, calls) = (Ending::of(app), kept_calls(app, before, line));

    let stride = if is_exhaustive() { 1 } else { SAMPLE_STRIDE };
    let (steps, next) = (Vec::from_iter((1..=MOST_STEPS).step_by(stride)), AtomicUsize::new(0));
    let work = || {
        let mut kills = Vec::new();
        while let Some(&step) = steps.get(next.fetch_add(1, Ordering::Relaxed)) {
            let copy = before.copy();
            if !kill(&copy, line, step) {
                break;
            }
            println!("killed `{line}` at {step}");
            assert!(step < MOST_STEPS);
            kills.push(go_on(&copy, before, line, (&ending, &calls)));
        }
        kills
    };
    let kills: Vec<_> = thread::scope(|scope| {
        let workers = [(); THREADS].map(|()| scope.spawn(work));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(!kills.is_empty(), "no kill: `algal` was built without the feature `fault-injection`");

    // Just one kill falls between a call and the record of its answer, and one between a write's journal and its start.
    let due = |call: &Call| match NEVER_REPEATED.contains(&call.name.as_str()) {
        true => vec![Cost::SettledAsDone(call.purpose()), Cost::SettledAsNotDone(call.purpose())],
        false => vec![Cost::Repeated(call.purpose())],
    };
    let mut paid = Vec::from_iter(kills.into_iter().flatten());
    let mut expected = Vec::from_iter(calls.iter().flat_map(due));
    paid.sort();
    expected.sort();
    assert!(
        paid == expected || !is_exhaustive() && paid.iter().all(|cost| expected.contains(cost)),
        "{line}: {paid:?}"
    );
}

#[test]
fn the_workspace_loses_and_repeats_nothing() {
    let app = workspace();
    survives(&app, "start");
    survives(&app, "run");
    move_the_runner(&app);
    survives(&app, "run");
    write_a_better_probe(&app);
    survives(&app, "propose");
    survives(&app, "activate");
    survives(&app, "run");
    assert_eq!(app.inputs("execute", "path"), ["bin/test", "bin/run-tests"]);
}

#[test]
fn the_inventory_loses_and_repeats_nothing() {
    let app = App::of("inventory");
    survives(&app, "start");
    survives(&app, "run");
    use_up_washers(&app);
    survives(&app, "run");
    survives(&app, IMPROVE);
    survives(&app, "activate");
    assert_eq!(orders(&app), ["bolts,200", "nuts,500", "washers,250"]);
}
