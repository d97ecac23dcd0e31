//! Approvals, and the wishes of a coding agent that stands for a model, as the editor's permission requests.

use std::sync::{Arc, Mutex};

use algal::acp::Permission;
use algal::contract::dialogue::EXPIRED;
use algal::{EffectKind, ErrorCode, Executor, Reply, Request, Result, Value, process};

use crate::editor::{Editor, Question, Silence};
use crate::locked;
use crate::markdown::indented;
use crate::transcript::{Call, Entry, Fate, Transcript, clipped};

const APPROVE: &str = "approve";
const ALLOW: &str = "allow";

/// The kinds of wish that change nothing.
const LOOKING: [&str; 3] = ["read", "search", "think"];

#[derive(Clone)]
pub(crate) struct Approver {
    pub(crate) editor: Editor,
    pub(crate) transcript: Arc<Mutex<Transcript>>,
}

impl Executor for Approver {
    fn id(&self) -> &str {
        "editor"
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind == EffectKind::Gate
    }

    fn execute(&self, request: &Request) -> Reply {
        let (document, can_expire) = (&request.document, request.deadline.is_some());
        let labels = document.get("output").and_then(|output| output.get("labels")?.as_list());
        let labels = labels.into_iter().flatten().filter_map(Value::as_str);
        let (yes, noes): (Vec<_>, Vec<_>) =
            labels.filter(|label| !can_expire || *label != EXPIRED).partition(|label| *label == APPROVE);
        let subject = process::Question::subject_of(document);
        let question = Question {
            title: document.get("prompt").and_then(Value::as_str).unwrap_or_default(),
            subject: &subject.as_str().map_or_else(|| indented(&subject), String::from),
            yes: yes.first().copied(),
            noes: &noes,
            patience: request.timeout,
        };
        match self.editor.ask(&question, &request.cancel) {
            Ok(label) => {
                let fate = if label == APPROVE { Fate::Done } else { Fate::Failed };
                self.record(&question, label, fate).map(|()| label.into()).into()
            }
            Err(Silence::Cancelled) => Reply::cancelled(),
            Err(Silence::TooLate) if can_expire => Reply::answer(EXPIRED),
            Err(Silence::TooLate | Silence::Unusable) => {
                // No `try` handles this, so no program can take it for a yes.
                Reply::error(ErrorCode::EffectUnbound, "the editor gave no answer").without_retry()
            }
        }
    }
}

impl Approver {
    /// Leave to change something is on record, as a write, before it is given.
    pub(crate) fn permits(&self, wish: &Permission, request: &Request) -> bool {
        let question = Question {
            title: &wish.title,
            subject: &wish.account().join("\n"),
            yes: Some(ALLOW),
            noes: &["refuse"],
            patience: request.timeout,
        };
        let Ok(choice) = self.editor.ask(&question, &request.cancel) else { return false };
        let fate = match choice {
            ALLOW if LOOKING.contains(&wish.kind) => Fate::Done,
            ALLOW => Fate::Allowed,
            _ => Fate::Failed,
        };
        self.record(&question, choice, fate).is_ok() && choice == ALLOW
    }

    fn record(&self, question: &Question, choice: &str, fate: Fate) -> Result<()> {
        locked(&self.transcript).add(Entry::Called(Call {
            id: self.editor.next_call_id(),
            tool: question.title.into(),
            is_write: fate == Fate::Allowed,
            inputs: clipped(question.subject.into()),
            fate,
            result: choice.into(),
        }))
    }
}
