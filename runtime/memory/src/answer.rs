//! A query's result: its rows, and the proofs that they reach.

use algal_contract::{Digest, Map, Result, Text, Value, value};

use crate::limits::Limit;
use crate::{HashMap, Model, RESULT_CONTRACT, TupleId, Witness};

/// A result, with what a run is charged for it.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The `algal.query-result.v1` document.
    pub result: Value,
    /// Its `work`.
    pub work: u64,
}

/// The `algal.query-result.v1` document for a program over a snapshot.
///
/// # Errors
///
/// The first fault of either input, or `BUDGET_EXHAUSTED` for a limit that is passed. No answer is ever partial.
pub fn query(snapshot: &Value, program: &Value) -> Result<Value> {
    Ok(answer(snapshot, program)?.result)
}

/// Whether running the query again gives this very result, `work` included.
///
/// # Errors
///
/// Those of [`query`].
pub fn verify(snapshot: &Value, program: &Value, result: &Value) -> Result<bool> {
    Ok(query(snapshot, program)? == *result)
}

/// [`query`], with its work.
///
/// # Errors
///
/// Those of [`query`].
pub fn answer(snapshot: &Value, program: &Value) -> Result<Answer> {
    let mut model = Model::of(snapshot, program)?;
    let rows = model.ask()?;
    let mut proofs =
        Proofs { model: &model, keys: HashMap::default(), rules: HashMap::default(), nodes: Vec::new() };
    let row = |id| value!({ "proof": proofs.key(id), "tuple": model.tuple(id).collect::<Value>() });
    let rows: Value = rows.into_iter().map(row).collect();
    let (base, derived) = model.counts();
    let result = value!({
        "baseFacts": base,
        "complete": true,
        "contract": RESULT_CONTRACT,
        "derivedFacts": derived,
        "program": program.digest(),
        "proofs": proofs.finish(),
        "rounds": model.rounds,
        "rows": rows,
        "snapshot": snapshot.digest(),
        "witnessPolicy": "first-canonical-derivation",
        "work": model.meter.work,
    });
    model.meter.limits.admit(Limit::OutputBytes, result.size())?;
    Ok(Answer { result, work: model.meter.work as u64 })
}

/// Only the tuples that a row rests on are ever hashed.
struct Proofs<'a> {
    model: &'a Model,
    keys: HashMap<TupleId, Text>,
    rules: HashMap<&'a str, Value>,
    nodes: Vec<(Digest, Text, Value)>,
}

impl Proofs<'_> {
    /// It recurses no deeper than there were rounds.
    fn key(&mut self, id: TupleId) -> Text {
        if let Some(key) = self.keys.get(&id) {
            return key.clone();
        }
        let node = match self.model.witness(id) {
            Witness::Fact(fact) => {
                let sources = fact.get("sources").cloned().unwrap_or_default();
                value!({ "fact": fact.digest(), "kind": "fact", "sources": sources })
            }
            Witness::Rule(rule, premises) => {
                let premises: Value = premises.iter().map(|premise| self.key(*premise)).collect();
                let rule = self.rules.entry(&rule.id).or_insert_with(|| rule.to_value().digest().into());
                value!({ "kind": "rule", "premises": premises, "rule": &*rule })
            }
        };
        let digest = node.digest();
        let key = Text::from(digest.to_string());
        self.keys.insert(id, key.clone());
        self.nodes.push((digest, key.clone(), node));
        key
    }

    fn finish(mut self) -> Map {
        // Digests sort as their text does, and sooner.
        self.nodes.sort_unstable_by_key(|(digest, ..)| *digest);
        self.nodes.into_iter().map(|(_, key, node)| (key, node)).collect()
    }
}
