//! Whether a rewrite keeps each approval, and keeps each write behind it.
//!
//! To count approvals would miss `if approved || true`. So each write gets a mark: a digest of all the cells and guards
//! that lead to it from an approval. A rewrite may have no write whose mark the original lacks.

use std::collections::BTreeMap;

use algal::contract::admit::{Callee, Graph, ToolEffect};
use algal::contract::manifest::{CellKind, ChildMode, Role};
use algal::contract::names::unnumbered;
use algal::{Digest, Text, Value, value};

#[derive(Default)]
pub(super) struct Safeguards {
    /// How many approvals ask each question.
    questions: BTreeMap<Text, u64>,
    /// How often each tool can be called with each mark. A write that follows no approval has none.
    writes: BTreeMap<(Text, Option<Digest>), u64>,
}

impl Safeguards {
    pub(super) fn of(graph: &Graph) -> Safeguards {
        let mut safeguards = Safeguards::default();
        safeguards.trace(graph, None, 1);
        safeguards
    }

    /// A sentence for each thing that the original has, and this lacks.
    pub(super) fn lost_since(&self, original: &Safeguards) -> Vec<String> {
        let questions =
            original.questions.iter().filter(|(question, count)| self.questions.get(*question) < Some(count));
        let writes = self.writes.iter().filter(|(write, times)| original.writes.get(write) < Some(times));
        let write = |((tool, _), _): (&(Text, _), _)| match original
            .writes
            .keys()
            .any(|(own, mark)| own == tool && mark.is_some())
        {
            true => format!(
                "it may have lost an approval: all that leads from one to the write `{tool}` must stay as it is"
            ),
            false => format!("it makes the write `{tool}` more often, or after other approvals"),
        };
        questions
            .map(|(question, _)| format!("it has lost the approval \"{question}\""))
            .chain(writes.map(write))
            .collect()
    }

    /// Gives the mark of the graph's results. `inherited` is that of the cell which runs it, up to `times` in all.
    fn trace(&mut self, graph: &Graph, inherited: Option<Digest>, times: u64) -> Option<Digest> {
        let (manifest, document) = (graph.manifest(), graph.manifest().to_value());
        let mut marks: Vec<Option<Digest>> = vec![None; graph.nodes().len()];
        for &at in graph.order() {
            let (kind, node) = (&manifest.cells()[at].kind, &graph.nodes()[at]);
            let written = document.get("cells")?.as_list()?.get(at)?.as_map()?.without("id");
            let producers = || {
                node.incoming
                    .iter()
                    .map(|edge| (&manifest.edges()[*edge], marks[graph.wires()[*edge].from.cell]))
            };
            // Of a value that no approval bears on, only the name counts, so that the way it is made can change.
            let edges: Value = producers()
                .map(|(edge, mark)| {
                    let from = mark.map_or_else(|| unnumbered(&edge.from.cell).into(), Value::from);
                    let guard = edge.guard.as_ref().map_or(Value::Null, |guard| guard.to_value());
                    value!([from, &edge.from.port, &edge.to.port, guard, edge.on_fail])
                })
                .collect();
            let is_gate = matches!(kind, CellKind::Agent(agent) if agent.role == Role::Gate);
            let is_marked = is_gate || producers().any(|(_, mark)| mark.is_some());
            let own = is_marked.then(|| value!([written.without("manifest"), edges]).digest());
            let mark =
                joined([own, inherited.filter(|_| is_marked || matches!(kind, CellKind::Input { .. }))]);
            if let CellKind::Agent(agent) = kind
                && is_gate
            {
                *self.questions.entry(agent.prompt.clone()).or_default() += 1;
            }
            let guarded = joined([mark, inherited]);
            for (tool, _) in node
                .callees
                .iter()
                .filter(|(_, it)| matches!(it, Callee::Tool(it) if it.effect == ToolEffect::Write))
            {
                *self.writes.entry((tool.clone(), guarded)).or_default() += times;
            }
            marks[at] = match (kind, &node.child) {
                (CellKind::Child(embedded), Some(child)) => {
                    let most = ["maxItems", "maxRounds"]
                        .into_iter()
                        .find_map(|key| written.get(key)?.as_u64())
                        .unwrap_or(1);
                    // An approval in one round may guard a write in the next.
                    let repeats = matches!(embedded.mode, ChildMode::Repeat(_));
                    let carried =
                        repeats.then(|| Safeguards::default().trace(&child.graph, guarded, 1)).flatten();
                    joined([
                        mark,
                        self.trace(&child.graph, joined([guarded, carried]), times.saturating_mul(most)),
                    ])
                }
                _ => mark,
            };
        }
        let outputs = manifest.interface().into_iter().flat_map(|interface| &interface.outputs);
        joined(outputs.map(|(_, output)| marks[manifest.position(&output.cell)?]))
    }
}

fn joined(marks: impl IntoIterator<Item = Option<Digest>>) -> Option<Digest> {
    let marks: Vec<Digest> = marks.into_iter().flatten().collect();
    (!marks.is_empty()).then(|| Value::from(marks).digest())
}
