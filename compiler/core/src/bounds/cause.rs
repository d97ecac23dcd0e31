//! Where a worst case comes from, in the author's terms.

use std::cmp::Reverse;

use algal_contract::money::Money;

use super::{Measure, Meter, Path, Pricer};
use crate::db::{Db, File};
use crate::diagnostic::words::{counted, key};
use crate::diagnostic::{Finding, Location};
use crate::hir::{self, Effect, ExprKind, Module};
use crate::lower::{self, ArmId, Body, Cell, Mark, Plan, Role, Target};
use crate::origin::Origin;

/// More labels than this would bury a message.
const SHOWN_CAUSES: usize = 5;

/// One part of a worst case: an effect, the dearest arm of a branch, or the pure cells beside them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// For example "rest: each draft × 3".
    pub what: String,
    /// Where it is written.
    pub location: Location,
    /// What it uses in all.
    pub amount: u64,
    /// What it is made of. For a loop, these are the parts of one item or round.
    pub parts: Vec<Cause>,
}

/// Adds labels for the effects that use most on the dearest path of `file`.
pub(crate) fn blame(db: &dyn Db, file: File, measure: Measure, finding: Finding) -> Finding {
    let (module, plan) = (hir::module(db, file), &lower::lower(db, file).plan);
    let parts = Meter::new(db, file).cells(plan);
    let path = Path::dearest(plan, &parts, measure);
    let amounts = plan.cells.iter().zip(parts.iter().map(|part| part.most.get(measure)));
    // An effect's own step says nothing, but pure cells can burn much work.
    let notable = |cell: &Cell, amount| match measure {
        Measure::AgentCalls => amount > 0,
        Measure::Depth => amount > 0 && amount == path.total,
        Measure::Steps => amount > 1,
        Measure::Work => amount >= path.total / 10 && cell.mark.role != Role::Input,
    };
    let mut causes: Vec<_> =
        amounts.filter(|(cell, amount)| notable(cell, *amount) && path.takes(plan, cell.arm)).collect();
    causes.sort_by_key(|(_, amount)| Reverse(*amount));
    if let (true, Some(last)) = (causes.is_empty(), plan.cells.last()) {
        let cells = plan.cells.iter().filter(|cell| path.takes(plan, cell.arm)).count() as u64;
        let message =
            format!("{} up to here: bindings, operands and arms have one each", counted(cells, "cell"));
        return finding.label(Origin { file, loc: last.mark.place.loc(module) }, message);
    }
    causes.into_iter().take(SHOWN_CAUSES).fold(finding, |finding, (cell, amount)| {
        let message = format!("{}: up to {}", construct(module, cell), measure.words(amount));
        finding.label(Origin { file, loc: cell.mark.place.loc(module) }, message)
    })
}

/// Adds labels for the effects that cost most money on the dearest path of `file`.
pub(crate) fn blame_cost(db: &dyn Db, file: File, pricer: &Pricer, finding: Finding) -> Finding {
    let (module, plan) = (hir::module(db, file), &lower::lower(db, file).plan);
    let amounts = pricer.cells(plan);
    let path = Path::dearest_sum(plan, &amounts);
    let mut causes: Vec<_> = plan
        .cells
        .iter()
        .zip(amounts)
        .filter(|(cell, amount)| *amount > 0 && path.takes(plan, cell.arm))
        .collect();
    causes.sort_by_key(|(_, amount)| Reverse(*amount));
    causes.into_iter().take(SHOWN_CAUSES).fold(finding, |finding, (cell, amount)| {
        let message = format!("{}: up to {}", construct(module, cell), Money::from_nanos(amount));
        finding.label(Origin { file, loc: cell.mark.place.loc(module) }, message)
    })
}

/// Follows the dearest path of a program into its children.
pub(crate) enum Tracer<'db> {
    Measure(Meter<'db>, Measure),
    /// Its amounts are in billionths.
    Money(&'db dyn Db, &'db Pricer<'db>),
}

/// One plan, priced.
struct Priced<'a> {
    file: File,
    plan: &'a Plan,
    amounts: Vec<u64>,
    path: Path,
}

