//! The types that a dialogue has without their being written.

use algal_compiler::hir::{self, BindingId, Effect, Module, answer_type};
use algal_compiler::order;
use algal_compiler::types::Declared;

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
        (dialogue.it == Some(binding)).then(|| answer_type(output.as_ref()))
    })
}
