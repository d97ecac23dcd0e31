//! What an `ensure` or an agent refused of a model's response.

use algal_compiler::diagnostic::words::counted;
use algal_compiler::hir::{Effect, ExprKind, answer_type};
use algal_compiler::interface;
use algal_compiler::lower::Role;
use algal_contract::{Error, ExprError, Value};

use super::expression;
use super::misfit::{Misfit, Subject};
use super::node::Node;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

/// An answer that does not fit its type, and the message that a schema has for that.
pub(super) fn misfit(scene: Scene, answer: &Value) -> Option<(Explanation, String)> {
    let Effect::Generate { output, .. } = scene.effect()? else { return None };
    let ty = answer_type(output.as_ref());
    let misfit = Misfit::find(ty, answer)?;
    let declared = (ty, output.as_ref().map(|output| scene.locate(output.loc)));
    Some((misfit.cause(scene.run.db, &Subject::Other("the model's answer".into()), declared), misfit.message))
}

/// The failure of a cell that checks an answer.
pub(super) fn refused_answer(scene: Scene, program: &Value, recorded: &Error) -> Option<Explanation> {
    let answer = scene.input("raw").or_else(|| scene.input("last"))?;
    if let Some((cause, _)) = misfit(scene, answer) {
        return Some(cause);
    }
    let (whole, error) = expression::failing(scene, program, recorded)?;
    let cause = broken(whole, answer, &error)?;
    let cause = cause.notes([phrase!["the answer is ", Phrase::quoting(&answer.canonical())]]);
    Some(match (scene.stop.cell.mark.role == Role::AnswerCheck, scene.most_turns()) {
        (false, _) => cause,
        (true, 1) if scene.dialogue()?.agent.is_none() => {
            cause.help("with `max_attempts`, the model is shown its answer and the message, and tries again")
        }
        (true, _) => cause.notes(last_of(scene)),
    })
}

fn broken(whole: Node, answer: &Value, error: &ExprError) -> Option<Explanation> {
    let (scene, request) = (whole.scene, whole.expr);
    // After a loop, the check is the `else` of a test for the loop's answer.
    let check = if whole.operator()? == "if" { whole.part(request, 3)? } else { whole };
    let check = Node { names: check.names.with(check.word(1)?.clone(), answer.clone()), ..check };
    let mut conditions =
        scene.dialogue()?.conditions.iter().zip(1..).filter_map(|(expr, at)| check.below(*expr, &[3, 2, at]));
    let condition = conditions.find(|condition| condition.evaluate().is_err())?;
    let mut cause = expression::of_part(&condition, error)?;
    if let (ExprKind::Assert { message: written, .. }, Some(message)) = (condition.kind(), error.assertion())
        && cause.focus.as_ref() == Some(&condition.place())
    {
        let is_plain = scene.module.constant(*written).is_some();
        let message = if is_plain { message.into() } else { Phrase::quoting(message) };
        cause.headline = phrase!["the model's answer breaks an `ensure`: ", message];
    }
    Some(cause)
}

/// Said of the request that follows the loop.
pub(super) fn last_of(scene: Scene) -> Option<Phrase> {
    let (word, most) = (scene.turn_word(), scene.most_turns());
    let is_last =
        most > 1 && scene.stop.scope.plan.cells.iter().all(|cell| cell.mark.role != Role::TurnCheck);
    is_last.then(|| format!("this is the last of {}", counted(most, word)).into())
}

/// A tool call where only an answer will do.
pub(super) fn late_call(scene: Scene, response: &Value) -> Option<Explanation> {
    let agent = scene.dialogue()?.agent.as_ref()?;
    let name = response.get("tool")?.as_text()?;
    let offer = agent.offers.iter().find(|offer| offer.callee.name.text == *name)?;
    let headline =
        format!("the agent called `{}` on its last turn, where it must answer", offer.callee.name.text);
    let arguments =
        response.get("inputs").map(|inputs| phrase!["the call was not made; its arguments are ", inputs]);
    Some(
        Explanation::new(headline)
            .notes(arguments)
            .help("raise `max_turns`, or ask for less in the instruction"),
    )
}

pub(super) fn bad_arguments(scene: Scene) -> Option<Explanation> {
    let (db, callee) = (scene.run.db, scene.stop.cell.callee(scene.module)?);
    let ty = interface::arguments(db, scene.file, callee);
    let given = scene.evaluation()?.1.result.ok()?;
    let cause = Misfit::find(&ty, &given)?.cause(db, &Subject::Other("the call".into()), (&ty, None));
    let headline = phrase![format!("bad arguments for `{}`: ", callee.name.text), cause.headline];
    Some(Explanation { headline, ..cause }.at(scene.location()))
}
