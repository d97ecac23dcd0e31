//! Budgets that do not suit the program.

use crate::bounds::{self, Measure, Summary};
use crate::db::{Db, File};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, Budget};
use crate::origin::Loc;

#[salsa::tracked(returns(deref))]
pub(super) fn budget_lints(db: &dyn Db, file: File) -> Vec<Finding> {
    let Some(budget) = hir::module(db, file).program.as_ref().map(|program| &program.budget) else {
        return Vec::new();
    };
    let Some(block) = budget.loc else { return Vec::new() };
    let lints = Lints { db, file, budget, block, summary: bounds::summary(db, file) };
    let found = [
        lints.loose(),
        lints.short(Measure::Steps, Code::StepsMayRunOut),
        lints.short(Measure::Work, Code::WorkMayRunOut),
    ];
    found.into_iter().flatten().collect()
}

struct Lints<'db> {
    db: &'db dyn Db,
    file: File,
    budget: &'db Budget,
    block: Loc,
    summary: Summary,
}

impl Lints<'_> {
    fn loose(&self) -> Option<Finding> {
        let measure = Measure::AgentCalls;
        let (needed, allowed) = (self.summary.most.agent_calls, self.budget.get(measure.key()));
        (needed < allowed).then(|| {
            let message =
                format!("the budget allows {}, but no run makes more than {needed}", measure.words(allowed));
            let help =
                format!("set `max_agent_calls: {needed}`, so that an edit which adds a call has to say so");
            self.setting(measure, needed, self.at(measure, Code::LooseBudget, message).help(help))
        })
    }

    fn short(&self, measure: Measure, sometimes: Code) -> Option<Finding> {
        let (least, most) = (self.summary.least.get(measure), self.summary.most.get(measure));
        let (name, allowed) = (measure.key().name(), self.budget.get(measure.key()));
        if most <= allowed {
            return None;
        }
        let default = if self.budget.entry(measure.key()).is_none() { " by default" } else { "" };
        let limit = format!("`{name}` is {}{default}", grouped(allowed));
        let finding = if least > allowed {
            self.at(
                measure,
                Code::BudgetAlwaysSpent,
                format!("no run can finish: each takes at least {}, and {limit}", measure.words(least)),
            )
        } else {
            let assuming =
                if measure == Measure::Work { " if every value is as large as it may be" } else { "" };
            self.at(
                measure,
                sometimes,
                format!("a run can take {}{assuming}, but {limit}", measure.words(most)),
            )
        };
        let finding = bounds::blame(self.db, self.file, measure, finding);
        let ceiling = *measure.key().range().end();
        Some(if most <= ceiling {
            self.setting(measure, most, finding.help(format!("`{name}: {most}` covers every run")))
        } else {
            finding.help(format!(
                "`{name}` cannot be above {}: lower a `max_items`, or do less for each item",
                grouped(ceiling)
            ))
        })
    }

    fn at(&self, measure: Measure, code: Code, message: String) -> Finding {
        Finding::new(code, self.budget.entry(measure.key()).map_or(self.block, |entry| entry.loc), message)
    }

    // A budget is part of the digest, so this fix is never applied unseen.
    fn setting(&self, measure: Measure, value: u64, finding: Finding) -> Finding {
        let change = self.budget.setting(self.block, measure.key(), value);
        finding.offer(format!("Set `{}` to {value}", measure.key().name()), change)
    }
}
