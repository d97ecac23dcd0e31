//! `examples/inventory`, with its stand-ins for models.

use std::process::Stdio;

use algal_contract::value;

use super::*;

pub(super) const IMPROVE: &str = "propose --improve investigator --max-calls 2";

pub(super) fn use_up_washers(app: &App) {
    app.edit("stock/warehouse.csv", "washers,300", "washers,30");
}

fn after_a_run() -> App {
    let app = App::of("inventory");
    app.ask("start");
    app.ask("run");
    app
}

/// The lines of the orders file, without their keys.
pub(super) fn orders(app: &App) -> Vec<String> {
    let file = fs::read_to_string(app.0.path("orders.csv")).unwrap_or_default();
    file.lines().skip(1).map(|line| line.rsplit_once(',').unwrap().0.into()).collect()
}

fn times_called(app: &App, name: &str) -> usize {
    app.calls().iter().filter(|call| call.name == name).count()
}

/// The answer of the one writer, of three on the same head, that is not refused.
fn race(app: &App, verb: &str) -> Value {
    let head = text_at(&app.ask("status"), "head");
    let writers = [(); 3].map(|()| {
        let mut writer = app.command(&format!("{verb} --expect-head {head}"));
        writer.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    let ended = writers.map(|writer| writer.wait_with_output().unwrap());
    let (won, lost): (Vec<_>, Vec<_>) = ended.into_iter().partition(|output| output.status.success());
    assert_eq!(won.len(), 1, "{won:?} {lost:?}");
    for output in lost {
        let error = json::parse(output.stderr).unwrap();
        assert_eq!((output.status.code(), at(&error, "error")), (Some(2), "DIGEST_MISMATCH".into()));
    }
    let answer = json::parse(&won[0].stdout).unwrap();
    assert_eq!(text_at(&answer, "changes.0.previous"), head);
    assert_eq!(at(&answer, "head"), at(&app.ask("status"), "head"));
    answer
}

#[test]
fn its_goal_goes_unknown_supported_stale_supported() {
    let app = App::of("inventory");
    let goal_after = |line| {
        app.ask(line);
        text_at(&app.ask("status"), "goals.0.status")
    };
    assert_eq!(goal_after("start"), "unknown");
    assert_eq!(goal_after("run"), "supported");
    assert_eq!(orders(&app), ["bolts,200", "nuts,500"]);
    use_up_washers(&app);
    assert_eq!(goal_after("step"), "stale");
    assert_eq!(goal_after("run"), "supported");
    assert_eq!(orders(&app), ["bolts,200", "nuts,500", "washers,250"]);
    assert_eq!(times_called(&app, "buyer"), 2);
    app.verify_alone();
}

#[test]
fn each_policy_has_its_own_budget_and_its_own_model() {
    let app = after_a_run();
    let account = app.ask("status");
    for (policy, calls) in [("investigator", 0), ("planner", 2), ("proposer", 1)] {
        let own = at(&account, &format!("capabilities.{policy}"));
        assert_eq!((at(&own, "agentCalls"), at(&own, "tools")), (calls.into(), value!([])), "{policy}");
    }
    let processes = column(&app.0.run("algal process list", 0).json(), "processes", "process.name");
    let ran = Vec::from_iter(processes.iter().map(|name| name.split('-').next().unwrap()));
    assert_eq!(ran, ["order", "order", "planner", "shop", "warehouse"]);
    assert_eq!([times_called(&app, "buyer"), times_called(&app, "engineer")], [1, 0]);
}

#[test]
fn a_withdrawal_takes_only_what_has_no_other_support() {
    let app = after_a_run();
    let before = app.ask("why order");
    assert_eq!(column(&before, "rows", "row.item"), ["bolts", "nuts", "rivets"]);
    assert_eq!(at(&before, "against"), value!([{ "item": "rivets" }]));
    let opposed = list_at(&before, "rows").iter().map(|row| at(row, "isOpposed")).collect::<Value>();
    assert_eq!(opposed, value!([false, false, true]));

    app.ask("observe --withdraw shop --reason miscounted");
    let after = app.ask("why order");
    assert_eq!(column(&after, "rows", "row.item"), ["bolts", "rivets"]);
    assert_ne!(at(&after, "rows.0.proof"), at(&before, "rows.0.proof"));
    assert_eq!(app.ask(&format!("why order --at {}", text_at(&before, "head"))), before);

    // That nuts were out of sight for a while is no reason to order them again.
    app.ask("observe shop");
    app.ask("run");
    assert_eq!(column(&app.ask("why order"), "rows", "row.item"), ["bolts", "nuts", "rivets"]);
    assert_eq!(orders(&app), ["bolts,200", "nuts,500"]);
}

#[test]
fn an_item_is_ordered_again_only_after_it_has_been_restocked() {
    let app = after_a_run();
    for (old, new, count) in
        [("nuts,3,", "nuts,1,", 2), ("nuts,1,", "nuts,50,", 2), ("nuts,50,", "nuts,4,", 3)]
    {
        app.edit("stock/shop.csv", old, new);
        app.ask("run");
        assert_eq!(orders(&app).len(), count, "{new}");
    }
}

#[test]
fn of_three_writers_that_step_one_wins() {
    let app = App::of("inventory");
    app.ask("start");
    for sequence in 1..=5 {
        assert_eq!(at(&race(&app, "step"), "changes.0.sequence"), sequence.into());
    }
    assert_eq!(app.inputs("append_order", "item"), ["bolts", "nuts"]);
    assert_eq!(times_called(&app, "buyer"), 1);
    app.verify_alone();
}

#[test]
fn of_three_writers_that_observe_one_wins() {
    let app = after_a_run();
    let before = app.calls().len();
    assert_eq!(column(&race(&app, "observe shop"), "changes", "event.kind"), ["request", "publish"]);
    assert_eq!(app.calls().len(), before + 1);
    app.verify_alone();
}

#[test]
fn the_proposers_rewrite_is_evaluated_and_activated() {
    let app = after_a_run();
    let evaluation = at(&app.ask(&format!("{IMPROVE} --write")), "changes.0.evaluation");
    assert_eq!(at(&evaluation, "incumbentScore"), value!(0.5));
    assert_eq!(at(&evaluation, "verdicts.0.validation"), 1.into());
    assert_eq!([times_called(&app, "buyer"), times_called(&app, "engineer")], [1, 1]);
    let rewrite = app.calls().pop().unwrap().answer;
    assert_eq!(rewrite.as_str().unwrap(), app.0.read("policies/investigator.algal"));

    assert_eq!(at(&app.ask("activate"), "changes.0.revision"), at(&evaluation, "verdicts.0.revision"));
    assert_eq!(at(&app.ask("run"), "changes"), value!([]));
    app.verify_alone();
}

#[test]
fn stock_files_give_the_same_orders_however_they_were_saved() {
    let savers: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}\n{text}\n").replace('\n', "\r\n,,\r\n\r\n").into(),
        |text| text.replace(',', " ; ").replace("item", "Item").trim_end().into(),
        |text| {
            format!("\u{feff}{text}").replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect()
        },
    ];
    for save in savers {
        let app = App::of("inventory");
        for file in ["stock/shop.csv", "stock/warehouse.csv"] {
            app.0.write(file, save(&app.0.read(file)));
        }
        app.ask("start");
        app.ask("run");
        assert_eq!(orders(&app), ["bolts,200", "nuts,500"], "{}", app.ask("status"));
    }
}

