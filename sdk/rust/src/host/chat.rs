//! A conversation with a program, which takes one run for each turn.

use std::sync::Arc;

use algal_contract::admit::Node;
use algal_contract::dialogue::HISTORY;
use algal_contract::manifest::{Cell, CellKind, Endpoint, PortType};
use algal_contract::{Error, ErrorCode, Result, Value, value};

use super::running::Start;
use super::{Host, RunOptions};
use crate::program::{Arguments, Parameter, Program};
use crate::run::Run;
use crate::script::Script;

/// The most that a history may take as JSON, and the most messages. Any expression can then read it.
const MAX_BYTES: usize = 65_000;
const MAX_MESSAGES: usize = 1_000;
/// What a port holds, less a margin.
const MOST_BYTES: usize = 250_000;

/// A conversation of any length with a program that has a parameter `history`, a list of `{role, content}`.
pub struct Chat {
    host: Host,
    program: Program,
    arguments: Arguments,
    /// The parameter `history`, and the one that takes each line by itself. It has one or both.
    target: Option<Endpoint>,
    line_target: Option<Endpoint>,
    history: Vec<Value>,
    max_bytes: usize,
    max_messages: usize,
    /// Its queues run through all the turns.
    script: Option<Arc<Script>>,
    options: RunOptions,
}

impl Host {
    /// Begins a conversation. `arguments` has the other parameters, and may have a `history` to go on from.
    ///
    /// # Errors
    ///
    /// If the program has no such parameter, and as for [`run`](Self::run).
    pub fn chat(&self, program: &Program, arguments: Arguments, options: &RunOptions) -> Result<Chat> {
        program.check_runnable()?;
        self.begin_chat(program, Some(program.history()?), None, arguments, options)
    }

    /// The same for more programs. If one text parameter has no value, each line goes there, and a `history` gets only
    /// the turns before it. Such a program need have no `history`.
    ///
    /// # Errors
    ///
    /// As for [`Program::line_parameter`] and [`run`](Self::run).
    pub fn converse(&self, program: &Program, arguments: Arguments, options: &RunOptions) -> Result<Chat> {
        program.check_runnable()?;
        let line_target = program.line_parameter(&arguments)?.map(|parameter| parameter.target);
        self.begin_chat(program, program.history().ok(), line_target, arguments, options)
    }

    fn begin_chat(
        &self,
        program: &Program,
        parameter: Option<Parameter>,
        line_target: Option<Endpoint>,
        mut arguments: Arguments,
        options: &RunOptions,
    ) -> Result<Chat> {
        let (target, port) = parameter.map(|it| (it.target, it.port)).unzip();
        let earlier = target.as_ref().and_then(|it| arguments.get(it)).cloned().unwrap_or_else(|| value!([]));
        let history = earlier.as_list().map(|it| it.to_vec()).ok_or_else(|| {
            Error::new(
                ErrorCode::TypeMismatch,
                "the `history` to go on from must be a list of {role, content}",
            )
        })?;
        target.iter().for_each(|target| arguments.set(target, earlier.clone()));
        line_target.iter().for_each(|target| arguments.set(target, "".into()));
        if program.has_source() {
            arguments.check_complete(program)?;
        }
        let declared = match port.map(|port| &port.ty) {
            Some(PortType::Json(Some(schema))) => schema.document().get("maxItems").and_then(Value::as_u64),
            _ => None,
        };
        // A request that takes turns drops old ones itself and tells the model, so it is given more than it has room for.
        let takes_turns = |cell: &Cell, _: &Node| matches!(&cell.kind, CellKind::Agent(it) if it.inputs.get(HISTORY).is_some());
        let (max_bytes, most) =
            match program.admit_alone().is_ok_and(|it| it.gives_extended_room() && it.any_cell(&takes_turns))
            {
                true => (
                    (program.manifest.budgets().max_context_bytes * 5 / 4).clamp(MAX_BYTES, MOST_BYTES),
                    usize::MAX,
                ),
                false => (MAX_BYTES, MAX_MESSAGES),
            };
        let max_messages = declared.map_or(most, |declared| (declared as usize).clamp(1, most));
        let script = self.script(program, None)?;
        self.ready(program, None, options, script.clone())?;
        let (host, program, options) = (self.clone(), program.clone(), options.clone());
        Ok(Chat {
            host,
            program,
            arguments,
            target,
            line_target,
            history,
            max_bytes,
            max_messages,
            script,
            options,
        })
    }
}

