//! Which arms and effects some runs reached.
//!
//! A receipt shows the cells that ran, and with them every effect and every arm that has cells. For an arm inside
//! a pure expression, the cell is evaluated again on its recorded inputs with a trap in the arm's place: the
//! evaluation differs exactly if the arm was reached.

use std::collections::{HashMap, HashSet};

use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{self, Effect, ExprId, ExprKind, Module, Offer};
use algal_compiler::lower::{self, ARM_MARK, Body, Role};
use algal_compiler::operation;
use algal_compiler::origin::{Loc, Origin};
use algal_compiler::{Compiler, report};
use algal_contract::receipt::Status;
use algal_contract::{ErrorCode, Map, Receipt, Value, value};

use super::evaluation::evaluate;
use super::locate::{self, Stop};
use super::run::Run;

/// An arm or an effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spot {
    /// Its expression.
    pub location: Location,
    /// Whether it is an effect, and not an arm.
    pub is_effect: bool,
    /// What to call it, such as "the `else` arm".
    pub description: String,
    /// Whether a run got there.
    pub reach: Reach,
}

/// What is known of a [`Spot`], from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// No run got there.
    Missed,
    /// A run may have: the arm lies in an expression that is at its size limit, so it could not be watched.
    Untracked,
    /// A run got there.
    Reached,
}

pub(crate) fn coverage(compiler: &Compiler, entry: &str, receipts: &[Receipt]) -> Vec<Spot> {
    let Some(entry) = compiler.file(entry) else { return Vec::new() };
    let db = compiler.db();
    let files = report::called_files(db, entry);
    let mut watches: HashMap<File, Watch> = files.iter().map(|file| (*file, Watch::new(db, *file))).collect();
    for receipt in receipts {
        let run = Run { db, entry, receipt };
        for (path, _) in receipt.cells.iter().filter(|(_, record)| record.status != Status::Skipped) {
            if let Some(route) = locate::resolve(db, entry, path)
                && let Some(watch) = watches.get_mut(&route.end.scope.file)
            {
                watch.see(run, route.end);
            }
        }
    }
    files.iter().flat_map(|file| watches[file].spots(db, *file)).collect()
}

/// What has been seen of one file.
struct Watch {
    /// The marked program of each cell that holds pure arms, by the cell's address in the file's plan.
    marked: HashMap<*const lower::Cell, Value>,
    /// The places of the cells that ran, and whether each is the cell that makes its effect.
    ran: HashSet<(Loc, bool)>,
    pure_arms: HashMap<ExprId, Reach>,
}

impl Watch {
    fn new(db: &dyn Db, file: File) -> Watch {
        let (plan, marked) = (&lower::lower(db, file).plan, lower::with_marked_arms(db, file));
        let mut watch = Watch { marked: HashMap::new(), ran: HashSet::new(), pure_arms: HashMap::new() };
        for (cell, twin) in plan.all_cells().zip(marked.all_cells()) {
            if let Body::Expr { program, .. } = &twin.body
                && let arms @ [_, ..] = &arms_in(program)[..]
            {
                watch.pure_arms.extend(arms.iter().map(|arm| (*arm, Reach::Missed)));
                watch.marked.insert(cell, program.clone());
            }
        }
        watch
    }

    fn see(&mut self, run: Run, stop: Stop) {
        let scene = run.scene(stop);
        let acts = match &stop.cell.body {
            Body::Model { .. } | Body::Tool { .. } => true,
            Body::Child { target, .. } => matches!(target, lower::Target::File(_)),
            Body::Input(_) | Body::Expr { .. } | Body::Constant(_) | Body::Query => false,
        };
        self.ran.insert((stop.cell.mark.place.loc(scene.module), acts));
        if acts && stop.cell.mark.offer.is_some() {
            self.ran.extend(stop.cell.callee(scene.module).map(|callee| (callee.name.loc, true)));
        }
        let Some(marked) = self.marked.get(&(stop.cell as _)) else { return };
        // An answer of the wrong type never gets to the conditions.
        if stop.cell.mark.role == Role::TurnCheck
            && scene.failure().is_some_and(|it| it.code == ErrorCode::TypeMismatch)
        {
            return;
        }
        let mut open = arms_in(marked);
        open.retain(|arm| self.pure_arms[arm] != Reach::Reached);
        open.sort_unstable_by_key(|arm| arm.0);
        open.dedup();
        if open.is_empty() {
            return;
        }
        let Some((language, recorded)) = scene.evaluation() else { return };
        let inputs = scene.inputs();
        let names: Vec<&str> = inputs.keys().map(|name| name.as_str()).collect();
        for arm in open {
            let trapped = with_trap(marked, arm);
            if language.check(&trapped, &names).is_err() {
                self.pure_arms.insert(arm, Reach::Untracked);
            } else if evaluate(language, &trapped, &inputs) != recorded {
                self.pure_arms.insert(arm, Reach::Reached);
            }
        }
    }

