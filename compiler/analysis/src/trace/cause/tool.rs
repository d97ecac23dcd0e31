//! Tools that failed, gave something that the host refuses, or are still to answer.

use algal_compiler::diagnostic::words::{counted, grouped, quoted};
use algal_compiler::hir::{Tool, kebab};
use algal_compiler::types::Declared;
use algal_contract::{Error, ErrorCode, Reason, Value};

use super::declared::is_recorded;
use super::misfit::{Misfit, Subject};
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;
use crate::trace::{Explanation, Phrase};

/// The tool whose call the cell belongs to.
pub(super) fn called(scene: Scene<'_>) -> Option<&Tool> {
    scene.module.tools.get(scene.stop.cell.callee(scene.module)?.tool?)
}

pub(super) fn result_of(tool: &Tool) -> Subject {
    Subject::Other(format!("the result of `{}`", tool.name.text))
}

pub(super) fn failure(scene: Scene, error: &Error) -> Option<Explanation> {
    let tool = called(scene)?;
    let (name, id) = (&tool.name.text, quoted(&tool.id));
    let refused = |what: &str| {
        Explanation::new(phrase![
            format!("the host's signature for {id} refuses {what} `{name}`: "),
            scene.run.message(error)
        ])
        .help("compare the declaration with that signature")
    };
    let is_mismatch = error.code == ErrorCode::TypeMismatch;
    let cause = match scene.attempts().last().map(|attempt| &attempt.result) {
        Some(Err(reported)) if reported != error => return None,
        Some(Err(_)) if matches!(Reason::of(error), Some(Reason::OutputNotScripted { tool: id, .. }) if id == tool.id) => {
            Explanation::new(format!("no output was scripted for this call of `{name}`"))
                .help(format!("add one to the script of {id}, under the canonical JSON of the inputs"))
        }
        Some(Err(_)) => {
            Explanation::new(phrase![format!("the tool `{name}` failed: "), Phrase::quoting(&error.message)])
        }
        Some(Ok(outputs)) if is_mismatch => wrong_output(scene, tool, outputs, error)
            .unwrap_or_else(|| refused("the result of").notes([phrase!["it gave ", outputs]])),
        Some(Ok(outputs)) => too_large(name, outputs, error)?,
        None if is_mismatch => refused("an argument of"),
        None => return None,
    };
    Some(at_call(scene, cause))
}

/// The host checks each output on its own, before the program sees the record.
fn wrong_output(scene: Scene, tool: &Tool, outputs: &Value, error: &Error) -> Option<Explanation> {
    let ty @ Declared::Record(record) = &tool.interface.as_ref()?.result else { return None };
    record.fields.iter().find_map(|field| {
        let port = kebab(&field.name.text);
        let misfit = Misfit::find(&field.ty, outputs.get(&port)?)
            .filter(|misfit| is_recorded(scene, &port, &field.ty, misfit, error))?;
        Some(misfit.within(field).cause(scene.run.db, &result_of(tool), (ty, None)))
    })
}

fn too_large(name: &str, outputs: &Value, error: &Error) -> Option<Explanation> {
    let Reason::ToolOutputTooLarge { max, .. } = Reason::of(error)? else { return None };
    let (size, most) = (counted(outputs.size() as u64, "byte"), grouped(max as u64));
    let cause = Explanation::new(format!("the tool `{name}` gave {size}, but the host allows it {most}"));
    Some(cause.help("ask the tool for less, or raise `maxOutputBytes` in its signature"))
}

pub(super) fn waiting(scene: Scene, tool: &Tool) -> Explanation {
    let cause = Explanation::new(format!("the run is waiting for the tool `{}`", tool.name.text));
    at_call(scene, cause).help("resume the run once the tool can answer")
}

/// Points at the call and gives its arguments, less the handles of capabilities.
fn at_call(scene: Scene, cause: Explanation) -> Explanation {
    let parameters =
        called(scene).and_then(|tool| tool.interface.as_ref()).into_iter().flat_map(|it| &it.parameters);
    let arguments = parameters.filter(|(_, ty)| !matches!(ty, Declared::Cap(_))).filter_map(|(name, _)| {
        Some(phrase![format!("the argument `{}` is ", name.text), scene.input(&kebab(&name.text))?])
    });
    cause.remark(scene.location(), "called here").notes(arguments)
}
