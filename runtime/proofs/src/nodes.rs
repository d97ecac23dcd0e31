//! Rebuilding the tuple that each node of a proof shows.

use std::collections::{BTreeMap, BTreeSet};

use algal_contract::{Digest, Map, Value};

use crate::claim::{Bindings, Claim};
use crate::flaw::{Flaw, closed, list, member};

/// The facts and the rules, by the digests with which nodes name them.
pub(crate) struct Nodes<'a> {
    facts: BTreeMap<Digest, &'a Value>,
    rules: BTreeMap<Digest, &'a Value>,
}

type Proven<'a> = BTreeMap<&'a str, Claim<'a>>;

impl<'a> Nodes<'a> {
    pub(crate) fn new(snapshot: &'a Value, program: &'a Value) -> Result<Nodes<'a>, Flaw> {
        let by_digest = |items: &'a [Value]| items.iter().map(|item| (item.digest(), item)).collect();
        let (facts, rules) = (list(snapshot, "snapshot", "facts")?, list(program, "program", "rules")?);
        Ok(Nodes { facts: by_digest(facts), rules: by_digest(rules) })
    }

    /// What each node shows. Each is worked out once, after its premises, and with no recursion.
    pub(crate) fn rebuild(&self, proofs: &'a Map) -> Result<Proven<'a>, Flaw> {
        let (mut proven, mut entered) = (Proven::new(), BTreeSet::new());
        let mut pending: Vec<(&str, &Value)> =
            proofs.iter().rev().map(|(key, node)| (key.as_str(), node)).collect();
        while let Some((key, node)) = pending.pop() {
            if proven.contains_key(key) {
                continue;
            }
            if entered.insert(key) {
                pending.push((key, node));
                let premises = node.get("premises").and_then(Value::as_list).into_iter().flatten();
                let unseen = premises.filter_map(Value::as_str).filter(|premise| !entered.contains(premise));
                pending.extend(unseen.filter_map(|premise| Some((premise, proofs.get(premise)?))));
                continue;
            }
            let place = format!("proofs.{key:.80}");
            let claim = match member(node, &place, "kind")?.as_str() {
                Some("fact") => self.fact(node, &place)?,
                Some("rule") => self.rule(node, &place, proofs, &proven)?,
                _ => return Err(Flaw::new(place, "its `kind` is neither `fact` nor `rule`")),
            };
            if Digest::parse(key) != Some(node.digest()) {
                return Err(Flaw::new(
                    place,
                    format!("its key is not its digest, which is {}", node.digest()),
                ));
            }
            proven.insert(key, claim);
        }
        Ok(proven)
    }

    fn fact(&self, node: &Value, place: &str) -> Result<Claim<'a>, Flaw> {
        closed(node, place, &["fact", "kind", "sources"])?;
        let fact = named(&self.facts, member(node, place, "fact")?);
        let fact = fact.ok_or_else(|| Flaw::new(format!("{place}.fact"), "the snapshot has no such fact"))?;
        let tuple = list(fact, "snapshot", "tuple")?.iter().collect();
        let claim = Claim { relation: member(fact, "snapshot", "relation")?, tuple };
        if member(node, place, "sources")? != member(fact, "snapshot", "sources")? {
            let cause = format!("these are not the sources that the snapshot gives for {claim}");
            return Err(Flaw::new(format!("{place}.sources"), cause));
        }
        Ok(claim)
    }

    fn rule(&self, node: &Value, place: &str, proofs: &Map, proven: &Proven<'a>) -> Result<Claim<'a>, Flaw> {
        closed(node, place, &["kind", "premises", "rule"])?;
        let rule = named(&self.rules, member(node, place, "rule")?);
        let rule = rule.ok_or_else(|| Flaw::new(format!("{place}.rule"), "the program has no such rule"))?;
        let id = member(rule, "program", "id")?;
        let (body, premises) = (list(rule, "program", "body")?, list(node, place, "premises")?);
        if premises.len() != body.len() {
            let cause = format!("the rule {id} needs {}, not {}", body.len(), premises.len());
            return Err(Flaw::new(format!("{place}.premises"), cause));
        }
        let mut bindings = Bindings::default();
        for (index, (literal, premise)) in body.iter().zip(premises).enumerate() {
            let key = premise.as_str().unwrap_or_default();
            let cause = match proven.get(key) {
                Some(claim) if bindings.matches(literal, claim) => continue,
                Some(claim) => format!("it shows {claim}, which is not what the rule {id} needs there"),
                None if proofs.contains_key(key) => "it rests on the node that it is a premise of".to_owned(),
                None => "it is not among the proofs".to_owned(),
            };
            return Err(Flaw::new(format!("{place}.premises[{index}]"), cause));
        }
        let head = bindings.instance(member(rule, "program", "head")?);
        head.ok_or_else(|| Flaw::new(place, format!("the premises leave the head of the rule {id} open")))
    }
}

fn named<'a>(known: &BTreeMap<Digest, &'a Value>, digest: &Value) -> Option<&'a Value> {
    known.get(&Digest::parse(digest.as_str()?)?).copied()
}
