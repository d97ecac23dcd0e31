//! A query program that has passed validation.

use algal_contract::{Text, Value, value};

use crate::limits::Limits;

/// Rules, and the question that is asked of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// In byte order of their ids, which is the order in which they run.
    pub rules: Vec<Rule>,
    /// The literal that each row matches.
    pub query: Literal,
    /// Its limits, with the defaults filled in.
    pub limits: Limits,
}

/// The head holds wherever the whole body does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// Its name, which is unique in the program.
    pub id: Text,
    /// What it concludes. Each of its variables is in the body.
    pub head: Literal,
    /// Its premises.
    pub body: Vec<Literal>,
}

/// A relation applied to terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    /// The relation's id.
    pub relation: Text,
    /// One for each position.
    pub terms: Vec<Term>,
}

/// What stands at one position of a literal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A variable, by its id.
    Variable(Text),
    /// Null, a boolean, a number or a string.
    Atom(Value),
}

impl Rule {
    /// Its JSON form, whose digest names it in a proof.
    pub fn to_value(&self) -> Value {
        let body: Value = self.body.iter().map(Literal::to_value).collect();
        value!({ "body": body, "head": self.head.to_value(), "id": &self.id })
    }
}

impl Term {
    /// Its JSON form.
    pub fn to_value(&self) -> Value {
        match self {
            Term::Variable(name) => value!({ "var": name }),
            Term::Atom(atom) => atom.clone(),
        }
    }
}

impl Literal {
    /// Its JSON form.
    pub fn to_value(&self) -> Value {
        value!({ "relation": &self.relation, "terms": self.terms.iter().map(Term::to_value).collect::<Value>() })
    }

    /// Its variables in order, with repeats.
    pub fn variables(&self) -> impl Iterator<Item = &Text> {
        self.terms.iter().filter_map(|term| match term {
            Term::Variable(name) => Some(name),
            Term::Atom(_) => None,
        })
    }
}
