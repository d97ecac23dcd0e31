//! The calls, loops and `try`s that a cell lies in.

use algal_compiler::hir::{Effect, kebab};
use algal_compiler::lower::Role;

use super::Remark;
use super::locate::{Descent, Route};
use super::phrase::{Phrase, phrase};
use super::run::{Run, Scene};

/// Innermost first. The child of a tool call is left out, because its cells stand for that same call.
pub(super) fn callers<'a>(run: Run<'a>, route: &Route<'a>) -> Vec<Remark> {
    let written =
        route.descents.iter().rev().filter(|descent| {
            !descent.caller.scope.wrapper && descent.caller.cell.mark.role != Role::ToolCall
        });
    let remark = |descent: &Descent<'a>| {
        let scene = run.scene(descent.caller);
        Some(Remark { location: scene.location(), phrase: describe(scene, descent)? })
    };
    written.filter_map(remark).collect()
}

/// "`each share` at item 2, where `table` is …".
fn describe(scene: Scene, descent: &Descent) -> Option<Phrase> {
    let effect = scene.effect()?;
    if let Some(callee) = scene.stop.cell.mark.offer.and_then(|_| scene.stop.cell.callee(scene.module)) {
        let call = format!("`{}`, which the agent chose", callee.name.text);
        return Some(match scene.input("arguments") {
            Some(arguments) => phrase![call, ", with ", arguments],
            None => call.into(),
        });
    }
    let form = if let Effect::Call { callee, .. } = effect {
        format!("`{} {}`", effect.keyword(), callee.name.text)
    } else {
        format!("`{}`", effect.keyword())
    };
    let Some(index) = descent.index else { return Some(form.into()) };
    let item = |port: &str| scene.input(port)?.as_list()?.get(index as usize);
    let (when, name, verb, value) = match effect {
        Effect::Repeat(repeat) => {
            let state = scene.run.receipt.output(&descent.child.path("input"), "state");
            let round = format!("in round {} of at most {}", index + 1, repeat.max_rounds);
            (round, &scene.module[repeat.state].name, "starts as", state)
        }
        Effect::Loop { item: binder, .. } => {
            (format!("at item {}", index + 1), &scene.module[*binder].name, "is", item("item"))
        }
        Effect::Call { over: Some(over), .. } => {
            let parameter = over.parameter.as_ref()?;
            (format!("at item {}", index + 1), parameter, "is", item(&kebab(&parameter.text)))
        }
        Effect::Generate { .. } => {
            let (word, most) = (scene.turn_word(), scene.most_turns());
            return Some(format!("{form} in {word} {} of at most {most}", index + 1).into());
        }
        Effect::Decide { .. } | Effect::Approve { .. } | Effect::Call { .. } | Effect::Try { .. } => {
            return Some(form.into());
        }
    };
    Some(match value {
        Some(value) => phrase![format!("{form} {when}, where `{}` {verb} ", name.text), value],
        None => format!("{form} {when}").into(),
    })
}
