//! An application's account and its history, for people.

use algal::{Digest, Value};
use algal_application::account::{Account, Held, Moment, Progress, Standing, View, Work};
use algal_application::stored::{Consequence, Cost, Costs, Evaluation, Event, Intent, Kind, Verdict};
use algal_application::{Application, Policy};

use crate::report::columns::{Column, listed, paragraphs, short, table};
use crate::terminal::{self, count, mask_line};

/// A table is for a glance, and `why` has them all.
const MOST_ROWS: usize = 3;

pub(super) fn account(account: &Account) -> String {
    let Account {
        application, head, sequence, at, revision, goals, procedures, probes, records, work, ..
    } = account;
    let title = format!(
        "{application}: state {sequence} of revision {}, made at {at}\nhead {head}\n",
        short(*revision)
    );
    let standings = |heading, all: &[Standing]| {
        let names = Column::text(heading, all.iter().map(|it| &it.name));
        table(&[
            names,
            Column::text("status", all.iter().map(|it| it.status.as_str())),
            Column::text("", all.iter().map(gist)),
        ])
    };
    let probes = table(&[
        Column::text("probe", probes.iter().map(|it| &it.name)),
        Column::text("status", probes.iter().map(|it| it.status.as_str())),
    ]);
    let records = table(&[
        Column::text("record", records.iter().map(|it| short(it.digest))),
        Column::text("kind", records.iter().map(kind)),
        Column::text("from", records.iter().map(|it| subject(it.record.name(), it.record.row()))),
        Column::text("", records.iter().map(content)),
    ]);
    let work = table(&[
        Column::text("work", work.iter().map(|it| task(&it.intent))),
        Column::text("process", work.iter().map(|it| &it.intent.process)),
        Column::text("", work.iter().map(progress)),
    ]);
    let views = account.views.iter().map(|(name, view)| match view {
        View::Result(Value::Text(text)) => format!("view {name}:\n{}", terminal::quoted(text)),
        View::Result(result) => format!("view {name}: {}\n", mask_line(&result.canonical())),
        View::Failure(why) => format!("view {name} failed: {}\n", mask_line(why)),
    });
    let used = costs(&account.costs).into_iter().filter(|(_, cost)| cost.runs > 0);
    let used = used.map(|(name, used)| format!("{name}: {}\n", cost(&used)));
    paragraphs([
        title,
        standings("goal", goals),
        standings("procedure", procedures),
        probes,
        records,
        work,
        views.collect(),
        used.collect(),
    ])
}

/// Says what no step can get past, and how a person can.
pub(super) fn tell_obstacles(application: &Application, account: &Account) -> algal::Result<()> {
    for (policy, why) in &account.troubles {
        terminal::warn(mask_line(&trouble(*policy, why)));
    }
    let is_held_up =
        |work: &&Work| matches!(work.progress, Progress::Asking | Progress::Waiting | Progress::Uncertain);
    for work in account.work.iter().filter(is_held_up) {
        if let Some(process) = application.process(&work.intent)? {
            terminal::eprint_styled(&format!("\n{}", crate::process::describe(&process)?));
        }
    }
    Ok(())
}

/// A missing file is a version like any other, so a misspelt one would never move.
pub(super) fn tell_absent(application: &Application, state: Digest) -> algal::Result<()> {
    for path in application.watched(state)?.iter().filter(|path| !path.exists()) {
        terminal::warn(mask_line(&format!("a scope names {}, which does not exist", path.display())));
    }
    Ok(())
}

/// A line for the change, and one for each of its consequences.
pub(super) fn moment(moment: &Moment) -> String {
    lines(format!("{} {}", moment.sequence, event(&moment.event)), moment)
}

pub(super) fn dated(moment: &Moment) -> String {
    lines(
        format!("{} {} ({}, {})", moment.sequence, event(&moment.event), moment.at, short(moment.head)),
        moment,
    )
}

fn lines(title: String, moment: &Moment) -> String {
    let details = details(moment);
    [title]
        .into_iter()
        .chain(details.map(|line| format!("    {line}")))
        .map(|line| mask_line(&line) + "\n")
        .collect()
}

pub(super) fn details(moment: &Moment) -> impl Iterator<Item = String> {
    moment.evaluation.iter().flat_map(evaluation).chain(moment.consequences.iter().map(consequence))
}

pub(super) fn trouble(policy: Policy, why: &str) -> String {
    format!("the {} is held up: {why}", policy.as_str())
}

pub(super) fn task(intent: &Intent) -> String {
    subject(&intent.name, intent.premise.as_ref().map(|premise| &premise.row))
}

pub(super) fn event(event: &Event) -> String {
    match event {
        Event::Start { revision } => format!("started, with revision {}", short(*revision)),
        Event::Sense {} => "looked at the scopes".into(),
        Event::Request { probes } => format!("asked for {}", listed(probes)),
        Event::Publish { process, failure: None, .. } => format!("ran {process}"),
        Event::Publish { process, failure: Some(why), .. } => format!("ran {process}, which failed: {why}"),
        Event::Suppose { facts } => format!("supposed {:.200}", facts.canonical()),
        Event::Withdraw { record, reason } => format!("withdrew {}: {reason}", short(*record)),
        Event::Retry { name } => format!("forgot the failures of {name}"),
        Event::Propose { .. } => "evaluated a candidate".into(),
        Event::Activate { revision } => format!("activated revision {}", short(*revision)),
        Event::Rollback {} => "rolled back".into(),
    }
}

