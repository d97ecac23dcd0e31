//! A query, in the terms of an application: relations by their names, and rows as records.

use algal::memory::{self, Explanation, Query};
use algal::{Code, Diagnostic, Digest, LoadError, Location, Map, Result, Value};

use super::{Facts, Schema};

pub(crate) struct Rules {
    query: Query,
    inputs: Vec<Input>,
}

/// A relation that they read.
pub(super) struct Input {
    pub(super) relation: String,
    pub(super) arity: usize,
    pub(super) is_derived: bool,
}

pub(crate) struct Row {
    /// By the names of the query's variables.
    pub(crate) fields: Map,
    pub(crate) proof: Digest,
}

impl Rules {
    pub(super) fn parse(path: &str, text: &str) -> Result<Rules, Vec<Diagnostic>> {
        let query = Query::parse(path, text).map_err(|error| match error {
            LoadError::Source(findings) => findings.diagnostics,
            LoadError::Other(error) => {
                let location = Location { source: path.into(), range: Default::default() };
                vec![Diagnostic::error(Code::InvalidApplication, location, error.message)]
            }
        })?;
        let input = |memory::Input { relation, arity, is_derived }| Input {
            relation: relation.replace('-', "_"),
            arity,
            is_derived,
        };
        Ok(Rules { inputs: query.inputs().into_iter().map(input).collect(), query })
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.query.columns().iter().map(|column| column.field.as_str())
    }

    pub(crate) fn digest(&self) -> Digest {
        self.query.digest()
    }

    pub(super) fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    pub(crate) fn reads(&self, relation: &str) -> bool {
        self.inputs.iter().any(|input| input.relation == relation)
    }

    /// The facts that they read, each with its source. Leaving out the rest keeps a large memory within a query's limits.
    pub(crate) fn snapshot<'a>(
        &self,
        schema: &Schema,
        sources: impl Iterator<Item = (Digest, &'a Facts)>,
    ) -> Value {
        let mut all = Vec::new();
        for (source, facts) in sources {
            for (relation, facts) in facts.iter().filter(|(relation, _)| self.reads(relation)) {
                let id = relation.replace('_', "-");
                all.extend(facts.iter().map(|fact| memory::fact(&id, &schema.tuple(relation, fact), source)));
            }
        }
        memory::snapshot(all)
    }

    /// Tuples that differ only where the query has `_` are one row, with the first proof.
    pub(crate) fn rows(&self, snapshot: &Value) -> Result<Vec<Row>> {
        let (result, mut rows) = (memory::query(snapshot, &self.query)?, Vec::<Row>::new());
        let read = |row: &Value| {
            let tuple = row.get("tuple")?.as_list()?;
            let fields = self
                .query
                .columns()
                .iter()
                .map(|it| (it.field.clone(), tuple[it.position].clone()))
                .collect();
            Some(Row { fields, proof: Digest::parse(row.get("proof")?.as_str()?)? })
        };
        for row in result.get("rows").and_then(Value::as_list).into_iter().flatten().filter_map(read) {
            if rows.iter().all(|other| other.fields != row.fields) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    pub(crate) fn explain(&self, snapshot: &Value) -> Result<Explanation> {
        memory::explain(snapshot, &self.query, None)
    }
}

impl Row {
    /// Whether they have the same value for each variable that they share.
    pub(crate) fn agrees_with(&self, other: &Row) -> bool {
        self.fields.iter().all(|(name, atom)| other.fields.get(name).is_none_or(|it| it == atom))
    }
}
