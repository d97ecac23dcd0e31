//! A query program, and a goal to explain, from `.dl` text or from JSON.

use std::collections::BTreeMap;
use std::path::Path;

use algal_compiler::rules;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, json, value};
use algal_memory::limits::PROGRAM_BYTES;
use algal_memory::{Literal, PROGRAM_CONTRACT, Program, Term, read_program};
use serde::Serialize;

use crate::files;
use crate::findings::{Findings, LoadError};

/// What diagnostics call the text of a goal.
const GOAL_KEY: &str = "goal";
/// How the id of `_`, or of a variable that starts with it, begins.
const UNNAMED_PREFIX: &str = "any-";

/// Rules and a query, which have passed validation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    document: Value,
    program: Program,
    columns: Vec<Column>,
}

/// A named variable of a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Column {
    /// The field that it is in a row, when source imports the rules: its name in lower case.
    pub field: Text,
    /// Its first place in a row's tuple.
    pub position: usize,
}

/// A relation that a rule's body or the query reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// Its id, as a snapshot has it.
    pub relation: Text,
    /// How many atoms each of its tuples has.
    pub arity: usize,
    /// Whether some rule concludes it. It may have facts even so.
    pub is_derived: bool,
}

/// One literal to explain. It may hold variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Goal(pub(super) Literal);

impl Query {
    /// Reads a `.dl` file or, under any other name, `algal.query.v1` JSON.
    ///
    /// # Errors
    ///
    /// Those of [`Query::parse`], or one that names the file and the place in it.
    pub fn load(path: &Path) -> Result<Query, LoadError> {
        let bytes = files::read_bytes(path, PROGRAM_BYTES as u64, Ok)?;
        let about = files::about(path.display());
        if Query::is_source(path) {
            let text =
                str::from_utf8(&bytes).map_err(|_| Error::new(ErrorCode::ParseFailed, "is not UTF-8 text"));
            return Query::parse(&path.to_string_lossy(), text.map_err(about)?);
        }
        let document = json::parse(bytes).map_err(&about)?;
        let program = read_program(&document).map_err(|fault| about(fault.located()))?;
        Ok(Query::new(document, program))
    }

    /// Whether a file is taken for `.dl` text. Only its name counts.
    pub fn is_source(path: &Path) -> bool {
        path.to_string_lossy().ends_with(algal_datalog::EXTENSION)
    }

    /// Reads `.dl` text, which diagnostics call `key`.
    ///
    /// # Errors
    ///
    /// [`LoadError::Source`], with every mistake and its place.
    pub fn parse(key: &str, text: &str) -> Result<Query, LoadError> {
        let (read, diagnostics) = rules::read(key, text);
        let read = read.ok_or_else(|| Findings::of_text(key, text, diagnostics))?;
        let columns = read.columns.into_iter().map(|it| Column { field: it.field, position: it.position });
        Ok(Query { columns: columns.collect(), ..Query::from_value(read.program)? })
    }

    /// Reads an `algal.query.v1` document.
    ///
    /// # Errors
    ///
    /// Its first fault, in the format's words.
    pub fn from_value(document: Value) -> Result<Query> {
        let program = read_program(&document)?;
        Ok(Query::new(document, program))
    }

    fn new(document: Value, program: Program) -> Query {
        let terms = &program.query.terms;
        let column = |(position, term): (usize, &Term)| match term {
            Term::Variable(id) if !id.starts_with(UNNAMED_PREFIX) && !terms[..position].contains(term) => {
                Some(Column { field: id.replace('-', "_").into(), position })
            }
            Term::Variable(_) | Term::Atom(_) => None,
        };
        Query { columns: terms.iter().enumerate().filter_map(column).collect(), document, program }
    }

    /// Its `algal.query.v1` document.
    pub fn to_value(&self) -> Value {
        self.document.clone()
    }

    /// The digest by which a result names it.
    pub fn digest(&self) -> Digest {
        self.document.digest()
    }

    /// The query's named variables, each once and in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Each relation that is read, in order of id.
    pub fn inputs(&self) -> Vec<Input> {
        let Program { rules, query, .. } = &self.program;
        let read = rules.iter().flat_map(|rule| &rule.body).chain([query]);
        let arities: BTreeMap<_, _> = read.map(|literal| (&literal.relation, literal.terms.len())).collect();
        let input = |(relation, arity): (&Text, usize)| {
            let is_derived = rules.iter().any(|rule| rule.head.relation == *relation);
            Input { relation: relation.clone(), arity, is_derived }
        };
        arities.into_iter().map(input).collect()
    }

    pub(super) fn document(&self) -> &Value {
        &self.document
    }
}

impl Goal {
    /// Reads `.dl` text such as `affected("billing")`.
    ///
    /// # Errors
    ///
    /// [`LoadError::Source`], with every mistake and its place.
    pub fn parse(text: &str) -> Result<Goal, LoadError> {
        let literal = algal_datalog::read_literal(text).map_err(|problems| {
            Findings::of_text(
                GOAL_KEY,
                text,
                problems.iter().map(|it| rules::diagnostic(GOAL_KEY, it)).collect(),
            )
        })?;
        Ok(Goal::from_value(&literal)?)
    }

    /// Its `{relation, terms}`.
    pub fn to_value(&self) -> Value {
        self.0.to_value()
    }

    /// Reads `{relation, terms}`.
    ///
    /// # Errors
    ///
    /// If it could not be a program's query.
    pub fn from_value(literal: &Value) -> Result<Goal> {
        Ok(Goal(
            read_program(&value!({ "contract": PROGRAM_CONTRACT, "query": literal, "rules": [] }))?.query,
        ))
    }
}
