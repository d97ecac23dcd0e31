//! Clauses as an `algal.query.v1` program.

use std::collections::BTreeSet;

use algal_contract::{Map, Text, Value};
use text_size::TextRange;

use crate::limits::MAX_BYTES;
use crate::tree::{Clause, Literal, Term, TermKind};
use crate::{Problem, ProblemKind, names};

/// The field that every row has beside its [`Column`]s.
pub const PROOF_FIELD: &str = "proof";

/// A whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// The `algal.query.v1` document. Comments and layout leave no trace in it.
    pub program: Value,
    /// The query's variables, each once and in order, less those that start with `_`.
    pub columns: Vec<Column>,
}

/// A variable of the query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name in lower case.
    pub field: Text,
    /// Its first place in a row's tuple.
    pub position: usize,
    /// Where it is first written.
    pub range: TextRange,
}

/// `clauses` have passed the checks.
pub(crate) fn query(clauses: &[Clause]) -> Result<Query, Box<Problem>> {
    let mut rules = Vec::new();
    let (mut asked, mut columns) = (Value::Null, Vec::new());
    for clause in clauses {
        let mut fresh = Fresh::avoiding(clause.variables());
        let Some(head) = &clause.head else {
            (asked, columns) = (literal(&clause.body[0], &mut fresh), columns_of(&clause.body[0]));
            continue;
        };
        rules.push(object([
            // Rules run in the byte order of their ids, which two digits make the written order.
            ("id", format!("r{:02}", rules.len() + 1).into()),
            ("head", literal(head, &mut fresh)),
            ("body", clause.body.iter().map(|it| literal(it, &mut fresh)).collect()),
        ]));
    }
    let program = object([("contract", "algal.query.v1".into()), ("rules", rules.into()), ("query", asked)]);
    if program.size() <= MAX_BYTES {
        return Ok(Query { program, columns });
    }
    let message = format!("these rules have {} bytes as JSON; the limit is {MAX_BYTES}", program.size());
    let problem = Problem::new(ProblemKind::Limit, TextRange::default(), message);
    Err(problem.help("shorten the names, or move long atoms into the snapshot, as facts").into())
}

pub(crate) fn literal_alone(alone: &Literal) -> Value {
    literal(alone, &mut Fresh::avoiding(alone.variables()))
}

fn columns_of(asked: &Literal) -> Vec<Column> {
    let mut seen = BTreeSet::new();
    let column = |(position, term): (usize, &Term)| match &term.kind {
        TermKind::Variable(name) if !name.starts_with('_') && seen.insert(name.clone()) => {
            Some(Column { field: name.to_ascii_lowercase().into(), position, range: term.range })
        }
        TermKind::Variable(_) | TermKind::Fresh | TermKind::Atom(_) => None,
    };
    asked.terms.iter().enumerate().filter_map(column).collect()
}

fn literal(literal: &Literal, fresh: &mut Fresh) -> Value {
    let terms = literal.terms.iter().map(|term| match &term.kind {
        TermKind::Variable(name) => object([("var", names::id(name).into())]),
        TermKind::Fresh => object([("var", fresh.id().into())]),
        TermKind::Atom(value) => value.clone(),
    });
    object([("relation", names::id(&literal.relation).into()), ("terms", terms.collect())])
}

fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().collect::<Map>().into()
}

/// The ids for each `_` of one clause.
struct Fresh {
    taken: BTreeSet<Text>,
    count: usize,
}

impl Fresh {
    fn avoiding<'c>(variables: impl Iterator<Item = (&'c Text, TextRange)>) -> Fresh {
        Fresh { taken: variables.map(|(name, _)| names::id(name)).collect(), count: 0 }
    }

    fn id(&mut self) -> Text {
        loop {
            self.count += 1;
            let id = Text::from(format!("{}-{}", names::UNNAMED, self.count));
            if !self.taken.contains(&id) {
                return id;
            }
        }
    }
}
