//! Sending requests early changes no receipt and passes no budget. The programs are compiled, so that budgets
//! are as tight as the compiler allows.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use algal_compiler::{Compiler, Dialect, Program};
use algal_contract::{Digest, ErrorCode, Receipt, Value, value};
use algal_runtime::{Activity, EffectKind, Executor, MemoryStore, Reply, Request, Runtime, ToolCall};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Answers by a request's content and attempt number, after a delay that depends on neither.
#[derive(Default)]
struct Model {
    seed: u64,
    /// Of a hundred requests, how many fail.
    failures: u8,
    /// No request is answered before this many have been under way at once.
    quorum: usize,
    log: Mutex<Log>,
    arrived: Condvar,
}

#[derive(Default)]
struct Log {
    attempts: BTreeMap<Digest, u64>,
    /// Paths, and `tool`, in the order of their arrival.
    order: Vec<String>,
    running: usize,
    peak: usize,
}

impl Executor for Model {
    fn id(&self) -> &str {
        "model"
    }

    /// It plays the person too.
    fn is_script(&self) -> bool {
        true
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn is_concurrent(&self) -> bool {
        true
    }

    fn identity(&self) -> Option<Digest> {
        Some(value!("model").digest())
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut log = self.log.lock().unwrap();
        let attempt = *log.attempts.entry(request.digest).and_modify(|count| *count += 1).or_insert(1);
        log.order.push(request.path.to_string());
        log.running += 1;
        log.peak = log.peak.max(log.running);
        self.arrived.notify_all();
        drop(self.arrived.wait_timeout_while(log, PATIENCE, |log| log.peak < self.quorum).unwrap());
        std::thread::sleep(Duration::from_micros(fastrand::u64(..1500)));
        self.log.lock().unwrap().running -= 1;

        let content = u64::from_str_radix(&request.digest.hex()[..15], 16).unwrap();
        let mut random = fastrand::Rng::with_seed(content ^ (self.seed << 8) ^ attempt);
        let labels =
            request.document.get("output").and_then(|output| output.get("labels")?.as_list().cloned());
        match (random.u8(..100) < self.failures, random.u8(..3), labels) {
            (true, 0, _) => Reply::error(ErrorCode::EffectFailed, "lost").uncertain(),
            (true, 1, _) => Reply::error(ErrorCode::EffectFailed, "busy"),
            (true, ..) => Reply::answer(7),
            (false, _, Some(labels)) => Reply::answer(&labels[random.usize(..labels.len())]),
            (false, _, None) => Reply::answer(format!("answer {}", random.u32(..))),
        }
    }
}

/// A program with this body, and the smallest budget that compiles.
fn compile(body: &str) -> Option<Program> {
    let with_budget = |calls| {
        let text = format!(
            "record Ack {{ ok: boolean }}\nwrite tool post(note: json) -> Ack from \"post.v1\"\n\
             program p(items: [text]) -> json {{ budget {{ max_agent_calls: {calls}, max_depth: 8, max_steps: 1024 }}\n{body}\n}}"
        );
        Compiler::new(vec![("p.algal", text)]).compile("p.algal", Dialect::Extended).program
    };
    with_budget(with_budget(64)?.bounds.agent_calls)
}

struct Ran {
    receipt: Receipt,
    log: Log,
    unused: usize,
}

fn run(program: &Program, items: &[&str], model: Model, jobs: usize, with_cache: bool) -> Ran {
    let (model, unused) = (Arc::new(model), Arc::new(Mutex::new(0)));
    let mut runtime = program.modules.iter().cloned().fold(Runtime::new(), Runtime::with_module);
    for tool in &program.tools {
        let model = model.clone();
        runtime = runtime.with_tool(&tool.name, tool.signature.clone(), move |_: &ToolCall| {
            model.log.lock().unwrap().order.push("tool".into());
            Ok(value!({ "ok": true }))
        });
    }
    let counter = unused.clone();
    runtime = runtime.with_executor(model.clone()).with_jobs(jobs).with_observer(move |activity| {
        *counter.lock().unwrap() += usize::from(matches!(activity, Activity::Unused { .. }));
    });
    if with_cache {
        runtime = runtime.with_cache(Arc::new(algal_store::Database::in_memory()));
    }
    let args = value!({ "input": { "items": items.to_vec() } });
    let receipt = runtime.run(&program.manifest, &args, &mut MemoryStore::new()).unwrap();
    assert!(runtime.verify(&receipt, &program.manifest, &MemoryStore::new()).unwrap().is_ok());
    let (log, unused) = (std::mem::take(&mut *model.log.lock().unwrap()), *unused.lock().unwrap());
    Ran { receipt, log, unused }
}

/// Random effects. Each reads the item and round that it stands in, so that no two requests are equal.
struct Author {
    random: fastrand::Rng,
    names: usize,
}

impl Author {
    fn block(&mut self, depth: u8, around: &[String], ending: &str) -> String {
        let (mut text, mut own) = (String::new(), Vec::new());
        for _ in 0..self.random.usize(1..4) {
            let read: Vec<String> =
                around.iter().chain(own.iter().filter(|_| self.random.u8(..3) == 0)).cloned().collect();
            let (value, name) = (self.effect(depth, &read), self.name());
            text += &format!("let {name} = {value}\n");
            own.push(name);
        }
        format!("{text}{ending} {{ {} }}", own.join(", "))
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn effect(&mut self, depth: u8, read: &[String]) -> String {
        let (using, name) = (format!("[{}]", read.join(", ")), self.name());
        let mut inner =
            |more: &[String]| self.block(depth.saturating_sub(1), &[read, more].concat(), "yield");
        let [plain, other, looped] = [&[][..], &[], std::slice::from_ref(&name)]
            .map(|more| if depth == 0 { String::new() } else { inner(more) });
        match self.random.u8(..if depth == 0 { 12 } else { 26 }) {
            0 => format!("call post using {{ note: {using} }}"),
            1 => format!("approve \"{name}?\" using {using}"),
            2..=6 => format!("generate \"{name}\" using {using}"),
            7..=11 => format!("generate \"{name}\" using {using} max_attempts 2"),
            12..=17 => format!("each {name} in items max_items 3 {{ {looped} }}"),
            18..=21 => format!("try {{ {plain} }} catch {{ {other} }}"),
            22 => format!("repeat {name} from 0 as json until {name} == 1 max_rounds 2 {{ {looped} }}"),
            _ => format!(
                "{{ let {name} = generate \"{name}\" using {using} as text in [\"a\", \"b\"]\n\
                 yield match {name} {{ a => {{ {plain} }}, b => {{ {other} }} }} }}"
            ),
        }
    }
}

#[test]
fn any_number_of_jobs_gives_the_same_receipt() {
    let (mut compared, mut overlapped, mut wasted) = (0, 0, 0);
    for seed in 0..250 {
        let body = Author { random: fastrand::Rng::with_seed(seed), names: 0 }.block(2, &[], "return");
        let Some(program) = compile(&body) else { continue };
        // Equal requests are told apart only by their arrival, which has an order only with a cache.
        let (with_cache, items) =
            if seed % 3 == 0 { (true, ["a", "b", "a"]) } else { (false, ["a", "b", "c"]) };
        let model = || Model { seed, failures: [0, 10, 30][seed as usize / 3 % 3], ..Model::default() };
        let [alone, together] = [1, 8].map(|jobs| run(&program, &items, model(), jobs, with_cache));
        assert_eq!(alone.receipt.to_value(), together.receipt.to_value(), "seed {seed}\n{body}");
        let sent = |ran: &Ran| ran.log.attempts.values().sum::<u64>() as usize;
        assert!(
            sent(&together) as u64 <= program.declared.agent_calls && together.log.peak <= 8,
            "seed {seed}"
        );
        assert_eq!(sent(&together), sent(&alone) + together.unused, "seed {seed}\n{body}");
        // Whatever went out before a tool call or an approval does not come after it in the receipt.
        let is_barrier = |path: &&String| *path == "tool" || path.ends_with("-approve");
        for (place, _) in alone.log.order.iter().enumerate().filter(|(_, path)| is_barrier(path)) {
            let later =
                |path: &&String| !alone.log.order[..=place].contains(path) && alone.log.order.contains(path);
            let barriers = alone.log.order[..place].iter().filter(is_barrier).count();
            let (own, _) = together
                .log
                .order
                .iter()
                .enumerate()
                .filter(|(_, path)| is_barrier(path))
                .nth(barriers)
                .unwrap();
            assert!(
                with_cache || together.log.order[..own].iter().find(later).is_none(),
                "seed {seed}\n{body}"
            );
        }
        compared += 1;
        overlapped += usize::from(together.log.peak > 1);
        wasted += together.unused;
    }
    assert!(compared > 100 && overlapped > 40 && wasted > 0, "{compared} {overlapped} {wasted}");
}

#[test]
fn items_and_siblings_go_together_under_the_tightest_budget() {
    let items = ["a", "b", "c", "d"];
    let branching = r#"return each item in items max_items 4 {
        let kind = generate "Which?" using item as text in ["a", "b"]
        yield match kind { a => generate "A" using item, b => generate "B" using item }
    }"#;
    let siblings = r#"let a = generate "A" using items  let b = generate "B" using items  return [a, b]"#;
    for (body, quorum) in [(branching, 4), (siblings, 2)] {
        let ran = run(&compile(body).unwrap(), &items, Model { quorum, ..Model::default() }, 8, false);
        assert_eq!((ran.log.peak, ran.unused), (quorum, 0));
    }
}

#[test]
fn nothing_goes_early_when_the_budget_cannot_cover_the_worst_case() {
    let mut program =
        compile(r#"return each item in items max_items 4 { generate "A" using item }"#).unwrap();
    let document = program.manifest.to_value().as_map().unwrap().clone();
    let budgets = document.get("budgets").unwrap().as_map().unwrap().with("maxAgentCalls", 3);
    program.manifest =
        algal_contract::Manifest::parse(&Value::from(document.with("budgets", budgets))).unwrap();
    let ran = run(&program, &["a", "b", "c", "d"], Model::default(), 8, false);
    assert_eq!((ran.log.peak, ran.log.order.len()), (1, 3));
    assert_eq!(ran.receipt.failure.unwrap().error.code, ErrorCode::BudgetExhausted);
}
