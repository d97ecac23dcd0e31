//! Errors about a host's set-up, placed in the source and ending with what to do.

use algal_contract::{Error, ErrorCode, Reason, Result};
use algal_runtime::{Lack, Need};

use super::Host;
use crate::program::Program;

const MAX_LACKS: usize = 10;

/// What would mend an error. How that is done depends on who uses the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy<'a> {
    /// Supply a tool of which the host has only the signature.
    Tool,
    /// Supply a tool that only the source declares.
    DeclaredTool,
    /// Have someone answer an approval.
    Approver,
    /// Supply a first model, or a scripted answer under this key.
    Model(&'a str),
    /// Say where a process's project is now.
    Project,
    /// Give a process the override that it does not remember. These are the commands' flags for it.
    Withheld(&'a [String]),
}

pub(super) fn plain(remedy: Remedy) -> String {
    match remedy {
        Remedy::Tool | Remedy::DeclaredTool => "add it to algal.toml, or with `HostBuilder::tool`",
        Remedy::Approver => {
            "add an executor that serves only approvals, or start a process, which waits for it"
        }
        Remedy::Model(_) => "name one in algal.toml, or add one with `HostBuilder::model`",
        Remedy::Project => "if it has moved, give its folder as `project` in `ProcessOptions`",
        Remedy::Withheld(_) => "set `executor` in the host's overrides again",
    }
    .into()
}

impl Host {
    pub(crate) fn advise(&self, mut error: Error, remedy: Remedy) -> Error {
        error.message = format!("{}; {}", error.message, (self.shared.added.advice)(remedy));
        error
    }

    /// Refuses a run for all that it lacks, each at its place. `models` are the names of the executors and routes.
    pub(super) fn refuse_lacks(&self, lacks: &[Lack], program: &Program, models: &[String]) -> Result<()> {
        if lacks.is_empty() {
            return Ok(());
        }
        let sentence = |lack: &Lack| {
            let subject = match program.place(&lack.path) {
                Some(place) => format!("{place}: this"),
                None => format!("{}: cell `{}`", program.path.display(), lack.path),
            };
            let advice = match lack.need {
                _ if lack.fault.is_some() => return format!("{subject} {}", lack.complaint()),
                Need::Tool(_) => (self.shared.added.advice)(Remedy::Tool),
                Need::Approval => (self.shared.added.advice)(Remedy::Approver),
                Need::Model | Need::Route(_) if models.is_empty() => {
                    (self.shared.added.advice)(Remedy::Model(&program.script_key(&lack.path)))
                }
                Need::Model | Need::Route(_) => format!(
                    "the executors are `{}`, and `[routes]` in algal.toml maps a route to one",
                    models.join("`, `")
                ),
            };
            format!("{subject} {}; {advice}", lack.complaint())
        };
        let sentences: Vec<String> = lacks.iter().take(MAX_LACKS).map(sentence).collect();
        Err(Error::new(ErrorCode::EffectUnbound, sentences.join(". ") + ". Nothing was run"))
    }

    /// Words `TOOL_UNKNOWN` for someone who has declared the tool in source.
    pub(crate) fn explain(&self, program: &Program, error: Error) -> Error {
        let Some(Reason::UnknownTool { tool, .. }) = Reason::of(&error) else { return error };
        let declared = program.tools().iter().find(|declared| declared.name == tool);
        let Some((tool, source)) = declared.zip(program.source.as_ref()) else { return error };
        let (place, name) = (source.files.place(&tool.location), &tool.name);
        let message =
            format!("{place}: the host has no tool \"{name}\", and a declaration does not supply one");
        self.advise(Error::new(error.code, message), Remedy::DeclaredTool)
    }
}
