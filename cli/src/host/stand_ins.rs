//! The executors that are asked when no other serves a request.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::Arc;

use algal_contract::{Text, Value};
use algal_process::Question;
use algal_providers::ChatExecutor;
use algal_runtime::{EffectKind, Executor, Reply, Request};

use super::Progress;
use crate::report::receipt::readable;
use crate::terminal::{self, mask_line};

/// What receipts call [`Postponer`].
pub(crate) const NO_EXECUTOR: &str = "none";

/// Puts an approval to the person at the terminal.
pub(super) struct Prompt(Progress);

impl Prompt {
    pub(super) fn at_terminal(progress: &Progress) -> Option<Prompt> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| Prompt(progress.clone()))
    }
}

impl Executor for Prompt {
    fn id(&self) -> &str {
        "terminal"
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind == EffectKind::Gate
    }

    fn execute(&self, Request { document, .. }: &Request) -> Reply {
        let labels = document.get("output").and_then(|output| output.get("labels")?.as_list());
        let labels: Vec<&str> = labels.into_iter().flatten().filter_map(Value::as_str).collect();
        let prompt = document.get("prompt").and_then(Value::as_text).map_or("", Text::as_str);
        self.0.aside(|| {
            let subject = readable(&Question::subject_of(document));
            terminal::note(subject.lines().map(|line| format!("  │ {line}\n")).collect::<String>());
            let mut lines = io::stdin().lock().lines();
            loop {
                _ = write!(io::stderr(), "{} [{}] ", mask_line(prompt), mask_line(&labels.join("/")));
                let Some(Ok(line)) = lines.next() else {
                    return Reply::suspend("the terminal gave no answer");
                };
                let meant = match line.trim() {
                    "y" | "yes" if labels.contains(&"approve") => "approve",
                    "n" | "no" if labels.contains(&"deny") => "deny",
                    typed => typed,
                };
                if labels.contains(&meant) {
                    return Reply::answer(meant);
                }
            }
        })
    }
}

/// What becomes of a model request that has no executor, or whose executor has no credential.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfUnbound {
    Fail,
    /// A process should not end because one shell lacked a variable.
    WaitForCredential,
    /// Nor should someone who approves end it for want of a flag.
    WaitForEither,
}

impl IfUnbound {
    pub(super) fn applied_to(self, chat: ChatExecutor) -> Arc<dyn Executor> {
        Arc::new(if self == IfUnbound::Fail { chat } else { chat.waiting_for_credential() })
    }
}

/// Has a process wait for a model.
pub(super) struct Postponer;

impl Executor for Postponer {
    fn id(&self) -> &str {
        NO_EXECUTOR
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    /// So that it stands in for any route.
    fn is_script(&self) -> bool {
        true
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::suspend("this needs a model, and no executor was given for it")
    }
}
