//! The types that a dialogue has without their being written.

use algal_compiler::db::{Db, File};
use algal_compiler::hir::{self, BindingId, Callee, Effect, Module};
use algal_compiler::origin::Origin;
use algal_compiler::types::{Declared, Symbol};
use algal_compiler::{interface, order};

use super::{Shape, Typing};

/// What the type `image` is.
pub const IMAGE: &str = "A PNG, JPEG, WebP or PDF that a model can be shown. The value holds the digest of the bytes as \
    `image`, and their `media_type`.";
pub(crate) const IT: &str = "The model's answer, which this `ensure` checks.";

impl Typing<'_> {
    /// The type of what follows `history`, if the file has such a clause.
    pub fn history(&self) -> Option<Shape> {
        hir::module(self.db, self.file).effects().find_map(|effect| {
            let Effect::Generate { dialogue, .. } = effect else { return None };
            Some(Shape::declared(&dialogue.history.as_ref()?.1))
        })
    }

    /// Whether the tool or program that an agent is offered under this name can write.
    pub fn offer_writes(&self, name: &str) -> bool {
        let mut callees = hir::module(self.db, self.file).effects().flat_map(Effect::callees);
        callees.find(|it| it.name.text == name).is_some_and(|it| order::writes(self.db, self.file, it))
    }
}

/// The declared type of the answer, if `binding` is the `it` of an `ensure`.
pub(crate) fn answered_by(module: &Module, binding: BindingId) -> Option<&Declared> {
    module.effects().find_map(|effect| {
        let Effect::Generate { dialogue, output, .. } = effect else { return None };
        (dialogue.it == Some(binding)).then(|| output.as_ref().map_or(&Declared::TEXT, |output| &output.ty))
    })
}

/// The record that a model writes to call `callee`.
pub(crate) fn arguments(db: &dyn Db, file: File, callee: &Callee) -> Declared {
    let name = Symbol { text: callee.name.text.clone(), origin: Origin { file, loc: callee.name.loc } };
    interface::of_callee(db, file, callee).map_or(Declared::Error, |interface| interface.arguments(name))
}
