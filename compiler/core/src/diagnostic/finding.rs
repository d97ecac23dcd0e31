//! A diagnostic without byte offsets, so that moving text around leaves a query's result equal.

use super::Code;
use super::words::{LISTED, Likeness, Suggestion};
use crate::origin::{Loc, Origin};

pub(crate) const STRICT_HELP: &str = "write it another way, or compile without strict mode";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    pub(crate) code: Code,
    pub(crate) phase: Phase,
    pub(crate) loc: Loc,
    pub(crate) message: String,
    pub(crate) labels: Vec<(Origin, String)>,
    pub(crate) help: Option<String>,
    pub(crate) remedies: Vec<Remedy>,
    /// The text is very like a known name, and like no other.
    pub(crate) is_near_miss: bool,
    /// Only the reference compiler objects.
    pub(crate) strict_only: bool,
}

/// The pass in which the reference compiler would stop. It decides which error of a project comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Load,
    Parse,
    Check,
    /// Applies only to files that the entry calls, directly or not.
    Admit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remedy {
    pub(crate) title: String,
    pub(crate) change: Change,
    pub(crate) certain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Replace(Loc, String),
    /// Takes out a declaration or statement, and its lines if it has them to itself.
    Remove(Loc),
    /// Takes out one entry of a comma-separated list, with the comma after it.
    RemoveEntry(Loc),
    /// Adds to the comma-separated list that closes at the end of `list`, after its `last` entry.
    AddEntries {
        list: Loc,
        last: Option<Loc>,
        entries: Vec<String>,
    },
}

impl Finding {
    pub(crate) fn new(code: Code, loc: Loc, message: impl Into<String>) -> Finding {
        Finding {
            code,
            phase: Phase::Check,
            loc,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            remedies: Vec::new(),
            is_near_miss: false,
            strict_only: false,
        }
    }

    /// What strict mode says of a form that is this toolchain's own.
    pub(crate) fn extension(loc: Loc, what: &str) -> Finding {
        let finding = Finding::new(Code::Extension, loc, Finding::refusal_of(what)).help(STRICT_HELP);
        Finding { strict_only: true, ..finding }
    }

    pub(crate) fn refusal_of(extension: &str) -> String {
        format!("strict mode refuses {extension}, which the reference compiler does not have")
    }

    pub(crate) fn during(self, phase: Phase) -> Finding {
        Finding { phase, ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Finding {
        Finding { help: Some(help.into()), ..self }
    }

    pub(crate) fn label(mut self, origin: Origin, message: impl Into<String>) -> Finding {
        self.labels.push((origin, message.into()));
        self
    }

    /// Points at the first few of these declarations.
    pub(crate) fn declared_at(self, origins: impl IntoIterator<Item = Origin>) -> Finding {
        origins.into_iter().take(LISTED).fold(self, |finding, origin| finding.label(origin, "declared here"))
    }

    /// Adds a fix that cannot change what the program means, and so is safe to apply unseen.
    pub(crate) fn fix(mut self, title: impl Into<String>, change: Change) -> Finding {
        self.remedies.push(Remedy { title: title.into(), change, certain: true });
        self
    }

    /// Adds a fix that a person should choose.
    pub(crate) fn offer(mut self, title: impl Into<String>, change: Change) -> Finding {
        self.remedies.push(Remedy { title: title.into(), change, certain: false });
        self
    }

    /// Proposes another spelling for the text at this finding, or else gives the help `otherwise`.
    pub(crate) fn suggest(self, found: Option<Suggestion>, otherwise: impl FnOnce() -> String) -> Finding {
        let Some(Suggestion { text, likeness }) = found else { return self.help(otherwise()) };
        let (title, help) = (format!("Change to `{text}`"), format!("did you mean `{text}`?"));
        let change = Change::Replace(self.loc, text);
        let finding = Finding { is_near_miss: likeness != Likeness::Faint, ..self }.help(help);
        if likeness == Likeness::Same { finding.fix(title, change) } else { finding.offer(title, change) }
    }
}
