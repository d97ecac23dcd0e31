//! The clauses of a text, with their places.

use algal_contract::{Text, Value};
use text_size::TextRange;

/// A rule or a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// What a rule gives. A query has none.
    pub head: Option<Literal>,
    /// What follows `:-` or `?-`.
    pub body: Vec<Literal>,
    /// From its first token to its full stop.
    pub range: TextRange,
}

/// A relation with its terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    /// The relation as it is written.
    pub relation: Text,
    /// Where that is.
    pub relation_range: TextRange,
    /// What stands in the parentheses.
    pub terms: Vec<Term>,
    /// The whole literal.
    pub range: TextRange,
}

/// A variable or an atom.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Which of them.
    pub kind: TermKind,
    /// Where it is.
    pub range: TextRange,
}

/// What a term is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// A variable, as it is written.
    Variable(Text),
    /// `_`.
    Fresh,
    /// A JSON scalar.
    Atom(Value),
}

impl Clause {
    /// The head, then the body.
    pub fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.head.iter().chain(&self.body)
    }

    /// Each use of a variable that has a name, in order.
    pub fn variables(&self) -> impl Iterator<Item = (&Text, TextRange)> {
        self.literals().flat_map(Literal::variables)
    }
}

impl Literal {
    /// Each use of a variable that has a name, in order.
    pub fn variables(&self) -> impl Iterator<Item = (&Text, TextRange)> {
        self.terms.iter().filter_map(|term| match &term.kind {
            TermKind::Variable(name) => Some((name, term.range)),
            TermKind::Fresh | TermKind::Atom(_) => None,
        })
    }
}
