//! Answers that were refused, never came, or are still to come.

use algal_compiler::diagnostic::words::{counted, quoted};
use algal_compiler::hir::{DecideForm, Dispatch, Effect};
use algal_compiler::lower::{Body, Role};
use algal_contract::dialogue::WITHIN;
use algal_contract::{Error, ErrorCode, Reason, Text, Value, receipt};

use super::allowed::one_of;
use super::{dialogue, labels, tool};
use crate::trace::asker::asker_at;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

const VERDICTS: &str = r#""approve" or "deny""#;

pub(super) fn failure(scene: Scene, error: &Error) -> Option<Explanation> {
    let attempts: Vec<_> = scene.attempts().collect();
    let Some((last, earlier)) = attempts.split_last() else { return labels::unusable(scene) };
    let cause = match &last.result {
        Err(reported) if reported == error => of_attempt(scene, last, None)?,
        Ok(_) if error.code == ErrorCode::EffectUnparseable => of_attempt(scene, last, Some(error))?,
        _ => return None,
    };
    let before = earlier.iter().enumerate().filter_map(|(index, attempt)| {
        Some(phrase![format!("attempt {}: ", index + 1), of_attempt(scene, attempt, None)?.headline])
    });
    let Body::Model { attempts: allowed, .. } = scene.stop.cell.body else { return None };
    let made = attempts.len() as u64;
    let tally = match made < allowed {
        true => format!("this is attempt {made} of {allowed}, and such a failure is not tried again"),
        false => format!("this is the last of {allowed} attempts"),
    };
    Some(cause.notes((allowed > 1).then(|| tally.into())).notes(before).notes(dialogue::last_of(scene)))
}

/// An agent has approvals too, for the writes that its model chooses.
fn is_approval(scene: Scene) -> bool {
    scene.stop.cell.mark.role == Role::Approve
}

fn keyword(scene: Scene, effect: &Effect) -> &'static str {
    if is_approval(scene) { "approve" } else { effect.keyword() }
}

/// Why one attempt gave no value. `recorded` is the refusal of its answer, if the receipt has that.
pub(in crate::trace) fn of_attempt(
    scene: Scene,
    attempt: &receipt::Effect,
    recorded: Option<&Error>,
) -> Option<Explanation> {
    let effect = scene.effect()?;
    match (&attempt.result, effect) {
        (Err(error), _) => Some(match Reason::of(error) {
            Some(Reason::NoExecutor) => no_executor(scene, effect),
            Some(Reason::AnswerNotScripted { .. }) => not_scripted(scene, keyword(scene, effect)),
            _ => Explanation::new(phrase![
                format!(
                    "the executor `{}` could not answer this `{}`: ",
                    attempt.executor,
                    keyword(scene, effect)
                ),
                Phrase::quoting(&error.message)
            ]),
        }),
        (Ok(answer), _) if is_approval(scene) => Some(Explanation::new(phrase![
            "the answer to this `approve` is ",
            answer,
            format!(", but must be {VERDICTS}")
        ])),
        (Ok(answer), Effect::Generate { output, .. }) => {
            dialogue::late_call(scene, answer).or_else(|| labels::missed(scene, answer)).or_else(|| {
                let (cause, message) = dialogue::misfit(scene, answer)?;
                let has_schema = output.as_ref().is_some_and(|output| output.ty.has_schema());
                (!has_schema || recorded.is_none_or(|error| message == error.message)).then_some(cause)
            })
        }
        (Ok(answer), _) => decision(scene, answer),
    }
}

/// A decision that the cell after the model's refused.
pub(super) fn refused_decision(scene: Scene) -> Option<Explanation> {
    let once =
        "`max_attempts` does not ask again for a decision that is refused like this; a `try` handles it";
    Some(decision(scene, scene.input("raw")?)?.notes((dispatch(scene)?.attempts > 1).then(|| once.into())))
}

fn dispatch(scene: Scene<'_>) -> Option<&Dispatch> {
    match scene.effect()? {
        Effect::Generate { .. } if is_approval(scene) => None,
        Effect::Generate { dispatch, .. }
        | Effect::Decide { dispatch, .. }
        | Effect::Approve { dispatch, .. } => Some(dispatch),
        Effect::Call { .. } | Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => None,
    }
}

fn no_executor(scene: Scene, effect: &Effect) -> Explanation {
    let route = dispatch(scene).and_then(|dispatch| dispatch.route.as_ref());
    let (need, executor) = match route {
        Some(route) => (format!("the route {}", quoted(route)), format!("an executor named `{route}`")),
        None if is_approval(scene) => ("someone to ask".into(), "an executor for approvals".into()),
        None => ("a model".into(), "an executor".into()),
    };
    let (keyword, name) = (keyword(scene, effect), script_key(scene));
    Explanation::new(format!("this `{keyword}` needs {need}, and the run had no executor for it"))
        .help(format!("give the run {executor}, or scripted answers with one under \"{name}\""))
}

/// What a file of scripted answers calls this effect.
fn script_key(Scene { run, stop, .. }: Scene) -> Text {
    asker_at(run.db, run.entry, &stop.scope.path(&stop.cell.id))
        .map_or_else(|| stop.cell.id.clone(), |it| it.name)
}

