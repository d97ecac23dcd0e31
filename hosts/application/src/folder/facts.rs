//! The facts that a program gives, and the relations that they must fit.

use std::collections::BTreeMap;

use algal::options::suggest;
use algal::{Digest, Map, Value, value};

use super::definition::Memory;

/// Those of one snapshot, since no query could read more.
const MAX_FACTS: usize = 2_048;
const MAX_BYTES: usize = 262_144;
const MAX_ATOM_BYTES: usize = 1_024;

/// For each relation that has any, its facts: records with exactly its columns.
pub(crate) type Facts = BTreeMap<String, Vec<Value>>;

pub(crate) struct Schema {
    /// The columns of each.
    pub(crate) relations: BTreeMap<String, Vec<String>>,
    pub(crate) digest: Digest,
}

impl Schema {
    pub(super) fn of(Memory { version, relations, .. }: &Memory) -> Schema {
        let digest =
            value!({ "version": *version, "relations": algal::report::document(relations) }).digest();
        Schema { relations: relations.clone(), digest }
    }

    /// The facts in a program's result, or why it holds none.
    pub(crate) fn admit(&self, given: &Value) -> Result<Facts, String> {
        let lists = given.as_map().ok_or("facts must be a record with a list for each relation")?;
        let mut facts = Facts::new();
        for (relation, list) in lists.iter().filter(|(_, list)| !list.is_null()) {
            let known = || self.relations.keys().map(String::as_str);
            let columns =
                self.relations.get(&**relation).ok_or_else(|| suggest("relation", relation, known()))?;
            let list = list.as_list().ok_or_else(|| format!("`{relation}` must be a list of records"))?;
            let admit = |(at, fact)| fit(fact, columns).map_err(|why| format!("`{relation}[{at}]`: {why}"));
            if !list.is_empty() {
                facts.insert(
                    relation.to_string(),
                    list.iter().enumerate().map(admit).collect::<Result<_, _>>()?,
                );
            }
        }
        if facts.values().map(Vec::len).sum::<usize>() > MAX_FACTS || given.size() > MAX_BYTES {
            return Err(format!("one result may give {MAX_FACTS} facts, in {} KiB", MAX_BYTES >> 10));
        }
        Ok(facts)
    }

    /// The facts of several sources as programs take them: with a list for every relation, and no repeats.
    pub(crate) fn merged<'a>(&self, sources: impl Iterator<Item = &'a Facts> + Clone) -> Value {
        let list = |relation: &String| {
            let facts = sources.clone().filter_map(|facts| facts.get(relation)).flatten();
            let mut seen = std::collections::BTreeSet::new();
            facts.filter(|fact| seen.insert(fact.canonical())).collect::<Value>()
        };
        self.relations.keys().map(|relation| (relation.as_str(), list(relation))).collect::<Map>().into()
    }

    /// The one fact of a `{relation, terms}`, in the form that programs give.
    pub(crate) fn read(&self, literal: &Value) -> Result<Value, String> {
        let relation = literal.get("relation").and_then(Value::as_str).unwrap_or_default().replace('-', "_");
        let terms = literal.get("terms").and_then(Value::as_list).cloned().unwrap_or_default();
        let known = self.relations.keys().map(String::as_str);
        let columns = self.relations.get(&relation).ok_or_else(|| suggest("relation", &relation, known))?;
        if terms.len() != columns.len() || terms.iter().any(|term| term.as_map().is_some()) {
            return Err(format!("`{relation}` needs a value for each of `{}`", columns.join("`, `")));
        }
        let fact: Map = columns.iter().cloned().zip(terms.iter()).collect();
        Ok(Map::new().with(relation, value!([fact])).into())
    }

    pub(crate) fn tuple(&self, relation: &str, fact: &Value) -> Value {
        let columns = self.relations.get(relation).into_iter().flatten();
        columns.map(|column| fact.get(column).cloned().unwrap_or_default()).collect()
    }
}

/// To source, an absent field and a null one are the same.
fn fit(fact: &Value, columns: &[String]) -> Result<Value, String> {
    let fields = fact.as_map().ok_or("a fact must be a record")?;
    if let Some(stray) = fields.keys().find(|key| columns.iter().all(|column| column != *key)) {
        return Err(suggest("column", stray, columns.iter().map(String::as_str)));
    }
    let atom = |column: &String| match fields.get(column).cloned().unwrap_or_default() {
        Value::List(_) | Value::Map(_) => {
            Err(format!("`{column}` must be text, a number, a boolean or null"))
        }
        atom if atom.size() > MAX_ATOM_BYTES => {
            Err(format!("`{column}` takes more than {MAX_ATOM_BYTES} bytes"))
        }
        atom => Ok((column.clone(), atom)),
    };
    columns.iter().map(atom).collect::<Result<Map, _>>().map(Value::from)
}
