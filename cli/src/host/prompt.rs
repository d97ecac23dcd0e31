//! Asking for an approval at the terminal.

use std::io::{self, BufRead, IsTerminal, Write};

use algal::process::Question;
use algal::{EffectKind, Executor, Reply, Request};
use algal_contract::{Text, Value};

use super::progress::Progress;
use crate::report::receipt::readable;
use crate::terminal::{self, mask_line};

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
            terminal::note(terminal::quoted(&subject));
            let mut lines = io::stdin().lock().lines();
            loop {
                _ = write!(
                    io::stderr(),
                    "{} [{}] ",
                    terminal::question(prompt),
                    mask_line(&labels.join("/"))
                );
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
