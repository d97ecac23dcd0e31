//! Whatever single change is made to a result, what the checker accepts is still true.

use algal_contract::{Value, value};
use fastrand::Rng;

use crate::support::{Case, items, proofs, rekeyed, with};

#[test]
fn a_mutated_result_is_rejected_or_still_sound() {
    let (mut random, mut accepted, mut rejected) = (Rng::with_seed(21), 0, 0);
    for case in Case::all() {
        let mut pool = vec![value!(null), value!(1), value!("fact"), value!("rule")];
        [&case.result, &case.snapshot].into_iter().for_each(|document| collect(document, &mut pool));
        let named = [items(&case.snapshot, "facts"), items(&case.program, "rules")].concat();
        pool.extend(named.iter().map(|it| Value::from(it.digest())));
        for _ in 0..150 {
            let part = if random.bool() { "rows" } else { "proofs" };
            let mutant =
                with(&case.result, part, mutated(case.result.get(part).unwrap(), &pool, &mut random));
            let mutant = if random.bool() { rekeyed(&mutant) } else { mutant };
            if case.check(&mutant).is_ok() {
                assert_sound(&case, &mutant);
                accepted += usize::from(mutant != case.result);
            } else {
                rejected += 1;
            }
        }
    }
    assert!(accepted > 50 && rejected > 2_000, "{accepted} accepted, {rejected} rejected");
}

/// The recorded rows are all that hold, so a sound row is one of them.
fn assert_sound(case: &Case, mutant: &Value) {
    for row in items(mutant, "rows") {
        let is_true = items(&case.result, "rows").iter().any(|real| real.get("tuple") == row.get("tuple"));
        assert!(is_true, "{}: {row} in {mutant}", case.name);
    }
    for node in proofs(mutant).values().filter(|node| node.get("sources").is_some()) {
        let is_cited = |fact: &Value| {
            node.get("fact") == Some(&fact.digest().into()) && node.get("sources") == fact.get("sources")
        };
        assert!(items(&case.snapshot, "facts").iter().any(is_cited), "{}: {node}", case.name);
    }
}

fn collect(value: &Value, pool: &mut Vec<Value>) {
    pool.push(value.clone());
    let members = value.as_map().into_iter().flat_map(|members| members.values());
    value.as_list().into_iter().flatten().chain(members).for_each(|part| collect(part, pool));
}

/// With one part replaced, dropped or added. A replacement is mostly of the part's own kind, which is the hard case.
fn mutated(value: &Value, pool: &[Value], random: &mut Rng) -> Value {
    match value {
        Value::List(list) if !list.is_empty() => {
            let (mut items, at) = (list.to_vec(), random.usize(..list.len()));
            match random.u8(..10) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                2 => items.swap(0, at),
                _ => items[at] = mutated(&items[at], pool, random),
            }
            items.into()
        }
        Value::Map(members) if !members.is_empty() => {
            let (key, member) = members.iter().nth(random.usize(..members.len())).unwrap();
            match random.u8(..10) {
                0 => members.without(key).into(),
                _ => with(value, key, mutated(member, pool, random)),
            }
        }
        _ => {
            let is_any = random.u8(..5) == 0;
            let alike: Vec<_> = pool.iter().filter(|other| is_any || other.size() == value.size()).collect();
            random.choice(alike).cloned().unwrap_or_default()
        }
    }
}
