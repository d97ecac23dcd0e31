//! The manifest, `algal.organism.v1`: a finite graph of typed cells.
//!
//! [`Manifest::parse`] checks shapes and ranges and needs nothing but the document. Whether the cells
//! fit together is for [`crate::admit`] to say.

mod budget;
mod cell;
mod edge;
mod effect;
mod expression;
mod extension;
mod normal;
pub(crate) mod parse;
mod port;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use budget::{Budgets, CellBudget};
pub use cell::{Cell, CellKind, ChildCell, ChildMode, Each, ExprCell, Repeat, SlotCell, SlotMode, Until};
pub use edge::{Edge, Endpoint, Guard, Interface};
pub use effect::{
    AgentCell, Compact, DecideCell, Dispatch, Labels, Output, Question, QuestionKind, RecallCell, Rerank,
    Role, Route, View, ViewCell,
};
pub use expression::Expression;
pub use port::{Port, PortType, Ports};

use crate::expr::Language;
pub use crate::limits;
use crate::{Digest, Result, Text, Value};

/// The `contract` member of every manifest.
pub const CONTRACT: &str = "algal.organism.v1";

/// A well-formed manifest. Clones share everything, and two are equal when their digests are.
///
/// ```
/// use algal_contract::{manifest::Manifest, value};
///
/// let kiln = Manifest::parse(&value!({
///     "contract": "algal.organism.v1", "key": "organism:kiln", "name": "Kiln",
///     "cells": [{ "id": "src", "kind": "input", "outputs": { "clay": "text" } }],
/// }))?;
/// assert_eq!(kiln.budgets().max_steps, 256);
/// assert!(kiln.digest().hex().starts_with("9c38ba32"));
/// # Ok::<(), algal_contract::Error>(())
/// ```
#[derive(Clone)]
pub struct Manifest(Arc<Shared>);

struct Shared {
    parts: Parts,
    normal: OnceLock<Value>,
    /// Of the normal form, with its bytes.
    digest: OnceLock<(Digest, usize)>,
}

struct Parts {
    key: Text,
    name: Text,
    note: Option<Text>,
    budgets: Budgets,
    cells: Vec<Cell>,
    edges: Vec<Edge>,
    interface: Option<Interface>,
}

impl Manifest {
    /// Checks a document and normalises it.
    ///
    /// # Errors
    ///
    /// The first fault found: `BUDGET_EXHAUSTED` for a document that is too large or too deep, otherwise
    /// `PARSE_FAILED`. A `spawn` cell copies the message into its receipt, so the wording is fixed.
    pub fn parse(document: &Value) -> Result<Manifest> {
        let is_far_from_limits = parse::is_far_from_limits(document);
        let parts = parse::manifest(document, is_far_from_limits)?;
        let manifest = Manifest(Arc::new(Shared { parts, normal: OnceLock::new(), digest: OnceLock::new() }));
        if !is_far_from_limits {
            parse::check_size(manifest.normal())?;
        }
        debug_assert!(parse::check_size(manifest.normal()).is_ok());
        Ok(manifest)
    }

    fn normal(&self) -> &Value {
        self.0.normal.get_or_init(|| self.0.parts.to_value())
    }

    /// The manifest's identity: the digest of its normal form, computed once.
    pub fn digest(&self) -> Digest {
        self.digest_and_size().0
    }

    /// The canonical bytes of the normal form.
    pub(crate) fn size(&self) -> usize {
        self.digest_and_size().1
    }

    fn digest_and_size(&self) -> &(Digest, usize) {
        self.0.digest.get_or_init(|| self.normal().digest_and_size())
    }

    /// The normal form. Ports, carries and questions remember the order in which they were written.
    pub fn to_value(&self) -> Value {
        self.normal().clone()
    }

    /// `organism:` and an id.
    pub fn key(&self) -> &Text {
        &self.0.parts.key
    }

    /// The name shown to people.
    pub fn name(&self) -> &Text {
        &self.0.parts.name
    }

    /// The author's note.
    pub fn note(&self) -> Option<&Text> {
        self.0.parts.note.as_ref()
    }

    /// The budgets, with defaults filled in.
    pub fn budgets(&self) -> &Budgets {
        &self.0.parts.budgets
    }

    /// The cells in written order.
    pub fn cells(&self) -> &[Cell] {
        &self.0.parts.cells
    }

    /// The index of the first cell with this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.cells().iter().position(|cell| cell.id == id)
    }

    /// The edges in written order.
    pub fn edges(&self) -> &[Edge] {
        &self.0.parts.edges
    }

    /// The ports through which another manifest can embed this one.
    pub fn interface(&self) -> Option<&Interface> {
        self.0.parts.interface.as_ref()
    }

    /// Whether a cell or a guard of its own is in `algal.expr.ext.v1`, which the reference implementation lacks.
    pub fn uses_extended_expressions(&self) -> bool {
        let in_cells = self.cells().iter().filter_map(|cell| cell.kind.expression());
        let in_guards = self.edges().iter().filter_map(|edge| edge.guard.as_ref()?.expression());
        in_cells.chain(in_guards).any(|expression| expression.language() == Language::Extended)
    }

    /// Whether one is a clone of the other, and so agrees on written order as well as on the digest.
    pub(crate) fn is_clone_of(&self, other: &Manifest) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl PartialEq for Manifest {
    fn eq(&self, other: &Self) -> bool {
        self.is_clone_of(other) || self.digest() == other.digest()
    }
}

impl Eq for Manifest {}

impl fmt::Debug for Manifest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Manifest").field(self.key()).field(&self.digest()).finish()
    }
}

impl Serialize for Manifest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.normal().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Manifest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Manifest, D::Error> {
        Manifest::parse(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
