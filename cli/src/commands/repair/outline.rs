//! A repair, for people.

use algal::Result;
use algal_repair::{Check, Packet, Repair};

use crate::commands::workflow::{command, obstacle, status};
use crate::report::outline::{Block, Mood, Outline};
use crate::terminal::{count, shell_line};

/// A page is for reading, and `patch` has the rest.
const SHOWN_PATCH_BYTES: usize = 256 << 10;

/// For a terminal.
pub(super) fn in_brief(repair: &Repair) -> Result<Outline> {
    outline(repair, false)
}

/// With the task, the agent's last words and the patch itself.
pub(super) fn in_full(repair: &Repair) -> Result<Outline> {
    outline(repair, true)
}

fn outline(repair: &Repair, is_full: bool) -> Result<Outline> {
    let name = repair.process.name().to_owned();
    let task = ("Task", Vec::from_iter(is_full.then(|| Block::Quote(repair.request().task.clone()))));
    let Some(packet) = repair.packet()? else {
        let status = status(&repair.process).into();
        return Ok(Outline { name, status, mood: Mood::Waiting, sections: vec![("", stop(repair)?), task] });
    };
    let diff = if is_full { repair.patch()? } else { None }.map(|patch| match patch.len() {
        ..=SHOWN_PATCH_BYTES => Block::Diff(String::from_utf8_lossy(&patch).into()),
        _ => Block::Line("It is too long to show here.".into()),
    });
    let sections = vec![
        ("", verdict(repair, &packet).into_iter().chain(work(repair)).collect()),
        task,
        ("Checks", checks(&packet)),
        ("Agent", Vec::from_iter(agent(&packet).filter(|_| is_full || !packet.is_for_review()))),
        ("Patch", patch(repair, &packet).into_iter().chain(diff).collect()),
    ];
    let mood = if packet.is_for_review() { Mood::Good } else { Mood::Bad };
    Ok(Outline { name, status: packet.action, mood, sections })
}

fn work(repair: &Repair) -> Option<Block> {
    repair.checkout().map(|folder| Block::Line(format!("The agent's work is in {}", folder.display())))
}

fn verdict(repair: &Repair, packet: &Packet) -> Vec<Block> {
    let (commit, launches) = (&repair.commit()[..12], count(packet.launches, "round"));
    let passes = format!("The patch passes its checks at {commit}, after {launches}. Nothing was committed.");
    let reasons = packet.reasons.iter().map(|reason| Block::Item(reason.message.clone()));
    let already = "The checks passed before the agent ran, so they cannot show that the task was done.";
    let blocks = packet.is_for_review().then_some(Block::Line(passes)).into_iter().chain(reasons);
    blocks.chain(packet.already_passing.then(|| Block::Line(already.into()))).collect()
}

fn checks(packet: &Packet) -> Vec<Block> {
    let outcome = |check: Option<&Check>| match check {
        None => "not run".into(),
        Some(check) => {
            let ending = match check.exit_code {
                _ if check.passed => "passed".into(),
                Some(code) => format!("exit {code}"),
                None => check.ending.replace('-', " "),
            };
            if check.before == check.after { ending } else { ending + ", changed files" }
        }
    };
    let row = |(at, first): (usize, &Check)| {
        [outcome(Some(first)), outcome(packet.checks.get(at)), shell_line(&first.command)]
    };
    let table = Block::table(["before", "after", "check"], packet.baseline.iter().enumerate().map(row));
    let failing = packet.checks.iter().filter(|check| !check.passed && !check.output.is_empty());
    let outputs = failing.flat_map(|check| {
        [
            Block::Line(format!("`{}` printed:", shell_line(&check.command))),
            Block::Quote(check.output.clone()),
        ]
    });
    table.into_iter().chain(outputs).collect()
}

fn agent(packet: &Packet) -> Option<Block> {
    packet
        .agent
        .as_ref()
        .filter(|agent| !agent.output.is_empty())
        .map(|agent| Block::Quote(agent.output.clone()))
}

fn patch(repair: &Repair, packet: &Packet) -> Vec<Block> {
    let Some(patch) = packet.patch.as_ref().filter(|patch| patch.file_count > 0) else { return Vec::new() };
    let more = if patch.file_count > patch.files.len() { ", …" } else { "" };
    let files = Block::Line(format!("{}: {}{more}", count(patch.file_count, "file"), patch.files.join(", ")));
    let kept = patch.digest.into_iter().flat_map(|digest| {
        let print = command(&repair.process, &["repair", "patch", repair.process.name()]);
        [
            Block::Line(format!("{}, `{digest}`. To print it for `git apply`:", count(patch.bytes, "byte"))),
            print,
        ]
    });
    [files].into_iter().chain(kept).collect()
}

/// Where it has stopped with no verdict, and the ways on.
fn stop(repair: &Repair) -> Result<Vec<Block>> {
    let (process, name) = (&repair.process, repair.process.name());
    let way = |purpose: &str, words: &[&str]| [Block::Line(format!("{purpose}:")), command(process, words)];
    let mut blocks = Vec::from_iter(obstacle(process).map(Block::Line));
    let Some(call) = repair.open_launch()? else {
        blocks.extend(work(repair));
        let can_go_on = !process.has_ended() && !process.is_running();
        blocks.extend(can_go_on.then(|| way("To go on", &["repair", "resume", name])).into_iter().flatten());
        return Ok(blocks);
    };
    let key = call.idempotency_key.to_string();
    blocks.push(Block::Line(
        "The agent was launched, and how it ended is not known. It is not launched again unless you say so."
            .into(),
    ));
    let cause = process.standing().reason.as_ref().and_then(|reason| reason.split_once(&format!("{key}: ")));
    blocks.extend(cause.map(|(_, cause)| Block::Quote(cause.into())));
    blocks.push(work(repair).unwrap_or(Block::Line("Its checkout is gone.".into())));
    blocks.extend(
        repair.lookup_trouble.iter().map(|why| Block::Line(format!("The lookup did not settle it: {why}"))),
    );
    if repair.request().lookup.is_some() {
        blocks.extend(way("To look it up again", &["repair", "resume", name]));
    }
    let settle =
        |purpose, how: &[&str]| way(purpose, &[&["process", "settle", name, "--key", &key], how].concat());
    blocks.extend(settle("If it finished, to check what it left", &["--done", r#"{"ending":"finished"}"#]));
    blocks.extend(settle("To launch it again there", &["--not-done"]));
    blocks.extend(settle("To reject it", &["--failed"]));
    Ok(blocks)
}