impl Tracer<'_> {
    pub(crate) fn file(&self, file: File) -> Vec<Cause> {
        self.plan(file, &lower::lower(self.db(), file).plan)
    }

    fn plan(&self, file: File, plan: &Plan) -> Vec<Cause> {
        let (path, amounts) = match *self {
            Tracer::Measure(meter, measure) => {
                let parts = meter.cells(plan);
                (
                    Path::dearest(plan, &parts, measure),
                    parts.iter().map(|part| part.most.get(measure)).collect(),
                )
            }
            Tracer::Money(_, pricer) => {
                let amounts = pricer.cells(plan);
                (Path::dearest_sum(plan, &amounts), amounts)
            }
        };
        self.arm(&Priced { file, plan, amounts, path }, None)
    }

    fn db(&self) -> &dyn Db {
        match self {
            Tracer::Measure(meter, _) => meter.db,
            Tracer::Money(db, _) => *db,
        }
    }

    fn arm(&self, priced: &Priced, arm: Option<ArmId>) -> Vec<Cause> {
        let module = hir::module(self.db(), priced.file);
        let cause = |cell: &Cell, what: String, amount, parts| {
            let location = Origin { file: priced.file, loc: cell.mark.place.loc(module) }.location(self.db());
            Cause { what, location, amount, parts }
        };
        let titled = |cell: &Cell, what: &str| {
            let Mark { title, owner, role, offer, .. } = &cell.mark;
            let is_named =
                title.split(" › ").any(|part| part == *owner) || (*role == Role::Approve && offer.is_some());
            format!("{}: {what}", if is_named { owner } else { "return" })
        };
        let mut causes = Vec::new();
        let mut plain: Vec<(&Cell, u64)> = Vec::new();
        for (index, cell) in priced.plan.cells.iter().enumerate().filter(|(_, cell)| cell.arm == arm) {
            let amount = priced.amounts[index];
            let parts = match &cell.body {
                Body::Child { target: Target::File(file), .. } => Some(self.file(*file)),
                Body::Child { target: Target::Generated(plan), .. } => Some(self.plan(priced.file, plan)),
                Body::Model { .. } | Body::Tool { .. } | Body::Query => Some(Vec::new()),
                Body::Input(_) | Body::Expr { .. } | Body::Child { .. } | Body::Constant(_) => None,
            };
            match parts {
                Some(parts) => {
                    causes.push(cause(cell, titled(cell, &construct(module, cell)), amount, parts))
                }
                None => plain.push((cell, amount)),
            }
            if let Some(branch) = priced.plan.branches.iter().position(|branch| branch.selector == index) {
                let (chosen, amount) = priced.path.chosen[branch];
                let what = titled(cell, &arm_name(module, cell, chosen));
                causes.push(cause(
                    cell,
                    what,
                    amount,
                    self.arm(priced, Some(ArmId { branch, index: chosen })),
                ));
            }
        }
        if let (Tracer::Measure(_, measure), Some((dearest, _))) =
            (self, plain.iter().rev().max_by_key(|(_, amount)| *amount))
        {
            let amount = plain.iter().fold(0, |sum, (_, amount)| measure.both(sum, *amount));
            causes.push(cause(dearest, counted(plain.len() as u64, "pure cell"), amount, Vec::new()));
        }
        causes.retain(|cause| cause.amount > 0);
        if matches!(self, Tracer::Measure(_, Measure::Depth)) {
            causes.sort_by_key(|cause| Reverse(cause.amount));
            causes.truncate(1);
        }
        causes
    }
}

fn kind<'m>(module: &'m Module, cell: &Cell) -> Option<&'m ExprKind> {
    Some(&module[cell.mark.place.expr()?].kind)
}

/// "generate", "call draft", "each draft × 3".
fn construct(module: &Module, cell: &Cell) -> String {
    if cell.mark.role == Role::Query {
        return "the query".into();
    }
    let Some(ExprKind::Effect(effect)) = kind(module, cell) else { return "this expression".into() };
    let times = match &cell.body {
        Body::Child { times, .. } => times.most(),
        Body::Model { attempts, .. } => *attempts,
        Body::Input(_) | Body::Expr { .. } | Body::Tool { .. } | Body::Constant(_) | Body::Query => 1,
    };
    let what = match (cell.callee(module), cell.mark.role) {
        (Some(callee), Role::Approve) => format!("approve {}", callee.name.text),
        (Some(callee), _) if cell.mark.offer.is_some() => format!("call {}", callee.name.text),
        (Some(callee), _) => format!("{} {}", effect.keyword(), callee.name.text),
        (None, _) => effect.keyword().into(),
    };
    if times > 1 { format!("{what} × {times}") } else { what }
}

fn arm_name(module: &Module, selector: &Cell, chosen: usize) -> String {
    match kind(module, selector) {
        Some(ExprKind::Match { arms, ends_in_else, .. }) if !ends_in_else || chosen + 1 < arms.len() => {
            format!("the arm `{}`", arms.get(chosen).map_or(String::new(), |arm| key(&arm.name.text)))
        }
        Some(ExprKind::Effect(effect @ Effect::Generate { .. })) => match effect.offers().get(chosen) {
            _ if selector.mark.role == Role::Turns => {
                format!("the last {}", if effect.offers().is_empty() { "attempt" } else { "turn" })
            }
            Some(offer) => format!("the choice of `{}`", offer.callee.name.text),
            None => "an answer".into(),
        },
        Some(ExprKind::Effect(_)) => "catch".into(),
        Some(ExprKind::If { .. }) if chosen == 0 => "the `if` arm".into(),
        _ => "the `else` arm".into(),
    }
}
