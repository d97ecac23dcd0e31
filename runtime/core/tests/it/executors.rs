//! Live executors and tools: routing, retries, timeouts and what is recorded.

use std::sync::{Mutex, mpsc};

use algal_runtime::contract::receipt::Usage;
use algal_runtime::contract::{Error, ErrorCode, Manifest, Result, Value, value};
use algal_runtime::{MemoryStore, Reply, Runtime, ScriptedExecutor, ScriptedTool, ToolCall};

use crate::support::{Model, agent, constant, failure, lookup_signature, manifest, run, scripted, with};

fn asker(key: &str, member: Value) -> Manifest {
    manifest(value!([with(&agent("ask"), key, member)]), &[])
}

fn retrying() -> Manifest {
    asker("retry", value!({ "attempts": 3 }))
}

fn looker(key: impl Into<Value>, budget: Value) -> Manifest {
    let cells = value!([constant("key", "json", key), { "id": "look", "kind": "tool", "tool": "lookup.v1", "budget": budget }]);
    manifest(cells, &[("key.v", "look.key")])
}

#[test]
fn a_route_picks_its_executor() {
    let model = |id| Model::new(id, |_| Reply::answer("yes"));
    let mut labeller = model("labeller");
    labeller.serves_all = false;
    let models = [labeller, model("plain"), model("provider:acme"), model("preset:cheap"), model("named")];
    let live = models.into_iter().fold(Runtime::new(), Runtime::with_executor);
    let with_script = live.clone().with_executor(ScriptedExecutor::new(&value!({ "ask": "yes" })).unwrap());
    for (route, without_script, given_script) in [
        (value!({}), "plain", "plain"),
        (value!({ "model": "named", "provider": "" }), "plain", "plain"),
        (value!({ "provider": "acme" }), "provider:acme", "provider:acme"),
        (value!({ "preset": "named" }), "named", "named"),
        (value!({ "provider": "named", "preset": "cheap" }), "preset:cheap", "preset:cheap"),
        (value!({ "preset": "acme" }), "EFFECT_UNBOUND", "scripted"),
        (value!({ "provider": "labeller" }), "EFFECT_UNBOUND", "EFFECT_UNBOUND"),
    ] {
        let program = asker("route", route.clone());
        let chosen = |runtime: &Runtime| match runtime.run(&program, &value!({}), &mut MemoryStore::new()) {
            Ok(receipt) => receipt.effects[0].executor.to_string(),
            Err(refusal) => refusal.code.to_string(),
        };
        assert_eq!([chosen(&live), chosen(&with_script)], [without_script, given_script], "{route}");
    }
}

#[test]
fn retries_stop_where_they_are_forbidden() {
    let attempts = |model: Model| {
        let receipt = run(&model.runtime(), &retrying(), &mut MemoryStore::new());
        assert_eq!(receipt.effects.len(), model.asked().len(), "verifying must not call the executor");
        receipt.work.agent_calls
    };
    assert_eq!(attempts(Model::new("m", |_| Reply::error(ErrorCode::EffectFailed, "busy"))), 3);
    assert_eq!(
        attempts(Model::new("m", |_| Reply::error(ErrorCode::EffectFailed, "lost").without_retry())),
        1
    );
    let mut not_text = Model::new("m", |_| Reply::answer(7));
    assert_eq!(attempts(not_text.clone()), 3);
    not_text = Model::new("m", |_| Reply::answer(7));
    not_text.allows_retries = false;
    assert_eq!(attempts(not_text), 1);
}

#[test]
fn a_reply_is_recorded_in_a_form_that_can_be_read_back() {
    let recorded = |reply: Reply| {
        let model = Model::new("m", move |_| reply.clone());
        run(&model.runtime(), &manifest(value!([agent("ask")]), &[]), &mut MemoryStore::new())
            .effects
            .remove(0)
    };
    let mut reply = Reply::answer("yes");
    reply.usage = Some(Usage { model: Some("m".repeat(200).into()), tokens_in: Some(3), tokens_out: None });
    reply.cached = true;
    let effect = recorded(reply);
    assert_eq!(effect.to_value().get("usage"), Some(&value!({ "model": "m".repeat(128), "tokensIn": 3 })));
    assert!(effect.cached);

    let long = recorded(Reply::error(ErrorCode::EffectFailed, format!("x{}", "😀".repeat(2_000))));
    assert_eq!(long.result.unwrap_err().message, format!("x{}", "😀".repeat(1_023)));

    let deep = recorded(Reply::answer((0..70).fold(value!(1), |inner, _| value!([inner]))));
    assert_eq!(deep.result.unwrap_err().code, ErrorCode::EffectUnparseable);

    let mut reply = Reply::suspend("later");
    reply.wake = vec!["not a handle".into()];
    assert_eq!(recorded(reply).result.unwrap_err().code, ErrorCode::Internal);
}

