//! The engine indexes, and skips what it can count. Its results must be those of doing just what the format says.

use std::collections::BTreeMap;

use algal_contract::{Digest, Map, Text, Value, value};
use algal_memory::limits::Limit;
use algal_memory::{Literal, Program, Term, fact, query, read_program, snapshot};
use fastrand::Rng;

#[test]
fn random_programs_give_the_naive_rows_proofs_work_and_refusals() {
    let (mut answered, mut refused) = (0, BTreeMap::new());
    for seed in 0..1_500 {
        let (facts, program) = random_case(&mut Rng::with_seed(seed));
        let got = query(&snapshot(facts.clone()), &program)
            .map(|result| ["rows", "work", "rounds"].map(|key| result.get(key).unwrap().clone()))
            .map_err(|error| Limit::passed_in(&error).unwrap());
        let read = read_program(&program).unwrap();
        assert_eq!(got, Naive { program: &read, known: BTreeMap::new(), work: 0 }.run(&facts), "seed {seed}");
        match got {
            Ok([rows, _, rounds]) => answered += usize::from(rows != value!([]) && rounds.as_u64() > Some(2)),
            Err(limit) => *refused.entry(limit.key()).or_insert(0) += 1,
        }
    }
    assert!(answered > 50 && refused.len() == 5, "{answered} answered, {refused:?}");
}

fn random_case(random: &mut Rng) -> (Vec<Value>, Value) {
    const RELATIONS: [(&str, usize); 4] = [("p", 2), ("q", 2), ("r", 1), ("s", 3)];
    let atom = |random: &mut Rng| random.choice([value!(1), value!(10), value!("a"), value!("a b")]).unwrap();
    let literal = |random: &mut Rng, variables: &[Value]| {
        let (relation, arity) = random.choice(RELATIONS).unwrap();
        let mut term = || {
            random.choice(variables).filter(|_| random.u8(..8) > 0).cloned().unwrap_or_else(|| atom(random))
        };
        (relation, (0..arity).map(|_| term()).collect::<Value>())
    };
    let written = |(relation, terms): &(&str, Value)| value!({ "relation": *relation, "terms": terms });
    let variables = ["a", "b", "c", "d"].map(|name| value!({ "var": name }));
    let facts = (0..random.usize(..16)).map(|_| {
        let (relation, tuple) = literal(random, &[]);
        fact(relation, &tuple, value!(random.u32(..2)).digest())
    });
    let facts = facts.collect();
    let rules = (0..random.usize(1..6)).map(|number| {
        let body: Vec<_> = (0..random.usize(1..4)).map(|_| literal(random, &variables)).collect();
        let bound: Vec<Value> =
            body.iter().flat_map(|(_, terms)| terms.as_list().unwrap().to_vec()).collect();
        let (head, body) = (written(&literal(random, &bound)), body.iter().map(written).collect::<Value>());
        value!({ "id": format!("r{}", number * 4), "head": head, "body": body })
    });
    let rules: Value = rules.collect();
    let tight = [("maxWork", 300), ("maxRounds", 4), ("maxDerived", 12), ("maxBindings", 20), ("maxRows", 6)];
    let lowered: Vec<_> = tight.into_iter().filter(|_| random.u8(..4) == 0).collect();
    let limits: Map = lowered.into_iter().map(|(key, most)| (key, random.u32(1..most))).collect();
    let query = written(&literal(random, &variables));
    (facts, value!({ "contract": "algal.query.v1", "rules": rules, "query": query, "limits": limits }))
}

/// Each tuple and the key of its proof, under its relation and its text.
type Known = BTreeMap<(Text, String), (Value, Digest)>;
type Binding = (BTreeMap<Text, Value>, Vec<Digest>);

struct Naive<'a> {
    program: &'a Program,
    known: Known,
    work: usize,
}

impl Naive<'_> {
    fn run(mut self, facts: &[Value]) -> Result<[Value; 3], Limit> {
        let mut facts = facts.to_vec();
        facts.sort_by_key(Value::digest);
        for fact in &facts {
            let [relation, tuple, sources] =
                ["relation", "tuple", "sources"].map(|key| fact.get(key).unwrap());
            let proof = value!({ "kind": "fact", "fact": fact.digest(), "sources": sources }).digest();
            self.known
                .entry((relation.as_text().unwrap().clone(), tuple.canonical()))
                .or_insert((tuple.clone(), proof));
        }
        let (base, mut rounds) = (self.known.len(), 0);
        loop {
            rounds += 1;
            self.within(Limit::Rounds, rounds)?;
            let mut next = self.known.clone();
            for rule in &self.program.rules {
                for (values, premises) in self.join(&rule.body)? {
                    self.charge(1)?;
                    let tuple = instance(&rule.head, &values);
                    let node =
                        value!({ "kind": "rule", "rule": rule.to_value().digest(), "premises": premises });
                    next.entry((rule.head.relation.clone(), tuple.canonical()))
                        .or_insert((tuple, node.digest()));
                    self.within(Limit::Derived, next.len() - base)?;
                }
            }
            if std::mem::replace(&mut self.known, next).len() == self.known.len() {
                break;
            }
        }
        let query = &self.program.query;
        let rows = self.join(std::slice::from_ref(query))?;
        self.within(Limit::Rows, rows.len())?;
        let row =
            |(values, premises): &Binding| value!({ "tuple": instance(query, values), "proof": premises[0] });
        Ok([rows.iter().map(row).collect(), self.work.into(), rounds.into()])
    }

    fn join(&mut self, body: &[Literal]) -> Result<Vec<Binding>, Limit> {
        let mut bindings = vec![Binding::default()];
        for literal in body {
            let own = self.known.iter().filter(|((relation, _), _)| *relation == literal.relation);
            let tuples: Vec<_> = own.map(|(_, known)| known.clone()).collect();
            if bindings
                .first()
                .is_some_and(|(values, _)| literal.variables().any(|name| values.contains_key(name)))
            {
                self.charge(tuples.len())?;
            }
            let mut survivors = Vec::new();
            for (values, premises) in &bindings {
                for (tuple, proof) in &tuples {
                    let mut extended = values.clone();
                    let mut agrees = true;
                    for (term, atom) in literal.terms.iter().zip(tuple.as_list().unwrap()) {
                        if let Term::Variable(name) = term {
                            agrees &= values.get(name).is_none_or(|bound| bound == atom);
                            extended.entry(name.clone()).or_insert(atom.clone());
                        }
                    }
                    self.charge(agrees.into())?;
                    if instance(literal, &extended) == *tuple {
                        survivors.push((extended, [premises.as_slice(), &[*proof]].concat()));
                        self.within(Limit::Bindings, survivors.len())?;
                    }
                }
            }
            bindings = survivors;
        }
        Ok(bindings)
    }

    fn charge(&mut self, units: usize) -> Result<(), Limit> {
        self.work += units;
        self.within(Limit::Work, self.work)
    }

    fn within(&self, limit: Limit, count: usize) -> Result<(), Limit> {
        if count > self.program.limits.get(limit) { Err(limit) } else { Ok(()) }
    }
}

fn instance(literal: &Literal, values: &BTreeMap<Text, Value>) -> Value {
    let atom = |term: &Term| match term {
        Term::Variable(name) => values[name].clone(),
        Term::Atom(atom) => atom.clone(),
    };
    literal.terms.iter().map(atom).collect()
}
