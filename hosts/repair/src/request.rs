//! What a person asks for, and whether that is sound.

use std::path::PathBuf;

use algal::command::Secrets;
use algal::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

const MAX_TASK_BYTES: usize = 32 << 10;
const MAX_CHECKS: usize = 16;
const MAX_CHECK_BYTES: usize = 1024;
const MAX_PROTECTED: usize = 64;
const OPERATORS: [char; 8] = [';', '&', '|', '<', '>', '$', '`', '\n'];

/// All that is fixed before any coding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The top folder of a git repository, which is only read.
    pub repo: PathBuf,
    /// Without one, the repository's HEAD, which must then stay where it is.
    pub commit: Option<String>,
    /// What the agent is told.
    pub task: String,
    /// Who codes.
    pub agent: Agent,
    /// A shell command that tells what became of a launch, by its key.
    pub lookup: Option<String>,
    /// Each is a program and its arguments.
    pub checks: Vec<Vec<String>>,
    /// What the patch may not touch, as patterns of `.gitignore`. Each must cover a file of the commit.
    pub protect: Vec<String>,
    /// The same, for paths that need not exist.
    pub forbid: Vec<String>,
    /// How often the agent may be shown failing checks, at most 15.
    pub rounds: u8,
    /// On time and on size.
    pub limits: Limits,
}

/// A coding agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Agent {
    /// A shell command, which gets the task on standard input.
    Command(String),
    /// One that speaks the Agent Client Protocol.
    Acp {
        /// The shell command that starts it.
        command: String,
        /// Whether it is granted more than reading and changing the files of its checkout.
        allows_all: bool,
    },
}

/// What an agent, a check and a patch may take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// For one launch.
    pub agent_seconds: u64,
    /// For one run of one check.
    pub check_seconds: u64,
    /// What either may print.
    pub output_bytes: u32,
    /// The patch's size.
    pub patch_bytes: u32,
    /// How many files it may change.
    pub files: u32,
}

/// A check's words, split as a shell would split them. No shell runs it, so what only a shell understands is refused.
pub fn argument_list(line: &str) -> Result<Vec<String>> {
    let words = shlex::split(line).ok_or_else(|| refused("it has a quote that is not closed"))?;
    let Some(program) = words.first() else { return Err(refused("it is empty")) };
    let operator = bare_operator(line.trim()).map(|it| it.escape_debug().to_string());
    match operator.or(Some(program.clone()).filter(|word| word.contains('='))) {
        Some(word) => Err(refused(format!(
            "a check is run with no shell, so `{word}` would mean nothing; write it as: sh -c {}",
            shlex::try_quote(line).unwrap_or_default()
        ))),
        None => Ok(words),
    }
}

/// The first that is neither quoted nor escaped.
fn bare_operator(line: &str) -> Option<char> {
    let (mut quote, mut characters) = (None, line.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, _) if OPERATORS.contains(&character) => return Some(character),
            _ => {}
        }
    }
    None
}

impl Agent {
    pub(crate) fn command(&self) -> &str {
        let (Agent::Command(command) | Agent::Acp { command, .. }) = self;
        command
    }
}

impl Request {
    pub(crate) fn check(&self) -> Result<()> {
        let checks = Vec::from_iter(self.checks.iter().map(|words| words.join(" ")));
        let faults = [
            (self.task.trim().is_empty(), "the task is empty".into()),
            (self.task.len() > MAX_TASK_BYTES, format!("the task is longer than {MAX_TASK_BYTES} bytes")),
            (self.agent.command().trim().is_empty(), "the agent's command is empty".into()),
            (!(1..=MAX_CHECKS).contains(&checks.len()), format!("there must be 1 to {MAX_CHECKS} checks")),
            (
                checks.iter().any(|line| !(1..=MAX_CHECK_BYTES).contains(&line.len())),
                format!("a check must have 1 to {MAX_CHECK_BYTES} bytes; put a longer one in a script"),
            ),
            (
                self.protect.len() + self.forbid.len() > MAX_PROTECTED,
                format!("at most {MAX_PROTECTED} paths can be protected"),
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            return Err(refused(fault));
        }
        let commands = [self.agent.command()].into_iter().chain(self.lookup.as_deref());
        let mut commands = commands.chain(checks.iter().map(String::as_str));
        let spelled = Secrets::variable_in(&self.task)
            .or_else(|| commands.find_map(|it| Secrets::variable_in(it).or_else(|| credential_set_by(it))));
        spelled.map_or(Ok(()), |name| {
            Err(refused(format!(
                "the task or a command spells out a credential, in `{name}`, and would be stored; have the command read it from the environment"
            )))
        })
    }
}

/// As in `API_KEY=sk-123 agent` or `agent --api-key=sk-123`, but not `API_KEY=$OTHER agent`.
fn credential_set_by(command: &str) -> Option<String> {
    let mut assignments = command.split_whitespace().filter_map(|word| word.split_once('='));
    let set =
        assignments.find(|(name, value)| Secrets::guess(name, value).is_some_and(|it| !it.contains('$')));
    set.map(|(name, _)| name.into())
}

pub(crate) fn refused(reason: impl Into<String>) -> Error {
    Error::new(ErrorCode::ParseFailed, reason.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_operators_are_refused() {
        assert_eq!(argument_list("grep -q 'a && b' f").unwrap(), ["grep", "-q", "a && b", "f"]);
        assert_eq!(argument_list(r"find . -exec true \;").unwrap().last().unwrap(), ";");
        for line in [
            "make && make test",
            "make; make test",
            "make\nmake test",
            "make $GOAL",
            "make > log",
            "CI=1 make",
            "make 'test",
            " ",
        ] {
            assert!(argument_list(line).is_err(), "{line}");
        }
    }

    #[test]
    fn a_credential_is_told_from_a_reference_to_one() {
        assert_eq!(credential_set_by("API_KEY=sk-1234567 agent").as_deref(), Some("API_KEY"));
        assert_eq!(credential_set_by("agent --token=abcdefgh").as_deref(), Some("--token"));
        assert_eq!(credential_set_by("API_TOKEN=$WORK_TOKEN agent --sort-key=created_at"), None);
    }
}
