//! A `history` that is no list of messages, or whose latest message is too long.

use algal_compiler::diagnostic::words::counted;
use algal_compiler::hir::Effect;
use algal_compiler::lower::Role;
use algal_compiler::types::Declared;
use algal_contract::dialogue::HISTORY;
use algal_contract::{Error, Value};

use super::declared::written_part;
use super::expression;
use super::misfit::{Misfit, Subject};
use super::node::Node;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

/// The type of the messages, if this is the cell that picks those that fit.
pub(super) fn picked(scene: Scene<'_>) -> Option<&Declared> {
    let own = scene.expr().filter(|_| scene.stop.cell.mark.role == Role::EffectInput)?;
    scene.module.effects().find_map(|effect| {
        let Effect::Generate { dialogue, .. } = effect else { return None };
        dialogue.history.as_ref().filter(|(messages, _)| *messages == own).map(|(_, ty)| ty)
    })
}

pub(super) fn failure(scene: Scene, program: &Value, ty: &Declared, recorded: &Error) -> Option<Explanation> {
    let (language, expr) = (scene.evaluation()?.0, scene.expr()?);
    let whole = Node { scene, language, expr, program: program.clone(), names: scene.inputs() };
    let written = whole.below(expr, &[2, 1])?;
    let Ok(messages) = written.evaluate() else {
        return expression::of_part(&written, &expression::failing(scene, program, recorded)?.1);
    };
    let misfit = Misfit::find(ty, &messages)?;
    let part = scene.place(written_part(scene, expr, &misfit.path));
    let cause = misfit.cause(scene.run.db, &Subject::Binding(HISTORY.into()), (ty, None));
    // The type of a message is written nowhere.
    let cause =
        Explanation { remarks: Vec::new(), ..cause }.remark(part.clone(), "given as the `history` here");
    Some(cause.at(part).help(r#"a `history` is a list of { role: "user" or "assistant", content: text }"#))
}

/// What the `history` adds to a context that is too large.
pub(super) fn size(scene: Scene) -> Option<Phrase> {
    let kept = scene.input(HISTORY)?.get("turns")?;
    let bytes = counted(kept.size() as u64, "byte");
    Some(match kept.as_list()?.len() {
        1 => format!("the latest message of the `history` takes {bytes}, and is never left out").into(),
        _ => format!("the `history` takes {bytes}").into(),
    })
}
