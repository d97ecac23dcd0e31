//! A shepherd, for people.

use algal::Result;
use algal_shepherd::{Check, Packet, Revision, Shepherd};

use crate::commands::workflow::{command, obstacle, status};
use crate::report::outline::{Block, Mood, Outline};
use crate::terminal::{count, mask_line};

pub(super) fn of(shepherd: &Shepherd) -> Result<Outline> {
    let (process, request) = (&shepherd.process, &shepherd.request);
    let packet =
        shepherd.packet()?.unwrap_or_else(|| Packet { action: status(process).into(), ..Packet::default() });
    let title = packet.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    let polls = format!(
        "{} of {} polls; {} passed.",
        packet.polls,
        request.max_polls,
        count(packet.passing, "check")
    );
    let top = [format!("{}#{}{title}", request.repo.full_name(), request.pr)]
        .into_iter()
        .chain(packet.url.clone())
        .chain(packet.revision.as_ref().map(commits))
        .chain([polls])
        .chain(obstacle(process));
    let reasons = packet.reasons.iter().map(|reason| Block::Item(reason.message.clone()));
    let sections = vec![
        ("", top.map(Block::Line).collect()),
        ("Why it is not ready", reasons.collect()),
        ("Failing checks", table(&packet.failing)),
        ("Failing, and not required", table(&packet.optional_failing)),
        ("Next", next(shepherd, &packet.action)),
    ];
    let mood = match packet.action.as_str() {
        "review" => Mood::Good,
        "wait" | "refresh" | "running" => Mood::Waiting,
        _ => Mood::Bad,
    };
    Ok(Outline { name: process.name().into(), status: packet.action, mood, sections })
}

/// One line on the latest poll.
pub(super) fn progress(shepherd: &Shepherd) -> Result<String> {
    let packet = shepherd.packet()?.unwrap_or_default();
    let reason = obstacle(&shepherd.process).or(packet.reasons.into_iter().next().map(|it| it.message));
    Ok(mask_line(&format!(
        "poll {} of {}: {}",
        packet.polls,
        shepherd.request.max_polls,
        reason.unwrap_or_default()
    )))
}

fn commits(Revision { head, base, merge }: &Revision) -> String {
    let merge = merge.as_ref().map(|merge| format!(", test merge {merge:.12}")).unwrap_or_default();
    format!("At head {head:.12}, base {base:.12}{merge}.")
}

fn table(checks: &[Check]) -> Vec<Block> {
    let row = |check: &Check| {
        [check.name.clone(), check.on.clone(), check.state.clone(), check.url.clone().unwrap_or_default()]
    };
    Vec::from_iter(Block::table(["check", "on", "state", "log"], checks.iter().map(row)))
}

fn next(shepherd: &Shepherd, action: &str) -> Vec<Block> {
    let (process, name) = (&shepherd.process, shepherd.process.name());
    let line = |text: &str| Block::Line(text.into());
    match (shepherd.next_poll(), action) {
        (Some(due), _) => vec![
            line(&format!("The next poll is due at {due}. A worker makes it, and so does:")),
            command(process, &["shepherd", "watch", name]),
        ],
        (None, "review") => {
            vec![line("It is ready for a person. Nothing was merged, and this holds only for that revision.")]
        }
        (None, "repair") => {
            let start = [
                "repair",
                "start",
                "NAME",
                "--from-shepherd",
                name,
                "--agent",
                "COMMAND",
                "--check",
                "COMMAND",
            ];
            vec![line("To have an agent try, in a clone that has the head commit:"), command(process, &start)]
        }
        (None, _) if process.has_ended() => {
            vec![line("It has ended. To look again, start one under another name.")]
        }
        (None, _) => Vec::new(),
    }
}
