//! Approvals, and the wishes of a coding agent that stands for a model, as the editor's permission requests.

use algal::acp::Permission;
use algal::contract::dialogue::EXPIRED;
use algal::{EffectKind, ErrorCode, Executor, Reply, Request, Value, process};

use crate::editor::{Editor, Question, Silence};

const APPROVE: &str = "approve";
const ALLOW: &str = "allow";

pub(crate) struct Approver(pub(crate) Editor);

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
        match self.0.ask(&question, &request.cancel) {
            Ok(label) => Reply::answer(label),
            Err(Silence::Cancelled) => Reply::cancelled(),
            Err(Silence::TooLate) if can_expire => Reply::answer(EXPIRED),
            Err(Silence::TooLate | Silence::Unusable) => {
                // No `try` handles this, so no program can take it for a yes.
                Reply::error(ErrorCode::EffectUnbound, "the editor gave no answer").without_retry()
            }
        }
    }
}

pub(crate) fn permits(editor: &Editor, wish: &Permission, request: &Request) -> bool {
    let question = Question {
        title: &wish.title,
        subject: &wish.account().join("\n"),
        yes: Some(ALLOW),
        noes: &["refuse"],
        patience: request.timeout,
    };
    matches!(editor.ask(&question, &request.cancel), Ok(ALLOW))
}

pub(crate) fn indented(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap_or_else(|_| value.canonical())
}
