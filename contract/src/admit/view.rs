//! Checking that a view shows only what will exist when its cell runs.

use super::error::refuse;
use super::{Node, Reach};
use crate::manifest::{Manifest, ViewCell};
use crate::{ErrorCode, Result};

/// Checks the view of the cell at `index`, if it has one.
pub(super) fn check(manifest: &Manifest, nodes: &[Node], reach: &Reach, index: usize) -> Result<()> {
    let viewer = &manifest.cells()[index];
    let Some(view) = viewer.kind.view() else { return Ok(()) };
    let invalid =
        |fault: &str| refuse(ErrorCode::ManifestInvalid, format!(r#"cell "{}" {fault}"#, viewer.id));

    if let Some(input) = view.inputs.iter().flatten().find(|name| nodes[index].inputs.get(name).is_none()) {
        return invalid(&format!(r#"view.inputs references undeclared input "{input}""#));
    }
    if view.graph && view.cells.is_empty() {
        return invalid("view.graph requires view.cells — the graph fragment covers named ancestors");
    }
    for ViewCell { cell, ports } in &view.cells {
        let Some(shown) = manifest.position(cell) else {
            return invalid(&format!(r#"view.cells references unknown cell "{cell}""#));
        };
        if !reach.leads(shown, index) {
            return invalid(&format!(
                r#"view.cells names "{cell}", which is not an ancestor — its record would not exist at activation"#
            ));
        }
        if let Some(port) = ports.iter().flatten().find(|name| nodes[shown].outputs.get(name).is_none()) {
            return invalid(&format!(
                r#"view.cells names port "{cell}.{port}", which is not an output port"#
            ));
        }
    }
    Ok(())
}
