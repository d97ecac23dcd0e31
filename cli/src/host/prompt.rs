//! Asking for an approval, or for a coding agent's permission, at the terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use algal::acp::Permission;
use algal::process::Question;
use algal::{EffectKind, Executor, Reply, Request};
use algal_contract::dialogue::EXPIRED;
use algal_contract::{Text, Value};

use super::progress::Progress;
use crate::input::{self, Line};
use crate::report::receipt::readable;
use crate::terminal::{self, mask_line};

/// Puts an approval to the person at the terminal.
pub(super) struct Prompt(Progress);

impl Prompt {
    pub(super) fn at_terminal(progress: &Progress) -> Option<Prompt> {
        (io::stdin().is_terminal() && io::stderr().is_terminal()).then(|| Prompt(progress.clone()))
    }

    /// Anything but a yes refuses.
    pub(super) fn permits(&self, wish: &Permission, request: &Request) -> bool {
        let deadline = request.timeout.map(|left| Instant::now() + left);
        let account: Vec<String> = wish.account().iter().map(|line| mask_line(line)).collect();
        self.0.aside(|| {
            terminal::note(terminal::quoted(&account.join("\n")));
            _ = write!(io::stderr(), "{} [y/N] ", terminal::question("Let the agent do this once?"));
            matches!(input::line(deadline, Some(&request.cancel)), Line::Read(line) if matches!(line.trim_ascii(), b"y" | b"yes"))
        })
    }
}

impl Executor for Prompt {
    fn id(&self) -> &str {
        "terminal"
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind == EffectKind::Gate
    }

    fn execute(&self, request: &Request) -> Reply {
        let document = &request.document;
        let deadline = request.deadline.and(request.timeout).map(|left| Instant::now() + left);
        let labels = document.get("output").and_then(|output| output.get("labels")?.as_list());
        let mut labels: Vec<&str> = labels.into_iter().flatten().filter_map(Value::as_str).collect();
        labels.retain(|label| request.deadline.is_none() || *label != EXPIRED);
        let prompt = document.get("prompt").and_then(Value::as_text).map_or("", Text::as_str);
        self.0.aside(|| {
            let subject = readable(&Question::subject_of(document));
            terminal::note(terminal::quoted(&subject));
            if let Some(deadline) = request.deadline {
                terminal::note(format_args!("  expires at {deadline}"));
            }
            loop {
                _ = write!(
                    io::stderr(),
                    "{} [{}] ",
                    terminal::question(prompt),
                    mask_line(&labels.join("/"))
                );
                let line = match input::line(deadline, Some(&request.cancel)) {
                    Line::Read(line) => String::from_utf8_lossy(&line).into_owned(),
                    Line::End => return Reply::suspend("the terminal gave no answer"),
                    Line::TooLate => {
                        terminal::note("\nthe approval has expired");
                        return Reply::answer(EXPIRED);
                    }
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
