//! One conversation: showing it again, and taking a turn.

use std::sync::{Arc, Mutex};

use agent_client_protocol::Client;
use agent_client_protocol::v1::ConnectionTo;
use algal::{Cancel, Chat, Error, Result, Run, RunOptions, Value};

use crate::approver::Approver;
use crate::compaction::shorten;
use crate::editor::{Editor, Question};
use crate::markdown::{fenced, indented};
use crate::transcript::{Ending, Entry, Outcome, Transcript, Turn};
use crate::watcher::Watcher;
use crate::{Agent, locked};

const GO_ON: &str = "run it";

pub(crate) struct Session {
    editor: Editor,
    transcript: Arc<Mutex<Transcript>>,
    chat: Chat,
    /// The `history` among the arguments, which every conversation starts with.
    opening: Vec<Value>,
}

impl Session {
    /// It fails if a run could not start, as for lack of a credential.
    pub(crate) fn new(
        agent: &Agent,
        connection: ConnectionTo<Client>,
        transcript: Transcript,
    ) -> Result<Session> {
        let editor = Editor::new(connection, &transcript.id, agent.reveal)?;
        let transcript = Arc::new(Mutex::new(transcript));
        let approver = Approver { editor: editor.clone(), transcript: transcript.clone() };
        let host = agent.host.with_approver(approver.clone());
        let host = host.with_permit(move |wish, request| approver.permits(wish, request));
        let chat = host.converse(&agent.program, agent.arguments.clone(), &agent.options)?;
        Ok(Session { editor, transcript, opening: chat.history().into(), chat })
    }

    /// Shows every turn, and runs nothing.
    pub(crate) fn replay(&self) {
        for turn in &locked(&self.transcript).turns {
            self.editor.quote_user(&turn.prompt);
            for call in &turn.calls {
                self.editor.begin_call(call);
                self.editor.end_call(call);
            }
            let ending = turn.ending.as_ref();
            self.editor.say(&ending.map_or("The run was interrupted.".into(), |it| shown(&it.outcome)));
            self.sign_off(turn.loose_writes(), ending);
        }
    }

    /// Runs the program once. A run is never resumed, so nothing that it sent is sent again.
    pub(crate) fn take_turn(&mut self, agent: &Agent, prompt: &str, cancel: &Cancel) -> Result<Ending> {
        let _floor = locked(&self.transcript).take_floor()?;
        let mut history =
            Vec::from_iter(self.opening.iter().cloned().chain(locked(&self.transcript).history()));
        // The rest is for the program's own instruction and context.
        let room = agent.program.manifest().budgets().max_context_bytes * 3 / 4;
        let is_compacted = shorten(&mut history, room.saturating_sub(prompt.len()));
        self.chat.go_on_from(history);
        self.chat.check_fits(prompt)?;
        if !self.may_go_on(cancel) {
            self.editor.say("Nothing was run.");
            return Ok(Ending { outcome: Outcome::Cancelled, was_cancelled: true, receipt: None });
        }
        if is_compacted && agent.program.history().is_ok() {
            self.editor
                .think("The conversation is long, so its oldest messages are shortened or left out.\n\n");
        }
        locked(&self.transcript).add(Entry::Prompted(prompt.into()))?;

        let watcher = Watcher::new(&self.editor, self.transcript.clone(), &agent.program, cancel.clone());
        let watcher = Arc::new(Mutex::new(watcher));
        let listener = watcher.clone();
        let options = RunOptions {
            cancel: Some(cancel.clone()),
            on_event: Some(Arc::new(move |event| locked(&listener).hear(event))),
            whole_answers: false,
            ..agent.options.clone()
        };
        let run = self.chat.say_with(prompt, &options);
        let kept = run.as_ref().ok().map(|run| agent.host.keep(run)).transpose();
        let (outcome, was_cancelled) = (outcome(run, cancel), cancel.is_cancelled());
        let ending = Ending { outcome, was_cancelled, receipt: kept.clone().unwrap_or_default() };

        let mut watcher = locked(&watcher);
        let mut transcript = locked(&self.transcript);
        let recorded = transcript.add(Entry::Ended(ending.clone()));
        // The person gets the result even if the store did not.
        let rest = watcher.stream.rest(&shown(&ending.outcome));
        if !rest.is_empty() {
            self.editor.say(&rest);
        }
        self.sign_off(transcript.turns.last().and_then(Turn::loose_writes), Some(&ending));
        match watcher.fault.take().or(kept.err()).or(recorded.err()) {
            Some(Error { code, message, .. }) => {
                Err(Error::new(code, format!("the run was not stored: {message}")))
            }
            None => Ok(ending),
        }
    }

    /// People send a prompt again when it seems to have done nothing, and a new run would then repeat its writes.
    fn may_go_on(&self, cancel: &Cancel) -> bool {
        let Some(writes) = locked(&self.transcript).loose_writes() else {
            return true;
        };
        let question = Question {
            title: "A new run may repeat the writes of a turn that did not finish. Run it?",
            subject: &writes,
            yes: Some(GO_ON),
            noes: &["do not run it"],
            patience: None,
        };
        matches!(self.editor.ask(&question, cancel), Ok(GO_ON))
    }

    fn sign_off(&self, loose_writes: Option<String>, ending: Option<&Ending>) {
        loose_writes.inspect(|writes| self.editor.say(&format!("\n\n{}", fenced("", writes))));
        ending.and_then(|it| it.receipt).inspect(|it| self.editor.say(&format!("\n\nReceipt: `{it}`")));
    }
}

fn outcome(run: Result<Run>, cancel: &Cancel) -> Outcome {
    let was_stopped =
        cancel.is_cancelled() && run.as_ref().is_ok_and(|it| it.outcome() == algal::Outcome::Suspended);
    match run.and_then(|run| run.output::<Value>()) {
        Ok(result) => {
            result.as_str().map_or_else(|| Outcome::Json(result.canonical()), |it| Outcome::Text(it.into()))
        }
        Err(_) if was_stopped => Outcome::Cancelled,
        Err(error) => Outcome::Failed(error.message),
    }
}

fn shown(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Text(text) => text.clone(),
        Outcome::Json(json) => fenced(
            "json",
            &algal::contract::json::parse(json).map_or_else(|_| json.clone(), |it| indented(&it)),
        ),
        Outcome::Failed(reason) => format!("The run gave no result.\n\n{}", fenced("", reason)),
        Outcome::Cancelled => "The run was cancelled.".into(),
    }
}
