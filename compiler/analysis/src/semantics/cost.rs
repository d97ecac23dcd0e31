//! The worst case of a piece of a program, which can be told even when the program has errors.

use algal_compiler::bounds::{self, Bounds, Measure, Meter, MostCost, Pricer, Rates};
use algal_compiler::db::{Db, File};
use algal_compiler::hir::{self, Effect, ExprKind};
use algal_compiler::lower::{self, Cell, Plan};
use algal_compiler::{Compiler, check};
use text_size::{TextRange, TextSize};

/// Something inferred, to show beside the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The type of a binding.
    Type(String),
    /// The most model calls that a call, a loop, a `try`, an agent or a request with an `ensure` makes.
    Calls(u64),
}

/// What the cells written inside `range` use at worst, in one run of the block that holds them.
pub(super) fn within(db: &dyn Db, file: File, range: TextRange) -> Bounds {
    let (outermost, is_inside) = cells_in(db, file, range);
    outermost.map(|plan| Meter::new(db, file).most(plan, is_inside)).unwrap_or_default()
}

/// The same in money, for the cells in `range` or for the whole program.
pub(crate) fn most_cost(
    compiler: &Compiler,
    key: &str,
    range: Option<TextRange>,
    rates: &Rates,
) -> Option<MostCost> {
    let Some(range) = range.filter(|_| !rates.0.is_empty()) else { return compiler.most_cost(key, rates) };
    let (db, file) = (compiler.db(), compiler.file(key)?);
    let (outermost, is_inside) = cells_in(db, file, range);
    Some(Pricer::new(db, file, rates).most(outermost?, is_inside))
}

/// The outermost plan with a cell that is written inside `range`, and the test for that.
fn cells_in(db: &dyn Db, file: File, range: TextRange) -> (Option<&Plan>, impl Fn(&Cell) -> bool) {
    let (module, spans) = (hir::module(db, file), hir::spans(db, file));
    let is_inside = move |cell: &Cell| range.contains_range(spans[cell.mark.place.loc(module)]);
    let plans = lower::lower(db, file).plan.with_generated();
    (plans.into_iter().find(|plan| plan.cells.iter().any(is_inside)), is_inside)
}

pub(crate) fn notes(compiler: &Compiler, key: &str) -> Vec<(TextSize, Note)> {
    let Some(file) = compiler.file(key) else { return Vec::new() };
    let db = compiler.db();
    let (module, spans, checked) = (hir::module(db, file), hir::spans(db, file), check::check(db, file));
    // The type of a literal is plain to see.
    let inferred = module.lets().filter(|statement| {
        let obvious = matches!(
            module[statement.value].kind,
            ExprKind::Literal(_) | ExprKind::Interpolation(_) | ExprKind::Record(_)
        );
        statement.annotation.is_none() && !obvious && !checked[statement.binding].is_error()
    });
    let types = inferred.map(|statement| {
        (spans[module[statement.binding].name.loc].end(), Note::Type(checked[statement.binding].to_string()))
    });
    let costs = module.exprs.iter().filter_map(|expr| {
        let end = match expr.kind.as_effect()? {
            Effect::Loop { over, .. } => over.max_items_loc,
            Effect::Call { .. } | Effect::Repeat(_) | Effect::Try { .. } => expr.loc,
            Effect::Generate { dialogue, .. } if dialogue.agent.is_some() || dialogue.it.is_some() => {
                expr.loc
            }
            Effect::Decide { .. } | Effect::Generate { .. } | Effect::Approve { .. } => return None,
        };
        let calls = within(db, file, spans[expr.loc]).agent_calls;
        (calls > 0).then(|| (spans[end].end(), Note::Calls(calls)))
    });
    let mut notes: Vec<_> = types.chain(costs).collect();
    notes.sort_by_key(|(offset, _)| *offset);
    notes
}

pub(crate) fn budget_use(compiler: &Compiler, key: &str) -> Option<(TextRange, Bounds, Bounds)> {
    let file = compiler.file(key)?;
    let program = hir::module(compiler.db(), file).program.as_ref()?;
    let declared = Bounds::from_fn(|measure: Measure| program.budget.get(measure.key()));
    Some((
        hir::spans(compiler.db(), file)[program.name.loc],
        bounds::summary(compiler.db(), file).most,
        declared,
    ))
}
