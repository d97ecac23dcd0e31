//! An envelope is never exceeded, and is no looser than it need be.

use std::path::Path;

use algal_runtime::contract::admit::ToolSignature;
use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{Manifest, Receipt, Value, value};
use algal_runtime::envelope::{Envelope, SATURATED, Verdict};
use algal_runtime::{MemoryStore, Reply, Runtime, Store};

use crate::conformance::{cases, entries, load, member, modules, vectors};
use crate::support::{Model, agent, child, constant, document, edge, lookup_signature, manifest, run, with};

#[track_caller]
pub(crate) fn assert_within(envelope: &Envelope, receipt: &Receipt, name: &str) {
    let work = receipt.work;
    assert!(work.steps <= envelope.steps().capped(), "steps of {name}");
    assert!(work.agent_calls <= envelope.agent_calls().capped(), "agent calls of {name}");
    assert!(work.units <= envelope.units().structural, "units of {name}");
    let overrun = if receipt.outcome == Outcome::Complete { 0 } else { envelope.activation_ceiling() };
    assert!(work.units <= envelope.units().capped() + overrun, "overrun of {name}");
}

#[test]
fn no_recorded_run_exceeds_its_envelope() {
    let mut closed = 0;
    for case in cases("run.jsonl") {
        let envelope = of_case(&case);
        assert_within(
            &envelope,
            &Receipt::parse(member(&case, "receipt")).unwrap(),
            &member(&case, "name").to_string(),
        );
        closed += usize::from(envelope.units().structural < SATURATED);
    }
    assert!(closed > 150, "only {closed} cases have a finite envelope");
}

#[test]
fn compiled_programs_have_the_recorded_bound_and_stay_within_it() {
    let mut runs = 0;
    for folder in entries(&vectors().join("source")) {
        let program = load(&folder.join("expected.json"));
        let envelope = of_case(&program);
        let recorded = member(&program, "maxAgentCalls").as_u64();
        assert_eq!(Some(envelope.agent_calls().structural), recorded, "{}", folder.display());
        let files = Some(folder.join("runs")).filter(|runs| runs.is_dir()).map(|runs| entries(&runs));
        for name in files
            .iter()
            .flatten()
            .filter_map(|file| file.to_str())
            .filter(|name| name.ends_with(".receipt.json"))
        {
            assert_within(&envelope, &Receipt::parse(&load(Path::new(name))).unwrap(), name);
            runs += 1;
        }
    }
    assert!(runs >= 140, "found only {runs} runs");
}

#[test]
fn a_tool_loop_with_retries_and_compaction_can_reach_its_bound() {
    let looping = value!({
        "id": "a", "kind": "agent", "prompt": "Go.", "output": { "kind": "text" }, "tools": ["echo.v1"],
        "retry": { "attempts": 2 }, "budget": { "maxTurns": 4 }, "compact": { "maxLogBytes": 1, "keepRecent": 1 },
    });
    let program = manifest(value!([looping]), &[]);
    let first_attempt = std::sync::atomic::AtomicBool::new(true);
    let stubborn = Model::new("m", move |request| match request.document.get("questions") {
        Some(_) => Reply::answer(value!({ "answers": { "keep_0": { "noul": 1 }, "keep_1": { "noul": 1 } } })),
        None if first_attempt.fetch_not(std::sync::atomic::Ordering::Relaxed) => Reply::answer(0),
        None => Reply::answer(value!({ "tool": "echo.v1", "inputs": { "value": 1 } })),
    });
    let receipt = run(&stubborn.runtime(), &program, &mut MemoryStore::new());
    assert_eq!(
        (receipt.work.agent_calls, of(&program, &MemoryStore::new()).agent_calls().structural),
        (10, 10)
    );
}

