//! The titles and captions that every format shares.

use algal_compiler::Measure;
use algal_contract::receipt::Status;

use super::{Category, Diagram, Node, Outcome, Run};
use crate::text::counted;

impl Diagram {
    /// The program's name, and which child run of it is shown.
    pub fn title(&self) -> String {
        match &self.focus {
            Some(focus) => format!("{} at {}", self.manifest.name(), focus.path),
            None => self.manifest.name().to_string(),
        }
    }

    /// The budget or, with a receipt, how the run ended.
    pub(crate) fn subtitle(&self) -> String {
        let calls = |amount| Measure::AgentCalls.words(amount);
        let Some(Run { outcome, work, .. }) = &self.run else {
            return format!("budget: {}", calls(self.manifest.budgets().max_agent_calls));
        };
        let whole = if self.focus.is_some() { "whole run" } else { "run" };
        format!("{whole} {outcome}: {}, {}", calls(work.agent_calls), Measure::Work.words(work.units))
    }
}

impl Node {
    /// Its head, marked if it calls a model.
    pub(crate) fn marked_head(&self) -> String {
        if self.category == Category::Model { format!("✦ {}", self.head) } else { self.head.clone() }
    }

    pub(crate) fn bound(&self) -> Option<String> {
        self.calls.map(|calls| format!("≤ {}", counted(calls, "call")))
    }

    /// Its first details, and how many more there are.
    pub(crate) fn first_details(&self, most: usize) -> impl Iterator<Item = String> {
        let more = self.details.len().saturating_sub(most);
        self.details.iter().take(most).cloned().chain((more > 0).then(|| format!("and {more} more")))
    }

    /// A word for it that is never empty.
    pub(crate) fn name(&self) -> &str {
        let words = [&self.label, &self.head].into_iter().chain(&self.details);
        words.map(String::as_str).find(|word| !word.is_empty()).unwrap_or(self.kind)
    }
}

impl Outcome {
    pub(crate) fn summary(&self) -> String {
        let mark = match self.status {
            Status::Committed => '✓',
            Status::Skipped => '–',
            Status::Failed => '✕',
            Status::Suspended => '‖',
        };
        let at_least = if self.may_have_more_attempts { "at least " } else { "" };
        let counts = [
            (self.runs > 1).then(|| counted(self.runs, "run")),
            self.items.map(|items| counted(items, "item")),
            self.rounds.map(|rounds| counted(rounds, "round")),
            self.turns.map(|turns| counted(turns, "turn")),
            (self.attempts > 0).then(|| format!("{at_least}{}", counted(self.attempts, "attempt"))),
            (self.work > 0).then(|| format!("work {}", self.work)),
        ];
        counts
            .into_iter()
            .flatten()
            .fold(format!("{mark} {}", self.status), |text, count| text + " · " + &count)
    }
}