    fn spots(&self, db: &dyn Db, file: File) -> Vec<Spot> {
        let (module, spans) = (hir::module(db, file), hir::spans(db, file));
        let seen = |ran: bool| if ran { Reach::Reached } else { Reach::Missed };
        let in_function =
            |loc: Loc| module.functions.iter().any(|it| spans[it.loc].contains_range(spans[loc]));
        let mut spots = Vec::new();
        for expr in &module.exprs {
            let mut add = |loc, is_effect, description, reach| {
                spots.push(Spot {
                    location: Origin { file, loc }.location(db),
                    is_effect,
                    description,
                    reach,
                });
            };
            if let Some(description) = effect_words(&expr.kind) {
                add(expr.loc, true, description, seen(self.ran.contains(&(expr.loc, true))));
            }
            for Offer { callee, .. } in callable(&expr.kind) {
                let (name, loc) = (&callee.name.text, callee.name.loc);
                add(
                    loc,
                    true,
                    format!("the agent's call of `{name}`"),
                    seen(self.ran.contains(&(loc, true))),
                );
            }
            for (arm, description) in arms(module, &expr.kind) {
                let loc = module[arm].loc;
                // Only the copies of a function in its own file's program are watched.
                if in_function(loc) && !self.pure_arms.contains_key(&arm) {
                    continue;
                }
                let has_run = || self.ran.iter().any(|(cell, _)| spans[loc].contains_range(spans[*cell]));
                add(
                    loc,
                    false,
                    description,
                    self.pure_arms.get(&arm).copied().unwrap_or_else(|| seen(has_run())),
                );
            }
        }
        spots.sort_by_key(|spot| (spot.location.range.start(), spot.is_effect));
        spots
    }
}

fn effect_words(kind: &ExprKind) -> Option<String> {
    let ExprKind::Effect(effect) = kind else { return None };
    match effect {
        Effect::Call { callee, .. } => Some(format!("`{} {}`", effect.keyword(), callee.name.text)),
        Effect::Generate { .. } | Effect::Decide { .. } | Effect::Approve { .. } => {
            Some(format!("`{}`", effect.keyword()))
        }
        Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => None,
    }
}

/// The tools of an agent, unless its only turn must answer.
fn callable(kind: &ExprKind) -> &[Offer] {
    let Some(Effect::Generate { dialogue, .. }) = kind.as_effect() else { return &[] };
    dialogue.agent.as_ref().filter(|agent| agent.max_turns > 1).map_or(&[], |agent| &agent.offers)
}

fn arms(module: &Module, kind: &ExprKind) -> Vec<(ExprId, String)> {
    match kind {
        ExprKind::If { then, otherwise, .. } => {
            // An `else if` is reached exactly when one of its own arms is.
            let chains = matches!(module[*otherwise].kind, ExprKind::If { .. });
            let both = [(*then, "the `if` arm".to_owned()), (*otherwise, "the `else` arm".to_owned())];
            both.into_iter().take(if chains { 1 } else { 2 }).collect()
        }
        ExprKind::Match { arms, .. } => {
            arms.iter().map(|arm| (arm.value, format!("the `{}` arm", arm.name.text))).collect()
        }
        ExprKind::Effect(Effect::Try { fallback, .. }) => vec![(*fallback, "the `catch` block".to_owned())],
        operation!()
        | ExprKind::Block(_)
        | ExprKind::Effect(
            Effect::Decide { .. }
            | Effect::Generate { .. }
            | Effect::Approve { .. }
            | Effect::Call { .. }
            | Effect::Loop { .. }
            | Effect::Repeat(_),
        ) => Vec::new(),
    }
}

/// The arm that `program` is marked as, and its own program.
fn mark(program: &Value) -> Option<(ExprId, &Value)> {
    let [operator, arm, inner] = &program.as_list()?[..] else { return None };
    (operator.as_str() == Some(ARM_MARK)).then_some((ExprId(arm.as_u64()? as usize), inner))
}

fn arms_in(program: &Value) -> Vec<ExprId> {
    let own = mark(program).map(|(arm, _)| arm);
    match program {
        Value::List(parts) => own.into_iter().chain(parts.iter().flat_map(arms_in)).collect(),
        Value::Map(members) => members.values().flat_map(arms_in).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_) => Vec::new(),
    }
}

/// `program` without its marks, and failing at `trapped` in a way that no source can.
fn with_trap(program: &Value, trapped: ExprId) -> Value {
    match (mark(program), program) {
        (Some((arm, _)), _) if arm == trapped => value!(["neg", ARM_MARK]),
        (Some((_, inner)), _) => with_trap(inner, trapped),
        (None, Value::List(parts)) => parts.iter().map(|part| with_trap(part, trapped)).collect(),
        (None, Value::Map(members)) => {
            members.iter().map(|(key, part)| (key.clone(), with_trap(part, trapped))).collect::<Map>().into()
        }
        (None, _) => program.clone(),
    }
}