#[test]
fn exclusive_arms_count_once_and_contradictions_never() {
    let asks = |id, attempts: u32| {
        with(&with(&agent(id), "inputs", value!({ "x": "json" })), "retry", value!({ "attempts": attempts }))
    };
    let when =
        |to, label: &str| with(&edge("pick.v", to), "guard", value!({ "field": "k", "equals": label }));
    let mut cells =
        vec![constant("pick", "json", value!({ "k": "a" })), asks("a", 2), asks("b", 3), asks("rescue", 4)];
    cells.extend([asks("after", 5), value!({ "id": "never", "kind": "spawn" })]);
    cells.push(with(&agent("both"), "inputs", value!({ "x": "json", "y": "json" })));
    let edges = value!([
        when("a.x", "a"),
        when("b.x", "b"),
        with(&edge("a.out", "rescue.x"), "on", value!("fail")),
        edge("a.out", "after.x"),
        edge("a.out", "both.x"),
        edge("b.out", "both.y"),
        edge("both.out", "never.manifest"),
    ]);
    let program = Manifest::parse(&with(&document(cells.into(), &[]), "edges", edges)).unwrap();
    let envelope = of(&program, &MemoryStore::new());
    assert_eq!((envelope.steps().structural, envelope.agent_calls().structural), (3, 2 + 5));
    assert!(envelope.authority().spawns.is_empty());
}

#[test]
fn loops_multiply_until_the_figures_saturate() {
    let mut store = MemoryStore::new();
    let mut program = child(value!([agent("a")]), &[], "a.out");
    let mut calls = Vec::new();
    for _ in 0..20 {
        let inner = store.put_manifest(&program).unwrap();
        program =
            child(value!([{ "id": "r", "kind": "repeat", "manifest": inner, "maxRounds": 16 }]), &[], "r.v");
        calls.push(of(&program, &store).agent_calls());
    }
    assert_eq!([calls[0].structural, calls[1].structural, calls[19].structural], [16, 256, SATURATED]);
    assert_eq!(calls[19].capped(), 16);
}

#[test]
fn capabilities_are_usable_only_through_cells_that_can_run() {
    let cap = |class: &str| value!({ "type": "cap", "capability": class });
    let send = value!({ "inputs": { "to": cap("send") }, "outputs": {}, "effect": "write", "cost": 7, "maxOutputBytes": 20 });
    let runtime = Runtime::new()
        .with_tool_signature("send.v1", ToolSignature::parse(&send, &"send").unwrap())
        .with_tool_signature("lookup.v1", lookup_signature());
    let given = value!({ "id": "in", "kind": "input", "outputs": { "s": cap("send"), "spare": cap("spare"), "m": "json" } });
    let authority = |cell: Value, edges: &[(&str, &str)]| {
        Envelope::of(&runtime.admit(&manifest(value!([&given, cell]), edges), &MemoryStore::new()).unwrap())
            .authority()
    };
    let tool = value!({ "id": "t", "kind": "tool", "tool": "send.v1" });
    let wired = authority(tool.clone(), &[("in.s", "t.to")]);
    assert_eq!([wired.verdict("send"), wired.verdict("spare")], [Verdict::Can, Verdict::Cannot]);
    assert_eq!(authority(tool, &[]).verdict("send"), Verdict::Cannot);

    let by_model = authority(with(&agent("a"), "tools", value!(["lookup.v1", "send.v1", "echo.v1"])), &[]);
    assert_eq!(
        (by_model.verdict("send"), by_model.tools.len(), by_model.functions.len()),
        (Verdict::Can, 2, 1)
    );
    let open = authority(value!({ "id": "s", "kind": "spawn" }), &[("in.m", "s.manifest")]);
    assert_eq!(open.verdict("anything"), Verdict::Unknown);
}

pub(crate) fn of(program: &Manifest, store: &MemoryStore) -> Envelope {
    Envelope::of(&Runtime::new().admit(program, store).unwrap())
}

fn of_case(case: &Value) -> Envelope {
    of(&Manifest::parse(member(case, "manifest")).unwrap(), &modules(case))
}