fn not_scripted(scene: Scene, keyword: &str) -> Explanation {
    let (id, name) = (&scene.stop.cell.id, script_key(scene));
    let same_id = scene.run.attempts().filter(|(path, _)| path.rsplit('/').next() == Some(id));
    match same_id.filter(|(_, attempt)| attempt.result.is_ok()).count() as u64 {
        0 => Explanation::new(format!("no answer was scripted for this `{keyword}`"))
            .help(format!("add one under \"{name}\" in the scripted answers")),
        used => Explanation::new(format!(
            "the scripted answers for this `{keyword}` ran out after {}",
            counted(used, "call")
        ))
        .help(format!("add to the list under \"{name}\": each call takes the next answer")),
    }
}

/// The first fault in the answer to a `decide`.
fn decision(scene: Scene, response: &Value) -> Option<Explanation> {
    let Effect::Decide { form, .. } = scene.effect()? else { return None };
    let answer = response.get("answers").and_then(|answers| answers.get("answer"));
    let Some(answer) = answer.filter(|answer| answer.as_map().is_some()) else {
        let headline = phrase!["the model's answer is ", response, ", which is not a decision"];
        return Some(Explanation::new(headline).help(shape(form)));
    };
    let (verdict, labels): (_, Vec<&Text>) = match form {
        DecideForm::Choice(choices) => ("choice", choices.iter().map(|(label, _)| &label.text).collect()),
        DecideForm::Score(levels) => ("score", levels.iter().map(|level| &level.text).collect()),
        DecideForm::Missing | DecideForm::Noul => {
            return probability("`noul` probability", answer.get("noul")).map(Explanation::new);
        }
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
        DecideForm::Missing | DecideForm::Noul | DecideForm::Score(_) => given
            .as_number()
            .is_none()
            .then(|| phrase!["the model's score is ", given, ", but must be a number"]),
    };
    if let Some(fault) = wrong_verdict.or_else(|| probability("confidence", answer.get("confidence"))) {
        return Some(Explanation::new(fault));
    }
    let all = answer.get("probabilities")?;
    let is_position = |key: &Text| key.parse::<usize>().is_ok() && !labels.contains(&key);
    let by_position = all.as_map().is_some_and(|all| all.keys().any(is_position)).then(|| {
        let members: Vec<_> = labels.iter().map(|label| format!("{}: P", quoted(label))).collect();
        format!(
            "the probabilities are keyed by position, but must be keyed by label: {{{}}}",
            members.join(", ")
        )
    });
    let fault = |label: &&Text| probability(&format!("probability for {}", quoted(label)), all.get(label));
    let fault = labels.iter().find_map(fault)?;
    Some(
        Explanation::new(by_position.map_or(fault, Phrase::from))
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
        DecideForm::Missing | DecideForm::Noul => r#""noul": P"#,
    };
    format!(r#"a decision is {{"answers": {{"answer": {{{members}}}}}}}, with each P from 0 to 1"#)
}

pub(in crate::trace) fn of_suspension(scene: Scene) -> Option<Explanation> {
    let (effect, attempt) = (scene.effect()?, scene.attempts().last()?);
    let reason = attempt.result.as_ref().err().filter(|_| attempt.is_suspension())?;
    let (id, keyword) = (&scene.stop.cell.id, effect.keyword());
    let (cause, speaker) = match (effect, tool::called(scene)) {
        (Effect::Generate { .. }, _) if is_approval(scene) => {
            let name = &scene.stop.cell.callee(scene.module)?.name.text;
            let cause =
                Explanation::new(format!("the run is waiting for approval of the agent's call of `{name}`"));
            (proposing(scene, cause, "the arguments are "), "the executor")
        }
        (_, Some(tool)) => (tool::waiting(scene, tool), "the tool"),
        (Effect::Approve { question, .. }, _) => {
            let cause = Explanation::new(format!("the run is waiting for approval: {}", quoted(question)));
            let deadline =
                scene.input(WITHIN).map(|time| phrase!["it is false unless it is answered within ", time]);
            (proposing(scene, cause, "the proposal is ").notes(deadline), "the executor")
        }
        _ => {
            let executor = &attempt.executor;
            let cause = Explanation::new(format!(
                "the run is waiting for the executor `{executor}` to answer this `{keyword}`"
            ));
            (cause.help(format!("resume the run once there is an answer for \"{id}\"")), "the executor")
        }
    };
    let wake = attempt.wake.iter().map(|handle| phrase!["it can be woken through ", &Value::from(handle)]);
    Some(cause.notes([phrase![speaker, " said: ", Phrase::quoting(&reason.message)]]).notes(wake))
}

/// Whoever decides needs more of the proposal than other values get.
fn proposing(scene: Scene, cause: Explanation, lead: &str) -> Explanation {
    let proposal = scene.input("context").map(|it| phrase![lead, Phrase::quoting(&it.canonical())]);
    let id = &scene.stop.cell.id;
    cause.notes(proposal).help(format!("resume the run with {VERDICTS} as the answer for \"{id}\""))
}
