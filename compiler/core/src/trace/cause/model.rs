//! Answers that were refused, never came, or are still to come.

use algal_contract::{Error, ErrorCode, Text, Value};

use super::misfit::{Misfit, Subject, one_of};
use crate::diagnostic::words::{counted, quoted};
use crate::hir::{DecideForm, Effect};
use crate::trace::phrase::phrase;
use crate::trace::run::{Scene, Unanswered};
use crate::trace::{Explanation, Phrase};
use crate::types::Declared;

pub(super) fn failure(scene: Scene, error: &Error) -> Option<Explanation> {
    let (effect, attempt) = (scene.effect()?, scene.last_attempt()?);
    match (&attempt.result, effect) {
        (Err(reported), _) if reported == error => Some(match Unanswered::of(error) {
            Some(reason) => unanswered(scene, effect.keyword(), reason),
            None => Explanation::new(phrase![
                format!("the executor `{}` could not answer this `{}`: ", attempt.executor, effect.keyword()),
                Phrase::quoting(&error.message)
            ]),
        }),
        _ if error.code != ErrorCode::EffectUnparseable => None,
        (Ok(answer), Effect::Generate { output, .. }) => {
            let ty = output.as_ref().map_or(&Declared::TEXT, |output| &output.ty);
            let misfit =
                Misfit::find(ty, answer).filter(|it| !ty.has_schema() || it.message == error.message)?;
            let declared = (ty, output.as_ref().map(|output| scene.locate(output.loc)));
            Some(misfit.cause(scene.run.db, &Subject::Other("the model's answer"), declared))
        }
        (Ok(answer), _) => decision(scene, answer),
        (Err(_), _) => None,
    }
}

fn unanswered(scene: Scene, keyword: &str, reason: Unanswered) -> Explanation {
    let id = &scene.stop.cell.id;
    if let Unanswered::NoExecutor = reason {
        return Explanation::new(format!(
            "this `{keyword}` needs a model, and the run had no executor for it"
        ))
        .help(format!("give the run an executor, or scripted answers with one under \"{id}\""));
    }
    let same_id = scene.run.attempts().filter(|(path, _)| path.rsplit('/').next() == Some(id));
    match same_id.filter(|(_, attempt)| attempt.result.is_ok()).count() as u64 {
        0 => Explanation::new(format!("no answer was scripted for this `{keyword}`"))
            .help(format!("add one under \"{id}\" in the scripted answers")),
        used => Explanation::new(format!(
            "the scripted answers for this `{keyword}` ran out after {}",
            counted(used, "call")
        ))
        .help(format!("add to the list under \"{id}\": each call takes the next answer")),
    }
}

/// The first fault in the answer to a `decide`.
pub(super) fn decision(scene: Scene, response: &Value) -> Option<Explanation> {
    let Effect::Decide { form, .. } = scene.effect()? else { return None };
    let answer = response.get("answers").and_then(|answers| answers.get("answer"));
    let Some(answer) = answer.filter(|answer| answer.as_map().is_some()) else {
        let headline = phrase!["the model's answer is ", response, ", which is not a decision"];
        return Some(Explanation::new(headline).help(shape(form)));
    };
    let (verdict, labels): (_, Vec<&Text>) = match form {
        DecideForm::Choice(choices) => ("choice", choices.iter().map(|(label, _)| &label.text).collect()),
        DecideForm::Score(levels) => ("score", levels.iter().map(|level| &level.text).collect()),
        _ => return probability("`noul` probability", answer.get("noul")).map(Explanation::new),
    };
    let fields = [verdict, "confidence", "probabilities"];
    if let Some(field) = fields.into_iter().find(|field| answer.get(field).is_none()) {
        return Some(
            Explanation::new(format!("the model's decision lacks the field `{field}`")).help(shape(form)),
        );
    }
    let given = answer.get(verdict)?;
    let wrong_verdict = match form {
        DecideForm::Choice(_) => given.as_text().is_none_or(|label| !labels.contains(&label)).then(|| {
            let allowed = one_of(labels.iter().map(|label| Value::from(*label)));
            phrase!["the model chose ", given, format!(", but the choice must be {allowed}")]
        }),
        _ => given
            .as_number()
            .is_none()
            .then(|| phrase!["the model's score is ", given, ", but must be a number"]),
    };
    if let Some(fault) = wrong_verdict.or_else(|| probability("confidence", answer.get("confidence"))) {
        return Some(Explanation::new(fault));
    }
    let all = answer.get("probabilities")?;
    let fault = |label: &&Text| probability(&format!("probability for {}", quoted(label)), all.get(label));
    Some(
        Explanation::new(labels.iter().find_map(fault)?)
            .notes([phrase!["the probabilities that it gave are ", all]]),
    )
}

fn probability(what: &str, given: Option<&Value>) -> Option<Phrase> {
    match given {
        None => Some(format!("the model gave no {what}").into()),
        Some(Value::Number(number)) if (0.0..=1.0).contains(number) => None,
        Some(other) => {
            Some(phrase![format!("the model's {what} is "), other, ", but must be a number from 0 to 1"])
        }
    }
}

fn shape(form: &DecideForm) -> String {
    let members = match form {
        DecideForm::Choice(_) => r#""choice": LABEL, "confidence": P, "probabilities": {LABEL: P, …}"#,
        DecideForm::Score(_) => r#""score": NUMBER, "confidence": P, "probabilities": {LABEL: P, …}"#,
        _ => r#""noul": P"#,
    };
    format!(r#"a decision is {{"answers": {{"answer": {{{members}}}}}}}, with each P from 0 to 1"#)
}

pub(in crate::trace) fn of_suspension(scene: Scene) -> Option<Explanation> {
    let (keyword, attempt) = (scene.effect()?.keyword(), scene.last_attempt()?);
    let reason = attempt.result.as_ref().err().filter(|_| attempt.is_suspension())?;
    let wake = attempt.wake.iter().map(|handle| phrase!["it can be woken through ", &Value::from(handle)]);
    Some(
        Explanation::new(format!(
            "the run is waiting for the executor `{}` to answer this `{keyword}`",
            attempt.executor
        ))
        .notes([phrase!["the executor said: ", Phrase::quoting(&reason.message)]])
        .notes(wake)
        .help(format!("resume the run once there is an answer for \"{}\"", scene.stop.cell.id)),
    )
}
