//! The limits that apply to a program once it is lowered, each reported at the source responsible.

use algal_contract::manifest::limits::{
    CELLS, EDGES, EXPANDED_CELLS, EXPANDED_EDGES, EXPANDED_MANIFESTS, PORTS,
};

use crate::bounds::{self, Expansion, Measure, Meter, Summary};
use crate::db::{Db, File};
use crate::diagnostic::words::{counted, grouped};
use crate::diagnostic::{Code, Finding, Phase};
use crate::hir::{self, Budget, Module};
use crate::lower::{self, Body, Cell, Plan};
use crate::origin::Loc;

#[salsa::tracked(returns(deref))]
pub(crate) fn limits(db: &dyn Db, file: File) -> Vec<Finding> {
    let module = hir::module(db, file);
    let Some(program) = &module.program else { return Vec::new() };
    let plan = &lower::lower(db, file).plan;
    let limits = Limits { db, file, module, plan, budget: &program.budget, whole: bounds::summary(db, file) };
    let mut findings = Vec::new();
    for plan in plan.with_generated() {
        findings.extend(plan.cells.iter().filter_map(|cell| limits.cell_size(cell)));
        findings.extend(limits.graph_size(plan));
    }
    findings.extend(limits.over_budget(Measure::AgentCalls, Code::TooManyCalls, "make fewer calls"));
    findings.extend(limits.over_budget(
        Measure::Depth,
        Code::TooDeep,
        "nest less: each `call`, `each`, `repeat` and `try` is a level",
    ));
    findings.extend(limits.expansion());
    findings
}

struct Limits<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    plan: &'db Plan,
    budget: &'db Budget,
    whole: Summary,
}

impl Limits<'_> {
    fn loc(&self, cell: &Cell) -> Loc {
        cell.mark.place.loc(self.module)
    }

    fn cell_size(&self, cell: &Cell) -> Option<Finding> {
        let (excess, ports) = match &cell.body {
            Body::Expr { program, language, .. } => {
                (lower::excess(program, *language), cell.wires.chunk_by(|a, b| a.port == b.port).count())
            }
            Body::Input(ports) => (None, ports.len()),
            Body::Model { .. } | Body::Child { .. } | Body::Tool { .. } | Body::Constant(_) | Body::Query => {
                return None;
            }
        };
        let (size, most, unit) = excess.or((ports > PORTS).then_some((ports, PORTS, "input")))?;
        let help = match unit {
            "byte" => "split it over several `let`s, or pass long text as an argument",
            "node" => "split it over several `let`s: each has a cell of its own",
            "level" => {
                "name an inner part with `let`; each operator of `a + b + c` is a level, and so is each `else if`"
            }
            _ => "each name that it reads is an input: combine some of them in an earlier `let`",
        };
        let message = format!(
            "this compiles to {}, and one cell holds {}",
            counted(size as u64, unit),
            grouped(most as u64)
        );
        Some(Finding::new(Code::ExpressionTooLarge, self.loc(cell), message).help(help))
    }

    fn graph_size(&self, plan: &Plan) -> Option<Finding> {
        let edges_so_far: Vec<usize> = plan
            .cells
            .iter()
            .scan(0, |sum, cell| {
                *sum += cell.wires.len();
                Some(*sum)
            })
            .collect();
        let (cell, size, most, unit) = match plan.cells.get(CELLS) {
            Some(cell) => (cell, plan.cells.len(), CELLS, "cell"),
            None => (
                &plan.cells[edges_so_far.iter().position(|edges| *edges > EDGES)?],
                *edges_so_far.last()?,
                EDGES,
                "edge",
            ),
        };
        let message = format!(
            "the program needs {}, and from here on they pass the limit of {most}",
            counted(size as u64, unit)
        );
        let help = "each binding, argument, operand and arm is a cell, and each name it reads an edge: move some into a helper program";
        Some(Finding::new(Code::TooManyCells, self.loc(cell), message).help(help))
    }

    fn over_budget(&self, measure: Measure, code: Code, otherwise: &str) -> Option<Finding> {
        let key = measure.key();
        let (needed, allowed) = (self.whole.most.get(measure), self.budget.get(key));
        let block = self.budget.loc.filter(|_| !self.budget.faulty && needed > allowed)?;
        let (name, ceiling) = (key.name(), *key.range().end());
        let message = format!("a run can take {}, but `{name}` is {allowed}", measure.words(needed));
        let finding = Finding::new(code, self.budget.entry(key).map_or(block, |entry| entry.loc), message);
        let finding = bounds::blame(self.db, self.file, measure, finding);
        Some(if needed > ceiling {
            finding.help(format!("`{name}` cannot be above {ceiling}: {otherwise}"))
        } else {
            let finding = finding.help(format!("set `{name}: {needed}`, or {otherwise}"));
            finding.offer(format!("Set `{name}` to {needed}"), self.budget.setting(block, key, needed))
        })
    }

    fn expansion(&self) -> Option<Finding> {
        let excess = |Expansion { manifests, cells, edges }| {
            let sizes = [
                (manifests, EXPANDED_MANIFESTS, "manifest"),
                (cells, EXPANDED_CELLS, "cell"),
                (edges, EXPANDED_EDGES, "edge"),
            ];
            sizes.into_iter().find(|(size, most, _)| *size > *most as u64)
        };
        let (size, most, unit) = excess(self.whole.expansion)?;
        let parts = Meter::new(self.db, self.file).cells(self.plan);
        // A child that is too large by itself is reported in its own file.
        if parts.iter().any(|part| excess(part.expansion).is_some()) {
            return None;
        }
        let largest = (0..parts.len()).max_by_key(|index| parts[*index].expansion.cells)?;
        let message = format!(
            "with each call counted as a copy, the program has {}, and the limit is {}",
            counted(size, unit),
            grouped(most as u64)
        );
        let finding = Finding::new(Code::ExpansionTooLarge, self.loc(&self.plan.cells[largest]), message)
            .help("replace repeated calls of one program by an `each`, which counts once");
        Some(finding.during(Phase::Admit))
    }
}
