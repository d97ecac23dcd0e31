//! The context that a model is shown.

use algal_contract::manifest::{View, ViewCell};
use algal_contract::receipt::Status;
use algal_contract::{Map, Text, Value};

use super::Activation;
use crate::schedule::Settled;

impl Activation<'_> {
    /// The context of the first turn.
    pub(super) fn context(&self, view: &View) -> Map {
        let cells = view.cells.iter().map(|shown| (shown.cell.clone(), self.ancestor(shown)));
        Map::of_present([
            ("cells", (!view.cells.is_empty()).then(|| Value::Map(cells.collect()))),
            ("graph", view.graph.then(|| Map::of_present([("edges", Some(self.edges(view)))]).into())),
            ("inputs", Some(self.viewed_inputs(view))),
            ("note", view.note.as_ref().map(Value::from)),
            ("turn", Some(0.into())),
        ])
    }

    pub(super) fn viewed_inputs(&self, view: &View) -> Value {
        select(&self.inputs, view.inputs.as_deref())
    }

    fn ancestor(&self, shown: &ViewCell) -> Map {
        let index = self.frame.graph.manifest().position(&shown.cell);
        let (status, outputs) = match index.map(|index| &self.frame.settled[index]) {
            Some(Settled::Committed(outputs)) => {
                (Status::Committed, Some(outputs).filter(|all| !all.is_empty()))
            }
            Some(Settled::Failed(_)) => (Status::Failed, None),
            Some(Settled::Skipped | Settled::Unknown) | None => (Status::Skipped, None),
        };
        Map::of_present([
            ("outputs", outputs.map(|outputs| select(outputs, shown.ports.as_deref()))),
            ("status", Some(status.as_str().into())),
        ])
    }

    /// Every edge from a shown cell to a shown cell or to this one.
    fn edges(&self, view: &View) -> Value {
        let manifest = self.frame.graph.manifest();
        let normal = manifest.to_value();
        let written = normal.get("edges").and_then(Value::as_list).into_iter().flatten();
        let is_shown = |id: &Text| view.cells.iter().any(|shown| shown.cell == *id);
        (manifest.edges().iter().zip(written))
            .filter(|(edge, _)| {
                is_shown(&edge.from.cell) && (is_shown(&edge.to.cell) || edge.to.cell == *self.id())
            })
            .map(|(edge, written)| {
                Map::of_present([
                    ("from", Some(edge.from.to_string().into())),
                    ("guard", written.get("guard").cloned()),
                    ("to", Some(edge.to.to_string().into())),
                ])
            })
            .collect()
    }
}

/// The named members, or all of them.
fn select(values: &Map, names: Option<&[Text]>) -> Value {
    let Some(names) = names else { return values.into() };
    Value::Map(
        values
            .iter()
            .filter(|(name, _)| names.contains(name))
            .map(|(name, value)| (name.clone(), value))
            .collect(),
    )
}