#[test]
fn a_stock_file_that_cannot_be_read_says_why_and_nothing_is_ordered() {
    let started = App::of("inventory");
    started.ask("start");
    for (old, new, why) in [
        ("nuts,400", "nuts,many", "line 3: on_hand is many, and not a count"),
        ("nuts,400", "nuts,1,400", "line 3 has 6 cells, and the header has 5"),
        ("nuts,400", "bolts,400", "an item has two lines"),
        ("discontinued", "status", "line 2 has no discontinued"),
    ] {
        let app = started.copy();
        app.edit("stock/warehouse.csv", old, new);
        app.ask("run");
        let account = app.ask("status");
        assert_eq!(statuses(&account), ["failed", "failed"]);
        assert!(text_at(&account, "goals.0.reason").contains(why), "{account}");
        assert!(orders(&app).is_empty());
    }
}

#[test]
fn the_write_tool_acts_once_for_each_key() {
    let app = after_a_run();
    let first = app.calls().into_iter().find(|call| call.name == "append_order").unwrap();
    app.0.write("again.json", first.request.canonical());
    let mut tool = app.0.spawner(&PYTHON);
    tool.arg("tools/append_order.py").stdin(fs::File::open(app.0.path("again.json")).unwrap());
    assert_eq!(json::parse(Ran::of(&mut tool, 0).stdout).unwrap(), first.answer);
    assert_eq!(orders(&app), ["bolts,200", "nuts,500"]);
}
