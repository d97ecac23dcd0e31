//! A node for each thing that the author wrote.

use algal_analysis::{Construct, Flow, Step};

use super::{Category, Edge, EdgeKind, Graph, Group, Node, Origin, ranks};

/// `prefix` keeps the ids of a child's nodes apart from those of others.
pub(crate) fn graph(flow: &Flow, prefix: &str) -> Graph {
    // A step that only waits its turn gets no edge, but is still drawn below the one before it.
    let links: Vec<_> = flow.links.iter().map(|link| (link.from, link.to)).collect();
    let ranks = ranks(flow.steps.len(), &links).expect("a step reads only those written before it");
    let edges = flow.links.iter().filter(|link| link.carries_value).map(|link| Edge {
        from: link.from,
        to: link.to,
        kind: EdgeKind::Data,
        caption: String::new(),
        wire: None,
    });
    let nodes = flow.steps.iter().zip(ranks).map(|(step, rank)| Node { rank, ..node(step, prefix) });
    Graph { nodes: nodes.collect(), edges: edges.collect() }
}

fn node(step: &Step, prefix: &str) -> Node {
    let (kind, category) = match step.construct {
        Construct::Parameter => ("parameter", Category::Input),
        Construct::Expression => ("expression", Category::Pure),
        Construct::Assert => ("assert", Category::Pure),
        Construct::Generate => ("generate", Category::Model),
        Construct::Agent => ("agent", Category::Model),
        Construct::Decide => ("decide", Category::Model),
        Construct::Approve => ("approve", Category::Effect),
        Construct::Tool => ("tool", Category::Tool),
        Construct::Call => ("call", Category::Composition),
        Construct::Each => ("each", Category::Composition),
        Construct::Branch => ("branch", Category::Composition),
        Construct::Try => ("try", Category::Composition),
        Construct::Repeat => ("repeat", Category::Composition),
    };
    let id = format!("{prefix}{}", step.id);
    let groups = step.parts.iter().map(|part| Group {
        label: part.label.clone(),
        is_child: part.is_child,
        graph: graph(&part.flow, &if part.is_child { format!("{id}/") } else { prefix.to_owned() }),
    });
    let is_parameter = step.construct == Construct::Parameter;
    Node {
        kind,
        category,
        head: step.head.clone(),
        label: step.name.as_deref().unwrap_or_default().to_owned(),
        details: step.details.clone(),
        calls: (step.calls > 0).then_some(step.calls),
        main_cell: step.cells.first().filter(|_| is_parameter).unwrap_or(&step.id).clone(),
        cells: step.cells.clone(),
        inner_cell: step.inner_cell.clone(),
        last_turn: step.last_turn.clone(),
        origin: Some(Origin {
            span: step.span,
            operation: kind,
            summary: step.head.clone(),
            details: step.details.clone(),
        }),
        groups: groups.collect(),
        id: id.into(),
        ..Node::default()
    }
}
