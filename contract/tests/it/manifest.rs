//! Parsing manifests, and the values that fit their ports.

use algal_contract::admit::{Admitter, MemoryCatalog, admit};
use algal_contract::manifest::{CellKind, Port, PortType, limits};
use algal_contract::{Error, ErrorCode, Manifest, Text, Value, json, value};

use crate::fixtures::{constant, document, manifest, with};
use crate::vectors::{self, field, text};

fn modules(case: &Value) -> MemoryCatalog {
    field(case, "modules").as_list().unwrap().iter().map(|module| Manifest::parse(module).unwrap()).collect()
}

#[test]
fn recorded_cases() {
    vectors::compare("manifest.jsonl", |case| {
        let expected = field(case, "expect");
        let refusal = |stage, error: Error| value!({ "error": error.code.as_str(), "stage": stage, "message": error.message });
        let document = match json::parse(text(case, "text")) {
            Ok(document) => document,
            // Text that holds no value is refused by the reader, in its own words.
            Err(error) => {
                return (value!({ "error": error.code.as_str(), "stage": "parse" }), expected.clone());
            }
        };
        let got = match Manifest::parse(&document) {
            Err(error) => refusal("parse", error),
            Ok(manifest) => match admit(&manifest, &mut modules(case)) {
                Err(fault) => refusal("admit", fault.error),
                Ok(_) => value!({ "digest": manifest.digest(), "normalized": manifest.to_value() }),
            },
        };
        (got, case.get("message").map_or(expected.clone(), |message| with(expected, "message", message)))
    });
}

#[test]
fn the_manifests_of_recorded_runs_are_normal_and_admitted() {
    for case in vectors::read("run.jsonl") {
        let manifest = Manifest::parse(field(&case, "manifest")).unwrap();
        assert_eq!(&manifest.to_value(), field(&case, "manifest"));
        assert_eq!(&Value::from(manifest.digest()), field(field(&case, "receipt"), "manifestDigest"));
        assert_eq!(admit(&manifest, &mut modules(&case)).err(), None);
    }
}

#[test]
fn size_is_limited_as_given_and_once_normalised() {
    let padded = |bytes: usize| {
        let cell = value!({ "id": "a", "kind": "const", "outputs": { "v": { "type": "text", "value": "x".repeat(bytes) } } });
        document(value!([cell]), value!([]))
    };
    let room = limits::MANIFEST_BYTES - Manifest::parse(&padded(0)).unwrap().to_value().size();
    let too_large = Err(Error::new(ErrorCode::BudgetExhausted, "manifest bytes"));
    assert_eq!(Manifest::parse(&padded(room)).unwrap().to_value().size(), limits::MANIFEST_BYTES);
    assert!(padded(room + 1).size() < limits::MANIFEST_BYTES);
    assert_eq!(Manifest::parse(&padded(room + 1)), too_large);
    assert_eq!(Manifest::parse(&with(&padded(limits::MANIFEST_BYTES), "unknown", 1)), too_large);
}

#[test]
fn a_slot_default_must_fit_a_port() {
    let parse = |bytes: usize| {
        let slot = value!({ "id": "a", "kind": "slot", "name": "s", "mode": "read", "default": "x".repeat(bytes - 2) });
        Manifest::parse(&document(value!([slot]), value!([]))).err().map(|error| error.message)
    };
    assert_eq!(parse(262_144), None);
    assert_eq!(parse(262_145).unwrap(), "manifest.cells[0].default exceeds maxValueBytes 262144B");
}

#[test]
fn the_first_fault_in_written_order_is_reported() {
    let error = |cell| Manifest::parse(&document(value!([cell]), value!([]))).unwrap_err().message;
    assert_eq!(
        error(value!({ "id": "a", "kind": "load", "zinc": 1, "ash": 1 })),
        r#"manifest.cells[0] has unknown key "zinc""#
    );
    assert_eq!(
        error(value!({ "id": "a", "kind": "input", "outputs": { "zinc": 1, "ash": 1 } })),
        "manifest.cells[0].outputs.zinc must be an object"
    );
}

#[test]
fn questions_keep_their_written_order() {
    let ask = value!({ "type": "noul", "instructions": "Ready?" });
    let deciding =
        |questions| manifest(value!([{ "id": "a", "kind": "decide", "questions": questions }]), value!([]));
    let order = |manifest: &Manifest| -> Vec<Text> {
        let CellKind::Decide(decide) = &manifest.cells()[0].kind else { panic!("not a decide cell") };
        decide.questions.iter().map(|question| question.name.clone()).collect()
    };
    let written = deciding(value!({ "zinc": &ask, "ash": &ask, "7": &ask }));
    let sorted = deciding(value!({ "7": &ask, "ash": &ask, "zinc": &ask }));
    assert_eq!(written.digest(), sorted.digest());
    assert_eq!(order(&written), ["7", "zinc", "ash"]);

    let through_serde: Manifest = serde_json::from_str(&serde_json::to_string(&written).unwrap()).unwrap();
    assert_eq!(order(&through_serde), order(&written));

    let mut admitter = Admitter::default();
    for root in [&sorted, &written] {
        let graph = admitter.admit(root, &mut MemoryCatalog::default()).unwrap();
        assert_eq!(order(graph.manifest()), order(root));
    }
}

