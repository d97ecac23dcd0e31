//! What holds for random programs with random answers.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{ErrorCode, Manifest, Receipt, Value, value};
use algal_runtime::{MemoryStore, Reply, Request, Runtime, Store};
use fastrand::Rng;

use crate::envelope;
use crate::support::{Model, assert_verifies, constant, document, edge, endpoint, reread, run, with};

const SEEDS: u64 = 150;

#[test]
fn every_run_verifies_and_no_tampered_receipt_does() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut store = MemoryStore::new();
        let program = random_program(&mut rng, &mut store, 2);
        let receipt = run(&Model::new("m", answer).runtime(), &program, &mut store);
        outcomes.insert(receipt.outcome.as_str());
        assert!(receipt.work.steps <= program.budgets().max_steps, "seed {seed}");
        assert!(receipt.work.agent_calls <= program.budgets().max_agent_calls, "seed {seed}");
        envelope::assert_within(&envelope::of(&program, &store), &receipt, &format!("seed {seed}"));

        let mut forged = tampered(&receipt, &mut rng);
        forged.seal().unwrap();
        assert!(!Runtime::new().verify(&forged, &program, &store).unwrap().is_ok(), "seed {seed}");
    }
    assert_eq!(outcomes, ["complete", "failed"].into());
}

#[test]
fn pauses_leave_no_trace() {
    let mut pauses = 0;
    for seed in 0..SEEDS {
        let mut store = MemoryStore::new();
        let program = random_program(&mut Rng::with_seed(seed), &mut store, 2);
        let (steady, mut steady_store) = (Model::new("m", answer), store.clone());
        let expected = run(&steady.runtime(), &program, &mut steady_store);

        let calls = AtomicUsize::new(0);
        let hesitant = Model::new("m", move |request| match calls.fetch_add(1, Ordering::Relaxed) % 2 {
            0 => Reply::suspend("later"),
            _ => answer(request),
        });
        let mut receipt = run(&hesitant.runtime(), &program, &mut store);
        while receipt.outcome == Outcome::Suspended {
            receipt = hesitant.runtime().resume(&reread(&receipt), &program, &mut store).unwrap();
            pauses += 1;
        }
        assert_eq!((&receipt, &store), (&expected, &steady_store), "seed {seed}");
        assert_eq!(hesitant.asked().len(), 2 * steady.asked().len(), "seed {seed}");
        assert_verifies(&Runtime::new(), &receipt, &program, &store);
    }
    assert!(pauses > SEEDS / 2, "only {pauses} pauses");
}

/// A reply that depends on the request alone.
fn answer(request: &Request) -> Reply {
    match request.digest.hex().as_bytes()[0] {
        b'0' => Reply::error(ErrorCode::EffectFailed, "busy"),
        b'1' => Reply::answer(value!({ "z": 1, "a": 2 })),
        b'2'..=b'5' => Reply::answer(value!({ "tool": "echo.v1", "inputs": { "value": [1, 2] } })),
        _ => Reply::answer("fine"),
    }
}

/// A graph from input `x` to output `y`, with its cells shuffled and its children in the store.
fn random_program(rng: &mut Rng, store: &mut MemoryStore, depth: usize) -> Manifest {
    let mut cells = vec![value!({ "id": "in", "kind": "input", "outputs": { "x": "json" } })];
    cells.extend([constant("list", "json", value!([1, 2])), constant("one", "json", 1)]);
    let (mut sources, mut edges) = (vec!["in.x".to_owned(), "list.v".into(), "one.v".into()], Vec::new());
    for index in 0..rng.usize(1..7) {
        let id = format!("c{index}");
        let (cell, input, output) = random_cell(rng, store, depth);
        cells.push(with(&cell, "id", Value::from(&id)));
        if let Some(input) = input {
            let wire = edge(&sources[rng.usize(..sources.len())], &format!("{id}.{input}"));
            let guard =
                value!({ "expr": { "contract": "algal.expr.v1", "program": ["eq", ["get", "value"], 1] } });
            edges.push(match rng.u8(..8) {
                0 => with(&wire, "guard", guard),
                1 | 2 => with(&wire, "on", value!("fail")),
                _ => wire,
            });
        }
        sources.extend(output.map(|output| format!("{id}.{output}")));
    }
    rng.shuffle(&mut cells);
    let interface = value!({ "inputs": { "x": endpoint("in.x") }, "outputs": { "y": endpoint(&sources[sources.len() - 1]) } });
    let budgets = value!({ "maxSteps": rng.u32(5..80), "maxAgentCalls": rng.u32(..12), "maxWork": rng.u32(1_000..20_000) });
    let graph = with(&document(cells.into(), &[]), "edges", edges.into());
    Manifest::parse(&with(&with(&graph, "interface", interface), "budgets", budgets)).unwrap()
}

/// A cell without its id, its input port and its output port.
fn random_cell(
    rng: &mut Rng,
    store: &mut MemoryStore,
    depth: usize,
) -> (Value, Option<&'static str>, Option<&'static str>) {
    let kind = rng.u8(..if depth == 0 { 7 } else { 10 });
    let mut child = || {
        let child = random_program(rng, store, depth - 1);
        store.put_manifest(&child).unwrap()
    };
    match kind {
        0 => (value!({ "kind": "fn", "fn": "inc.v1" }), Some("value"), Some("value")),
        1 => (value!({ "kind": "store" }), Some("data"), None),
        2 => (value!({ "kind": "slot", "name": "s", "mode": "write" }), Some("data"), Some("data")),
        3 => (value!({ "kind": "slot", "name": "s", "mode": "read", "default": 0 }), None, Some("data")),
        4..=6 => {
            let agent = value!({
                "kind": "agent", "inputs": { "x": "json" }, "prompt": "Go.", "output": { "kind": "text" },
                "tools": ["echo.v1"], "retry": { "attempts": 2 },
            });
            (agent, Some("x"), Some("out"))
        }
        7 => (value!({ "kind": "organism", "manifest": child() }), Some("x"), Some("y")),
        8 => (
            value!({ "kind": "repeat", "manifest": child(), "maxRounds": 2, "carry": { "y": "x" } }),
            Some("x"),
            Some("y"),
        ),
        _ => (
            value!({ "kind": "each", "manifest": child(), "over": "x", "maxItems": 2 }),
            Some("x"),
            Some("y"),
        ),
    }
}

/// The receipt with one change that replay must expose even after resealing.
fn tampered(receipt: &Receipt, rng: &mut Rng) -> Receipt {
    let mut forged = receipt.clone();
    let path = rng.choice(receipt.cells.keys()).unwrap();
    let record = forged.cells.get_mut(path).unwrap();
    let effect = rng.choice(0..receipt.effects.len());
    match (rng.u8(..8), effect) {
        (0, Some(index)) => drop(forged.effects.remove(index)),
        (1, Some(index)) => forged.effects.push(receipt.effects[index].clone()),
        (2, Some(index)) => forged.effects[index].result = Ok(value!("a longer answer than any given")),
        (3, _) => drop(forged.cells.remove(path)),
        (4, _) => record.outputs = Some(record.outputs.clone().unwrap_or_default().with("extra", 1)),
        (5, _) => drop(forged.events.remove(rng.usize(..receipt.events.len()))),
        (6, _) => forged.work.units -= 1,
        _ => record.work += 1,
    }
    forged
}
