//! What a manifest uses that the reference implementation does not have.

use super::{CellKind, Manifest, Output, PortType, Ports};
use crate::expr::Language;
use crate::schema::{Schema, SchemaVersion};

impl Manifest {
    /// The names of the extensions that it uses, not counting its children's. With any, the reference
    /// implementation cannot run it.
    pub fn extensions(&self) -> Vec<&'static str> {
        let known = [
            (Language::Extended.contract(), self.uses_extended_expressions()),
            ("schema version 100", self.uses_extended_schemas()),
        ];
        known.into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect()
    }

    /// Whether a port, an output or a `decide` cell has `"schemaVersion": 100`.
    pub fn uses_extended_schemas(&self) -> bool {
        self.cells().iter().any(|cell| match &cell.kind {
            CellKind::Input { outputs } | CellKind::Const { outputs, .. } => outputs.use_extended_schemas(),
            CellKind::Expr(cell) => cell.inputs.use_extended_schemas() || cell.output.is_extended(),
            CellKind::Agent(cell) => cell.inputs.use_extended_schemas() || cell.output.is_extended(),
            CellKind::Decide(cell) => cell.inputs.use_extended_schemas() || cell.is_extended,
            CellKind::Recall(cell) => cell.inputs.use_extended_schemas(),
            CellKind::Fn { .. }
            | CellKind::Tool { .. }
            | CellKind::Store
            | CellKind::Load
            | CellKind::Slot(_)
            | CellKind::Spawn
            | CellKind::Child(_) => false,
        })
    }
}

impl Ports {
    fn use_extended_schemas(&self) -> bool {
        self.iter().any(|(_, port)| matches!(&port.ty, PortType::Json(Some(schema)) if is_extended(schema)))
    }
}

impl Output {
    fn is_extended(&self) -> bool {
        matches!(self, Output::Json(schema) if is_extended(schema))
    }
}

fn is_extended(schema: &Schema) -> bool {
    schema.version() == SchemaVersion::Extended
}