#[test]
fn serde_refuses_what_parse_refuses() {
    let error = serde_json::from_str::<Manifest>("{}").unwrap_err();
    assert_eq!(error.to_string(), r#"PARSE_FAILED: manifest requires "cells""#);
}

#[test]
fn values_are_checked_against_ports() {
    let digest = constant(value!(1)).digest();
    let choice = Port::new(PortType::Choice(Some(["hot".into()].into())));
    let cap = Port::new(PortType::Cap("kiln".into()));
    let cases = [
        (Port::TEXT, value!("a"), ""),
        (Port::TEXT, value!(1), "c.p: expected text"),
        (Port::JSON, value!(null), ""),
        (Port::TEXT.listed(), value!([]), ""),
        (Port::TEXT.listed(), value!("a"), "c.p: expected a list"),
        (Port::TEXT.listed(), value!(["a", 1]), "c.p[1]: expected text"),
        (choice.clone(), value!("hot"), ""),
        (choice.clone(), value!("cold"), r#"c.p: "cold" not in declared labels"#),
        (choice, value!(1), "c.p: expected choice label"),
        (Port::REF, value!(digest), ""),
        (Port::REF, value!("sha256:00"), "c.p: expected a sha256 ref token"),
        (cap.clone(), value!(format!("cap:kiln:{digest}")), ""),
        (cap.clone(), value!(format!("cap:oven:{digest}")), "c.p carries oven, expected kiln"),
        (cap.clone(), value!("cap:kiln:open"), "c.p is not a valid capability handle"),
        (cap, value!(1), "c.p must be an opaque capability handle"),
    ];
    for (port, value, message) in cases {
        let expected = (!message.is_empty()).then(|| Error::new(ErrorCode::TypeMismatch, message));
        assert_eq!(port.check(&value, &"c.p").err(), expected, "{value} on {port}");
    }
    assert_eq!(Port::TEXT.check(&"x".repeat(262_142).into(), &"c.p"), Ok(()));
    assert_eq!(
        Port::REF.check(&"x".repeat(262_143).into(), &"c.p").unwrap_err().to_string(),
        "BUDGET_EXHAUSTED: c.p: value 262145B exceeds maxValueBytes 262144B — pin large payloads through a store cell"
    );
}

/// Every part of a value, itself included.
fn parts(value: &Value, found: &mut Vec<Value>) {
    found.push(value.clone());
    value.as_list().into_iter().flatten().for_each(|item| parts(item, found));
    value.as_map().iter().flat_map(|map| map.values()).for_each(|member| parts(member, found));
}

/// A copy with one part dropped, repeated or replaced by one of `spares`.
fn mutate(value: &Value, spares: &[Value], rng: &mut fastrand::Rng) -> Value {
    match value {
        Value::Map(map) if !map.is_empty() && rng.u8(..12) > 0 => {
            // The cells hold most of the grammar.
            let cells = map.iter().find(|(key, _)| *key == "cells").filter(|_| rng.bool());
            let (key, member) = cells.or_else(|| rng.choice(map.iter())).unwrap();
            match rng.u8(..6) {
                0 => map.without(key).into(),
                _ => map.with(key.clone(), mutate(member, spares, rng)).into(),
            }
        }
        Value::List(list) if !list.is_empty() && rng.u8(..12) > 0 => {
            let (mut items, index) = (list.to_vec(), rng.usize(..list.len()));
            match rng.u8(..8) {
                0 => drop(items.remove(index)),
                1 => items.push(list[index].clone()),
                _ => items[index] = mutate(&list[index], spares, rng),
            }
            items.into()
        }
        _ => rng.choice(spares).unwrap().clone(),
    }
}

#[test]
fn a_mutated_manifest_is_refused_or_has_a_stable_normal_form() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut unparsed, mut refused, mut admitted) = (0, 0, 0);
    for case in vectors::read("manifest.jsonl") {
        let Ok(original) = json::parse(text(&case, "text")) else { continue };
        let mut spares = vec![value!(null), value!(true), value!(-1), value!(2), value!({}), value!([])];
        parts(&original, &mut spares);
        let (mut catalog, mut admitter) = (modules(&case), Admitter::default());
        for _ in 0..30 {
            let document = mutate(&original, &spares, &mut rng);
            let Ok(manifest) = Manifest::parse(&document) else {
                unparsed += 1;
                continue;
            };
            let normal = manifest.to_value();
            assert_eq!(Manifest::parse(&normal).map(|again| again.to_value()), Ok(normal), "{document}");

            let fresh = admit(&manifest, &mut catalog).map(|graph| graph.expansion());
            let remembered = admitter.admit(&manifest, &mut catalog).map(|graph| graph.expansion());
            assert_eq!(fresh, remembered, "{document}");
            *(if fresh.is_ok() { &mut admitted } else { &mut refused }) += 1;
        }
    }
    assert!(
        unparsed.min(refused).min(admitted) > 200,
        "too few of one outcome: {unparsed} {refused} {admitted}"
    );
}
