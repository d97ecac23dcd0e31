//! What must be true for a cell to run, and so which cells never run together.

use std::collections::BTreeMap;

use algal_contract::admit::Graph;
use algal_contract::manifest::Guard;

/// Something that has one answer in each pass through a manifest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Question<'g> {
    /// The cell's place in the run order, so that an outer branch sorts before those inside it.
    rank: usize,
    about: About<'g>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum About<'g> {
    /// Whether the cell committed or failed.
    Ending,
    /// Which string is on an output port, or in one member of the object there.
    Label { port: usize, field: Option<&'g str> },
}

/// Answers that are all necessary. They need not be sufficient.
pub(super) type Condition<'g> = BTreeMap<Question<'g>, &'g str>;

pub(super) struct Conditions<'g> {
    graph: &'g Graph,
    ranks: Vec<usize>,
    /// `None` for a cell that is always skipped.
    pub(super) cells: Vec<Option<Condition<'g>>>,
}

impl<'g> Conditions<'g> {
    pub(super) fn of(graph: &'g Graph) -> Conditions<'g> {
        let count = graph.nodes().len();
        let mut conditions = Conditions { graph, ranks: vec![0; count], cells: vec![None; count] };
        for (rank, &cell) in graph.order().iter().enumerate() {
            conditions.ranks[cell] = rank;
            conditions.cells[cell] = conditions.to_run(cell);
        }
        conditions
    }

    /// A cell with inputs needs a value on some port, and on every required one.
    fn to_run(&self, cell: usize) -> Option<Condition<'g>> {
        let node = &self.graph.nodes()[cell];
        if node.inputs.is_empty() {
            return Some(Condition::new());
        }
        let delivering = |edge: &usize| Some((self.graph.wires()[*edge].to.port, self.to_deliver(*edge)?));
        let edges: Vec<_> = node.incoming.iter().filter_map(delivering).collect();
        let some_port = either(edges.iter().map(|(_, condition)| condition))?;
        let mut required = (0..node.inputs.len()).filter(|&port| !node.inputs[port].1.optional);
        required.try_fold(some_port, |condition, port| {
            both(condition, either(edges.iter().filter(|(to, _)| *to == port).map(|(_, edge)| edge))?)
        })
    }

    fn to_deliver(&self, index: usize) -> Option<Condition<'g>> {
        let (edge, from) = (&self.graph.manifest().edges()[index], self.graph.wires()[index].from);
        let mut condition = self.cells[from.cell].clone()?;
        let mut need =
            |about, answer| condition.insert(Question { rank: self.ranks[from.cell], about }, answer);
        if self.graph.nodes()[from.cell].handled {
            need(About::Ending, if edge.on_fail { "failed" } else { "committed" });
        }
        match &edge.guard {
            Some(Guard::Label(label)) => need(About::Label { port: from.port, field: None }, label),
            Some(Guard::Field { field, equals }) => {
                need(About::Label { port: from.port, field: Some(field) }, equals)
            }
            Some(Guard::Expr(_)) | None => None,
        };
        Some(condition)
    }
}

/// What holds whichever of these does; `None` if there are none.
fn either<'a, 'g: 'a>(mut conditions: impl Iterator<Item = &'a Condition<'g>>) -> Option<Condition<'g>> {
    let mut common = conditions.next()?.clone();
    for condition in conditions {
        common.retain(|question, answer| condition.get(question) == Some(answer));
    }
    Some(common)
}

/// `None` if they contradict each other.
fn both<'g>(mut first: Condition<'g>, second: Condition<'g>) -> Option<Condition<'g>> {
    let agrees = |(question, answer)| *first.entry(question).or_insert(answer) == answer;
    second.into_iter().all(agrees).then_some(first)
}

/// An upper limit on the sum of the costs whose conditions can hold together. It is exact when branches nest.
pub(super) fn costliest(mut costs: Vec<(&Condition, u64)>) -> u64 {
    costs.retain(|(_, cost)| *cost > 0);
    let mut total: u64 = 0;
    while let Some(question) = first_disputed(&costs) {
        let mut arms: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for cost in costs.extract_if(.., |(condition, _)| condition.contains_key(&question)) {
            arms.entry(cost.0[&question]).or_default().push(cost);
        }
        total = total.saturating_add(arms.into_values().map(costliest).max().unwrap_or(0));
    }
    costs.iter().fold(total, |total, (_, cost)| total.saturating_add(*cost))
}

/// The earliest question to which two of the conditions need different answers.
fn first_disputed<'g>(costs: &[(&Condition<'g>, u64)]) -> Option<Question<'g>> {
    let mut seen = Condition::new();
    let needs = costs.iter().flat_map(|(condition, _)| condition.iter());
    let disputed = needs.filter(|&(&question, &answer)| *seen.entry(question).or_insert(answer) != answer);
    disputed.map(|(question, _)| *question).min()
}
