//! What the world outside sees happen: which bindings must therefore run in source order, and what writes.

use crate::db::{Db, File};
use crate::hir::{self, BindingKind, Callee, Effect, Let, Offer};
use crate::imports;

/// Whether a statement is an `assert`, or holds a tool call or an approval, its imports included.
pub(crate) fn is_ordered(db: &dyn Db, file: File, statement: &Let) -> bool {
    let module = hir::module(db, file);
    let mut found = module[statement.binding].kind == BindingKind::Assertion;
    if module[statement.value].effectful {
        module.walk(statement.value, &mut |expr| {
            found |= module[expr].kind.as_effect().is_some_and(|effect| takes_a_turn(db, file, effect));
        });
    }
    found
}

/// A query of its own, so that most edits to a program leave its importers' plans alone.
#[salsa::tracked(returns(copy))]
fn program_is_ordered(db: &dyn Db, file: File) -> bool {
    hir::module(db, file).effects().any(|effect| takes_a_turn(db, file, effect))
}

/// Whether the effect itself is ordered, whatever its blocks hold.
fn takes_a_turn(db: &dyn Db, file: File, effect: &Effect) -> bool {
    let is_ordered = |callee: &Callee| {
        callee.tool.is_some() || called(db, file, callee).is_some_and(|it| program_is_ordered(db, it))
    };
    matches!(effect, Effect::Approve { .. }) || effect.callees().any(is_ordered)
}

/// Whether an agent must ask a person before it calls this.
pub fn needs_approval(db: &dyn Db, file: File, offer: &Offer) -> bool {
    !offer.is_unattended && writes(db, file, &offer.callee)
}

/// Whether it is a tool that writes, or a program that may call one.
pub fn writes(db: &dyn Db, file: File, callee: &Callee) -> bool {
    callee.tool.is_some_and(|tool| hir::module(db, file).tools[tool].write)
        || called(db, file, callee).is_some_and(|program| program_writes(db, program))
}

/// What an agent calls only with a person's approval does not count.
#[salsa::tracked(returns(copy))]
fn program_writes(db: &dyn Db, file: File) -> bool {
    hir::module(db, file).effects().flat_map(unasked_callees).any(|callee| writes(db, file, callee))
}

/// What an effect may call with no approval of its own.
pub(crate) fn unasked_callees(effect: &Effect) -> impl Iterator<Item = &Callee> {
    let is_asked =
        |callee: &Callee| effect.offers().iter().any(|offer| offer.callee == *callee && !offer.is_unattended);
    effect.callees().filter(move |callee| !is_asked(callee))
}

fn called(db: &dyn Db, file: File, callee: &Callee) -> Option<File> {
    imports::linked(db, file, callee.import?)
}