impl Program {
    /// The parameter `history`, which a [`Chat`] fills.
    ///
    /// # Errors
    ///
    /// `INTERFACE_MISMATCH` if it has none that takes a conversation.
    pub fn history(&self) -> Result<Parameter<'_>> {
        let turns = [message("user", "Hello"), message("assistant", "Hello"), message("user", "Goodbye")];
        let takes = |it: &Parameter| {
            [&turns[..1], &turns].iter().any(|turns| it.port.check(&turns.iter().collect(), &HISTORY).is_ok())
        };
        self.parameter(HISTORY).ok().filter(takes).ok_or_else(|| {
            let message = format!(
                "{}: a chat needs a parameter `history: [Message]`, with \
                 `record Message {{ role: text in [\"user\", \"assistant\"], content: text }}`",
                self.path.display()
            );
            Error::new(ErrorCode::InterfaceMismatch, message)
        })
    }

    /// The parameter that takes each line in [`Host::converse`], or `None` if lines go to the end of `history`.
    ///
    /// # Errors
    ///
    /// `INTERFACE_MISMATCH` if a line has nowhere to go, or another parameter would have no value.
    pub fn line_parameter(&self, arguments: &Arguments) -> Result<Option<Parameter<'_>>> {
        let mut open = arguments.missing(self);
        let has_history = match self.history() {
            Err(misfit) if open.iter().any(|it| it.name == HISTORY) => return Err(misfit),
            history => history.is_ok(),
        };
        open.retain(|it| it.name != HISTORY);
        let message = match &open[..] {
            [] if has_history => return Ok(None),
            [only] if only.port.check(&"Hello".into(), &only.name).is_ok() => return Ok(open.pop()),
            [] => "a prompt needs a parameter `history`, or a text parameter with no value and no default"
                .into(),
            _ => {
                let names: Vec<_> = open.iter().map(|it| it.name.as_str()).collect();
                format!(
                    "a prompt can fill one text parameter, and there is no value for `{}`",
                    names.join("`, `")
                )
            }
        };
        Err(Error::new(ErrorCode::InterfaceMismatch, format!("{}: {message}", self.path.display())))
    }
}

impl Chat {
    /// Runs the program on the conversation so far and this line, less the oldest messages if there is no room for them.
    ///
    /// The result is the assistant's message, as JSON unless it is text. A run with no result leaves the conversation as
    /// it was.
    ///
    /// # Errors
    ///
    /// For a line that does not fit by itself, and as for [`Host::run`].
    pub fn say(&mut self, line: &str) -> Result<Run> {
        self.say_with(line, &self.options.clone())
    }

    /// The same, with other options for this run, such as its own `cancel`.
    pub fn say_with(&mut self, line: &str, options: &RunOptions) -> Result<Run> {
        let mut history = self.with_line(line)?;
        let given = &history[..history.len() - usize::from(self.line_target.is_some())];
        self.target.iter().for_each(|target| self.arguments.set(target, given.iter().collect()));
        self.line_target.iter().for_each(|target| self.arguments.set(target, line.into()));
        let arguments = self.arguments.as_map().into();
        let ready = self.host.ready(&self.program, None, options, self.script.clone())?;
        let run = ready.execute(Start::Fresh(&arguments), options)?;
        if let Ok(result) = run.output::<Value>() {
            history.push(message(
                "assistant",
                &result.as_str().map_or_else(|| result.canonical(), String::from),
            ));
            self.history = history;
        }
        Ok(run)
    }

    /// The messages that it still has, oldest first.
    pub fn history(&self) -> &[Value] {
        &self.history
    }

    /// Replaces those messages, as with a conversation that was kept.
    pub fn go_on_from(&mut self, history: Vec<Value>) {
        self.history = history;
    }

    /// Finds a line that [`say`](Self::say) would refuse as too long.
    pub fn check_fits(&self, line: &str) -> Result<()> {
        self.with_line(line).map(drop)
    }

    /// The messages that there is room for, and then the line.
    fn with_line(&self, line: &str) -> Result<Vec<Value>> {
        let all = [&self.history[..], &[message("user", line)]].concat();
        let first = match self.line_target {
            Some(_) => self.first_kept(&self.history).unwrap_or(self.history.len()),
            None => self.first_kept(&all)?,
        };
        Ok(all[first..].into())
    }

    fn first_kept(&self, history: &[Value]) -> Result<usize> {
        // The opening bracket, and after each message a comma or the closing one.
        let sizes = history.iter().rev().scan(1, |size, message| {
            *size += message.size() + 1;
            Some(*size)
        });
        let first =
            history.len() - sizes.take_while(|size| *size <= self.max_bytes).take(self.max_messages).count();
        // A reply goes with the line that it answers.
        let begins =
            |at: &usize| *at == 0 || history[*at].get("role").and_then(Value::as_str) == Some("user");
        (first..history.len()).find(begins).ok_or_else(|| {
            let message =
                format!("the line is too long: a conversation has room for {} bytes", self.max_bytes);
            Error::new(ErrorCode::BudgetExhausted, message)
        })
    }
}

fn message(role: &str, content: &str) -> Value {
    value!({ "role": role, "content": content })
}
