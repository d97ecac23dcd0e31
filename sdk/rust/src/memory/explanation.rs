//! Why a goal holds or does not, as data.

use algal_contract::{Digest, Text, Value};
use serde::Serialize;

/// The proofs of a goal, or what it lacks.
///
/// Written out as trees, proofs can be exponentially large and gaps endless. So each stands once in a list, and is
/// referred to by its index there.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The goal, as `.dl` text.
    pub goal: String,
    /// The proof of each tuple that matches the goal, in the order of a result's rows.
    pub rows: Vec<usize>,
    /// Tuples that hold. Each comes after its premises.
    pub proofs: Vec<Proof>,
    /// Literals that nothing matches. There are none if the goal holds, and otherwise the first is the goal.
    pub gaps: Vec<Gap>,
    /// A likely mistake in the goal, such as a misspelt relation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
}

/// A tuple that holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// Its relation's id.
    pub relation: Text,
    /// Its atoms.
    pub tuple: Vec<Value>,
    /// Both, as `.dl` text.
    pub text: String,
    /// What it rests on. This is the witness that a query's result gives.
    #[serde(flatten)]
    pub support: Support,
}

/// What a tuple rests on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Support {
    /// It is in the snapshot.
    Fact {
        /// The fact's sources.
        sources: Vec<Digest>,
    },
    /// A rule gave it.
    Rule {
        /// The rule.
        rule: RuleText,
        /// The proof of each literal of its body.
        premises: Vec<usize>,
    },
}

/// A rule, for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RuleText {
    /// Its id.
    pub id: Text,
    /// The rule, as `.dl` text.
    pub text: String,
}

/// A literal that no tuple matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Gap {
    /// Its relation's id.
    pub relation: Text,
    /// Its terms: atoms, and `{"var": id}` for what nothing has bound.
    pub terms: Vec<Value>,
    /// Both, as `.dl` text.
    pub text: String,
    /// Whether some rule concludes its relation. If none does, only a fact can fill the gap.
    pub is_derived: bool,
    /// For each rule whose head fits, the ways in which its body comes nearest to holding.
    pub attempts: Vec<Attempt>,
    /// Whether attempts were left out, to keep the explanation small.
    pub is_cut: bool,
}

/// One way in which a rule would have filled a gap.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// The rule.
    pub rule: RuleText,
    /// One for each literal of its body. At least one is missing.
    pub premises: Vec<Premise>,
}

/// How a literal of a rule's body fares in an attempt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Premise {
    /// It holds, by this proof.
    Holds(usize),
    /// It is this gap.
    Missing(usize),
    /// Some tuples match this `.dl` text, but which of them is needed depends on a premise that is missing.
    Open(String),
}

impl Explanation {
    /// Whether any tuple matches the goal.
    pub fn holds(&self) -> bool {
        !self.rows.is_empty()
    }
}