fn consequence(consequence: &Consequence) -> String {
    match consequence {
        Consequence::Moved { scope } => format!("the scope {scope} has moved"),
        Consequence::Outlived { name, revision } => {
            format!("{name} ran under revision {}, which is no longer active", short(*revision))
        }
        Consequence::Kept { name, record, what } => {
            format!("{} {} from {name}", what.as_str(), short(*record))
        }
        Consequence::SetAside { name, record } => {
            format!("set aside {}, since {name} now observes in another way", short(*record))
        }
        Consequence::Retired { name, record } => format!("retired {} of {name}", short(*record)),
        Consequence::Became { name, status } => format!("{name} is {}", status.as_str()),
        Consequence::Intended { name, row, process } => {
            format!("will run {}, as {process}", subject(name, row.as_ref()))
        }
        Consequence::Dropped { process, .. } => format!("dropped {process}, which had not begun"),
    }
}

pub(super) fn evaluation(evaluation: &Evaluation) -> Vec<String> {
    let score = |split, score: Option<f64>| {
        score.map(|it| format!(", {split} {}", crate::commands::eval::text::percent(it))).unwrap_or_default()
    };
    let mut lines = vec![format!(
        "incumbent {}{}",
        short(evaluation.incumbent),
        score("validation", evaluation.incumbent_score)
    )];
    for (at, Verdict { revision, validation, holdout, problems, unmeasured }) in
        evaluation.verdicts.iter().enumerate()
    {
        let (role, scores) = (
            if at == 0 { "candidate" } else { "alternative" },
            score("validation", *validation) + &score("holdout", *holdout),
        );
        lines.push(format!(
            "{role} {}{scores}: {}",
            short(*revision),
            if problems.is_empty() { "accepted" } else { "rejected" }
        ));
        lines.extend(problems.iter().map(|problem| format!("  {problem}")));
        if problems.is_empty() && !unmeasured.is_empty() {
            lines.push(format!("  no case tries its changes to {}", listed(unmeasured)));
        }
    }
    lines
}

/// Each purpose, by its name.
pub(super) fn costs(costs: &Costs) -> [(&'static str, Cost); 4] {
    let Costs { acquisition, action, deliberation, evaluation } = *costs;
    [
        ("acquisition", acquisition),
        ("action", action),
        ("deliberation", deliberation),
        ("evaluation", evaluation),
    ]
}

fn cost(Cost { runs, tool_calls, work, models }: &Cost) -> String {
    format!(
        "{}, {}, {}; models: {models}",
        count(runs, "run"),
        count(tool_calls, "tool call"),
        count(work, "work unit")
    )
}

/// Such as `order(item: "tea")`.
pub(super) fn subject(name: &str, row: Option<&Value>) -> String {
    row.map(fields).filter(|it| !it.is_empty()).map_or(name.into(), |fields| format!("{name}({fields})"))
}

pub(super) fn fields(row: &Value) -> String {
    let members = row.as_map().into_iter().flat_map(|it| it.iter());
    Vec::from_iter(members.map(|(name, atom)| format!("{name}: {:.80}", atom.canonical()))).join(", ")
}

pub(super) fn kind(Held { record, is_current, .. }: &Held) -> String {
    format!("{}{}", if *is_current { "" } else { "stale " }, record.kind.as_str())
}

fn content(Held { record, awaits_retry, .. }: &Held) -> String {
    let content = match record.kind {
        Kind::Observation | Kind::Hypothesis if record.attempts > 1 => {
            format!("its scope moved during each of {}", count(record.attempts, "run"))
        }
        Kind::Observation | Kind::Hypothesis => {
            count(record.facts.values().map(Vec::len).sum::<usize>(), "fact")
        }
        Kind::Withdrawal | Kind::Failure => format!("{:.160}", record.reason.as_deref().unwrap_or_default()),
    };
    content + if *awaits_retry { "; it runs again only after `step --retry`" } else { "" }
}

pub(super) fn progress(work: &Work) -> String {
    let outdated = if work.is_wanted { "" } else { "; its revision or its grounds have since changed" };
    format!("{}{outdated}", work.progress.as_str())
}

fn gist(standing: &Standing) -> String {
    let rows = standing.rows.iter().filter(|it| !fields(&it.row).is_empty());
    let shown = rows
        .clone()
        .take(MOST_ROWS)
        .map(|it| format!("({}){}", fields(&it.row), if it.is_opposed { " opposed" } else { "" }));
    let more =
        rows.count().checked_sub(MOST_ROWS).filter(|more| *more > 0).map(|more| format!("{more} more"));
    let waits =
        Some(&standing.waits_for).filter(|it| !it.is_empty()).map(|it| format!("waits for {}", listed(it)));
    Vec::from_iter(shown.chain(more).chain(standing.reason.clone().or(waits))).join(", ")
}
