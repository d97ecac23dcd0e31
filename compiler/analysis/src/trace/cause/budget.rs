//! Budgets that ran out, and where they went.

use std::cmp::Reverse;

use algal_compiler::diagnostic::words::{counted, grouped};
use algal_compiler::hir::{self, BudgetKey};
use algal_compiler::lower::{Body, Target};
use algal_compiler::origin::Origin;
use algal_contract::dialogue::{STEPS, TOOLS};
use algal_contract::receipt::Status;
use algal_contract::{Error, Reason};

use super::history;
use crate::trace::locate::{self, Stop};
use crate::trace::run::{Run, Scene};
use crate::trace::{Explanation, Phrase, Share};

pub(super) fn spent(scene: Scene, error: &Error) -> Option<Explanation> {
    let (run, work) = (scene.run, scene.run.receipt.work);
    let (key, what, label) = match Reason::of(error) {
        Some(Reason::NoStepsLeft) => (
            BudgetKey::Steps,
            format!("the run used {} and needs more", counted(work.steps, "step")),
            "no step was left for this",
        ),
        Some(Reason::NoCallsLeft) => {
            let what = format!("the run made {} and needs more", counted(work.agent_calls, "model call"));
            (BudgetKey::AgentCalls, what, "no call was left for this")
        }
        Some(Reason::NoWorkLeft) => (
            BudgetKey::Work,
            format!("the run used {}", counted(work.units, "work unit")),
            "the limit was passed here",
        ),
        Some(Reason::ContextTooLarge { size, .. }) => (
            BudgetKey::ContextBytes,
            format!("the model's context is {}", counted(size as u64, "byte")),
            "this was not sent",
        ),
        Some(Reason::AnswerTooLarge { size, .. }) => (
            BudgetKey::OutputBytes,
            format!("the model's answer is {}", counted(size as u64, "byte")),
            "asked here",
        ),
        _ => return None,
    };
    let mut cause = limit(run, key, &what)?.remark(scene.location(), label);
    if key == BudgetKey::ContextBytes {
        cause = cause.notes(["instruction", "context"].into_iter().filter_map(|port| size_of(scene, port)));
        cause = cause
            .notes(history::size(scene))
            .notes([TOOLS, STEPS].into_iter().filter_map(|port| size_of(scene, port)));
    }
    Some(Explanation { spending: spending(run, key), ..cause })
}

fn size_of(scene: Scene, port: &str) -> Option<Phrase> {
    let part = match port {
        "context" => "the value after `using`",
        TOOLS => "the description of the tools",
        STEPS => "what the model is shown of its earlier responses",
        _ => "the instruction",
    };
    Some(format!("{part} takes {}", counted(scene.input(port)?.size() as u64, "byte")).into())
}

/// Only the budget of the file that was run counts, however deep the cell lies.
fn limit(run: Run, key: BudgetKey, what: &str) -> Option<Explanation> {
    let program = hir::module(run.db, run.entry).program.as_ref()?;
    let (name, allowed, most) = (key.name(), program.budget.get(key), *key.range().end());
    let per_request = matches!(key, BudgetKey::ContextBytes | BudgetKey::OutputBytes);
    let scope = if per_request { "each model call" } else { "the whole run" };
    let (loc, label, advice) = match program.budget.entry(key) {
        Some(entry) => (entry.loc, format!("the limit for {scope}"), "raise"),
        None => {
            let label = format!("`{name}` is not set here, so it is {}", grouped(allowed));
            (program.budget.loc.unwrap_or(program.name.loc), label, "set a higher")
        }
    };
    let help = if allowed < most {
        format!("{advice} `{name}`, which can be up to {}", grouped(most))
    } else {
        format!("`{name}` can be no higher, so give each run less to do")
    };
    let cause = Explanation::new(format!("{what}, but `{name}` is {}", grouped(allowed))).help(help);
    Some(cause.remark(Origin { file: run.entry, loc }.location(run.db), label))
}

fn spending(run: Run, key: BudgetKey) -> Vec<Share> {
    let ran = run.receipt.cells.iter().filter(|(_, record)| record.status != Status::Skipped);
    let charges: Vec<(&str, u64)> = match key {
        BudgetKey::Steps => ran.map(|(path, _)| (path.as_str(), 1)).collect(),
        BudgetKey::Work => ran.map(|(path, record)| (path.as_str(), record.work)).collect(),
        BudgetKey::AgentCalls => run.attempts().map(|(path, _)| (path, 1)).collect(),
        BudgetKey::ContextBytes | BudgetKey::OutputBytes | BudgetKey::Depth => Vec::new(),
    };
    let mut shares = Vec::new();
    for (path, amount) in charges {
        let Some(route) = locate::resolve(run.db, run.entry, path) else { continue };
        // A record's work includes that of the cells below it, so theirs is not passed up.
        let above = if key == BudgetKey::Work { 0 } else { amount };
        let stops = route.descents.iter().map(|descent| (descent.caller, above)).chain([(route.end, amount)]);
        let (mut level, mut outer) = (&mut shares, None);
        for (stop, amount) in stops {
            let Some(title) = title(stop, outer.replace(stop)) else { continue };
            let share = share_of(run, level, stop, title);
            share.amount = share.amount.saturating_add(amount);
            level = &mut share.parts;
        }
    }
    rank(&mut shares);
    shares
}

/// The binding that a cell belongs to, unless that is the one whose cell `outer` generated it.
fn title<'a>(stop: Stop<'a>, outer: Option<Stop>) -> Option<&'a str> {
    let mark = &stop.cell.mark;
    match outer.filter(|outer| matches!(outer.cell.body, Body::Child { target: Target::Generated(_), .. })) {
        Some(outer) => (mark.owner != outer.cell.mark.owner).then_some(&mark.owner),
        None => mark.title.split(" › ").next(),
    }
}

fn share_of<'s>(run: Run, level: &'s mut Vec<Share>, stop: Stop, title: &str) -> &'s mut Share {
    let location = run.scene(stop).location();
    let known =
        level.iter().position(|share| share.title == title && share.location.source == location.source);
    let index = known.unwrap_or_else(|| {
        level.push(Share { title: title.into(), location: location.clone(), amount: 0, parts: Vec::new() });
        level.len() - 1
    });
    let share = &mut level[index];
    share.location.range = share.location.range.cover(location.range);
    share
}

fn rank(shares: &mut [Share]) {
    shares.sort_by_key(|share| (Reverse(share.amount), share.location.range.start()));
    shares.iter_mut().for_each(|share| rank(&mut share.parts));
}