#[test]
fn a_call_that_hangs_is_abandoned_and_not_retried() {
    // Each call waits until its sender is dropped, at the end of the test.
    let hang = || {
        let (sender, receiver) = mpsc::channel::<()>();
        let receiver = Mutex::new(receiver);
        (sender, move || _ = receiver.lock().unwrap().recv())
    };
    let ((_model_alive, model_waits), (_tool_alive, tool_waits)) = (hang(), hang());
    let model = Model::new("slow", move |_| {
        model_waits();
        Reply::answer("late")
    });
    let runtime = model.runtime().with_tool("lookup.v1", lookup_signature(), move |_: &ToolCall| {
        tool_waits();
        Ok(value!({}))
    });
    let budget = value!({ "maxEffectMs": 5 });
    let cell = with(&with(&agent("ask"), "budget", budget.clone()), "retry", value!({ "attempts": 3 }));
    let receipt = run(&runtime, &manifest(value!([cell]), &[]), &mut MemoryStore::new());
    assert_eq!(failure(&receipt), "BUDGET_EXHAUSTED: cell \"ask\" effect exceeded maxEffectMs 5");
    assert_eq!(receipt.work.agent_calls, 1);
    let receipt = run(&runtime, &looker(1, budget), &mut MemoryStore::new());
    assert!(
        failure(&receipt).starts_with("BUDGET_EXHAUSTED: uncertain write: lookup.v1 with the key sha256:")
    );
    assert!(failure(&receipt).ends_with(": tool cell \"look\" exceeded maxEffectMs 5"));
    assert!(!receipt.effects[0].retryable);
}

#[test]
fn an_executor_is_told_its_timeout() {
    let model = Model::new("m", |request| Reply::answer(format!("{:?}", request.timeout)));
    let receipt =
        run(&model.runtime(), &asker("budget", value!({ "maxEffectMs": 600_000 })), &mut MemoryStore::new());
    assert_eq!(receipt.output("ask", "out"), Some(&value!("Some(600s)")));
}

#[test]
fn a_scripted_tool_answers_by_its_inputs() {
    let tool = ScriptedTool::new(&value!({ r#"{"key":"a"}"#: { "found": 1 }, r#"{"key":"b"}"#: 2 })).unwrap();
    let runtime = Runtime::new().with_tool("lookup.v1", lookup_signature(), tool);
    let look = |key| run(&runtime, &looker(key, value!({})), &mut MemoryStore::new());
    assert_eq!(look("a").output("look", "found"), Some(&value!(1)));
    assert_eq!(look("a").cells["look"].work, 100 + 5 + r#"{"found":1}"#.len() as u64);
    assert_eq!(failure(&look("b")), "TOOL_FAILED: lookup.v1: output must be a JSON object of ports");
    assert_eq!(failure(&look("c")), r#"TOOL_FAILED: lookup.v1: no scripted output for inputs {"key":"c"}"#);
}

#[test]
fn a_model_calls_a_host_tool_under_the_path_of_its_turn() {
    let wish = |key| value!({ "tool": "lookup.v1", "inputs": { "key": key } });
    let tool = |call: &ToolCall| -> Result<Value> {
        match call.inputs.get("key").and_then(Value::as_str) {
            Some("bad") => Err(Error::new(ErrorCode::ToolFailed, "no such key")),
            _ => Ok(value!({ "found": &call.path })),
        }
    };
    let ask = |responses: Value| {
        let runtime =
            scripted(&value!({ "ask": responses })).with_tool("lookup.v1", lookup_signature(), tool);
        run(&runtime, &asker("tools", value!(["lookup.v1"])), &mut MemoryStore::new())
    };
    let receipt = ask(value!([wish("a"), wish("a"), "done"]));
    let log = receipt.cells["ask"].tool_calls.clone().unwrap();
    assert_eq!(
        log[1],
        value!({ "fn": "lookup.v1", "inputs": { "key": "a" }, "output": { "found": "ask/t1" } })
    );
    assert_eq!((receipt.effects.len(), receipt.work.agent_calls), (5, 3));
    assert_eq!(failure(&ask(value!([wish("bad"), "done"]))), "TOOL_FAILED: no such key");
}

#[test]
fn the_reserved_tool_is_refused_before_any_call() {
    let model = Model::new("m", |_| Reply::answer("yes"));
    let program = manifest(
        value!([agent("first"), with(&agent("ask"), "tools", value!(["agent.context.local.v1"]))]),
        &[],
    );
    let error = model.runtime().run(&program, &value!({}), &mut MemoryStore::new()).unwrap_err();
    assert!(error.message.contains("reserved tool"), "{error}");
    assert_eq!(model.asked(), [""; 0]);
}
