//! What is wrong with a text.

use text_size::TextRange;

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// Where it is.
    pub range: TextRange,
    /// What is wrong, in one line.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Another place that explains it.
    pub related: Option<(TextRange, String)>,
    /// An edit that would mend it.
    pub fix: Option<Fix>,
}

/// The sorts of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// A character is not part of the notation.
    UnknownCharacter,
    /// A string is never closed.
    Unclosed,
    /// A string has a bad escape or the wrong quotes.
    InvalidString,
    /// A number is no JSON number, or would lose digits.
    InvalidNumber,
    /// A name is too long or of the wrong form.
    InvalidName,
    /// Two variables would have one id.
    DuplicateName,
    /// Something that the grammar requires is absent.
    Expected,
    /// Text has no place in the grammar.
    Unexpected,
    /// There is more of something than a program can hold.
    Limit,
    /// A variable of a rule's head is not in its body.
    UnsafeVariable,
    /// A relation is used with two numbers of terms.
    WrongArity,
    /// Negation, a comparison, arithmetic or a choice between literals.
    Unsupported,
    /// A clause has no body.
    Fact,
    /// There is no query, or a second one.
    QueryCount,
    /// A warning: a variable stands only once in its rule.
    LoneVariable,
    /// A warning: the query does not depend on a rule.
    UnusedRule,
}

/// New text for a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, as a command.
    pub title: String,
    /// The bytes to replace.
    pub range: TextRange,
    /// What takes their place.
    pub replacement: String,
    /// Whether nothing else can have been meant.
    pub certain: bool,
}

impl ProblemKind {
    /// Whether a text with such a problem has no program.
    pub fn is_error(self) -> bool {
        !matches!(self, ProblemKind::LoneVariable | ProblemKind::UnusedRule)
    }
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, range: TextRange, message: impl Into<String>) -> Problem {
        Problem { kind, range, message: message.into(), help: None, related: None, fix: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    pub(crate) fn related(self, range: TextRange, message: impl Into<String>) -> Problem {
        Problem { related: Some((range, message.into())), ..self }
    }

    /// Offers other text for the problem's range, or to put there if that is empty.
    pub(crate) fn offer(self, replacement: impl Into<String>) -> Problem {
        let (range, replacement) = (self.range, replacement.into());
        let verb = if range.is_empty() { "Insert" } else { "Change to" };
        let title = format!("{verb} `{}`", shortened(&replacement));
        Problem { fix: Some(Fix { title, range, replacement, certain: false }), ..self }
    }

    /// Like [`offer`](Problem::offer), where it is safe to apply unseen.
    pub(crate) fn fix(self, replacement: impl Into<String>) -> Problem {
        let problem = self.offer(replacement);
        Problem { fix: problem.fix.map(|fix| Fix { certain: true, ..fix }), ..problem }
    }
}

/// Text to quote in a message.
pub(crate) fn shortened(text: &str) -> String {
    text.char_indices().nth(40).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
