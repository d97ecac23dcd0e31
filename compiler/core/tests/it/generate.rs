//! Random well-typed projects, and a model that answers them at random.

use std::sync::Mutex;

use algal_compiler::Program;
use algal_contract::{ErrorCode, Map, Receipt, Value, value};
use algal_runtime::{EffectKind, Executor, MemoryStore, Reply, Request, Runtime, ToolCall};
use fastrand::Rng;

/// The `max_items` of every generated `each`.
pub(crate) const ITEMS: usize = 3;
const OUTPUT_BYTES: usize = 300;

/// Three files in the notation of [`project`](crate::fixture::project). Each program takes `t`, `xs` and `n`.
pub(crate) fn files(random: &mut Rng, branches: bool) -> String {
    let mut file = |imports: &[&'static str]| {
        Writer { random, imports: imports.to_vec(), branches, texts: Vec::new(), names: 0 }.file()
    };
    let leaf = "program leaf() -> text { budget { max_agent_calls: 1 } return generate \"Say.\" using null }";
    format!(
        "{}\n//- mid.algal\n{}\n//- low.algal\n{}\n//- leaf.algal\n{leaf}",
        file(&["mid", "low"]),
        file(&["low"]),
        file(&[])
    )
}

struct Writer<'a> {
    random: &'a mut Rng,
    imports: Vec<&'static str>,
    branches: bool,
    /// The names in scope that hold text.
    texts: Vec<String>,
    names: usize,
}

impl Writer<'_> {
    fn file(mut self) -> String {
        self.texts.push("t".into());
        let imports: String = self
            .imports
            .iter()
            .chain(&["leaf"])
            .map(|name| format!("import {name} from \"./{name}.algal\"\n"))
            .collect();
        let context = self.random.choice([2_000, 65_536]).unwrap();
        let decision = if self.branches {
            r#"let d = decide "Which?" using t as choice { a: "", b: "", c: "" }"#
        } else {
            ""
        };
        let lets: String = (0..self.random.usize(..3)).map(|_| self.statement(0)).collect();
        format!(
            "{imports}record Found {{ body: text }}
             read tool find(query: text) -> Found from \"find.v1\"
             program p(t: text, xs: [text], n: json) -> text {{
               budget {{ max_agent_calls: 64, max_steps: 1024, max_work: 100000000, max_depth: 8,
                         max_context_bytes: {context}, max_output_bytes: {OUTPUT_BYTES} }}
               {decision}\n{lets}return {}\n}}",
            self.value(0)
        )
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn statement(&mut self, depth: usize) -> String {
        let name = self.name();
        let (value, is_text) = match (self.random.u8(..10), self.random.choice(self.imports.clone())) {
            (0, Some(child)) => {
                (format!("each {child} over t in xs using {{ xs: xs, n: n }} max_items {ITEMS}"), false)
            }
            (1, _) => (format!("filter over x in xs using x != {}", self.text()), false),
            (2, _) => (format!("call find using {{ query: {} }}", self.text()), false),
            (3, _) => {
                (format!("approve \"Go on?\" using sort over x in xs using [len(x), {}]", self.text()), false)
            }
            (4, _) if depth < 2 => {
                let item = self.name();
                (
                    format!("each {item} in xs max_items {ITEMS} {}", self.block(Some(item.clone()), depth)),
                    false,
                )
            }
            (5, _) if depth < 2 && self.branches => {
                let (state, start) = (self.name(), self.text());
                let body = self.block(Some(state.clone()), depth);
                (
                    format!(
                        "repeat {state} from {start} as text until len({state}) == 9 max_rounds 3 {body}"
                    ),
                    false,
                )
            }
            (6, _) => {
                let value = self.value(depth);
                self.texts.push(name.clone());
                return format!("let {name}: text max 9000 = {value}\n");
            }
            _ => (self.value(depth), true),
        };
        self.texts.extend(is_text.then(|| name.clone()));
        format!("let {name} = {value}\n")
    }

    /// A block that gives text, in which `item` can be read.
    fn block(&mut self, item: Option<String>, depth: usize) -> String {
        let outer = self.texts.len();
        self.texts.extend(item);
        let lets: String = (0..self.random.usize(..2)).map(|_| self.statement(depth + 1)).collect();
        let value = self.value(depth + 1);
        self.texts.truncate(outer);
        format!("{{ {lets} yield {value} }}")
    }

    /// Text, perhaps from effects.
    fn value(&mut self, depth: usize) -> String {
        let kinds = if self.branches && depth < 2 { 9 } else { 4 };
        match (self.random.u8(..kinds), self.random.choice(self.imports.clone())) {
            (0, _) => format!("generate \"Write.\" using {}", self.text()),
            (1, Some(child)) => format!("call {child} using {{ t: {}, xs: xs, n: n + 1 }}", self.text()),
            (2, _) => "call leaf using {}".into(),
            (4, _) => {
                format!("if d.confidence > 0.5 {} else {}", self.block(None, depth), self.block(None, depth))
            }
            (6, _) => format!("try {} catch {}", self.block(None, depth), self.block(None, depth)),
            (7, _) => format!("generate \"Write.\" using {} max_attempts 2", self.text()),
            (8, _) => format!(
                "match d.value {{ b => {}, else => {} }}",
                self.value(depth + 1),
                self.value(depth + 1)
            ),
            (5, _) => {
                let [a, b, c] = [(); 3].map(|()| self.value(depth + 1));
                format!("match d.value {{ a => {a}, b => {b}, c => {c} }}")
            }
            _ => self.text(),
        }
    }

    fn text(&mut self) -> String {
        let name = self.random.choice(&self.texts).unwrap().clone();
        match self.random.u8(..7) {
            3 => format!("\"\\({name}) \\(n) \\(len(xs))\""),
            4 => format!("upper(join(take(unique(xs), 2), {name}))"),
            0 => format!("({name} + \"!\")"),
            1 => format!("(if n % 2 == 0 {{ {name} }} else {{ \"odd\" }})"),
            2 => format!("(fold over all, x in xs from {name} using all + x)"),
            _ => name,
        }
    }
}

/// Fails one attempt in `flakiness`, or none if that is 0.
struct RandomModel {
    random: Mutex<Rng>,
    flakiness: usize,
}

impl Executor for RandomModel {
    fn id(&self) -> &str {
        "random"
    }

    fn is_script(&self) -> bool {
        true
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }

    fn execute(&self, request: &Request) -> Reply {
        let mut random = self.random.lock().unwrap();
        if self.flakiness > 0 && random.usize(..self.flakiness) == 0 {
            return Reply::error(ErrorCode::EffectFailed, "no answer");
        }
        Reply::answer(match request.kind {
            EffectKind::Decide => {
                let probabilities: Map =
                    ["a", "b", "c"].into_iter().map(|label| (label, random.f64())).collect();
                let choice = random.choice(["a", "b", "c"]).unwrap();
                value!({ "answers": { "answer": { "choice": choice, "confidence": random.f64(), "probabilities": probabilities } } })
            }
            EffectKind::Gate => random.choice(["approve", "deny"]).unwrap().into(),
            _ => "w".repeat(random.choice([0, 9, OUTPUT_BYTES - 2]).unwrap()).into(),
        })
    }
}

/// Runs a generated program on a list of this many items.
pub(crate) fn run(program: &Program, random: &mut Rng, items: usize, flakiness: usize) -> Receipt {
    let xs: Value = (0..items).map(|_| "x".repeat(random.usize(..50))).collect();
    let args = value!({ "input": { "t": "t".repeat(random.usize(..400)), "xs": xs, "n": random.u32(..9) } });
    let runtime = Runtime::new().with_executor(RandomModel { random: Mutex::new(random.fork()), flakiness });
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    let find = |call: &ToolCall| Ok(value!({ "body": call.inputs.get("query").unwrap() }));
    let runtime = program
        .tools
        .iter()
        .fold(runtime, |runtime, tool| runtime.with_tool(&tool.name, tool.signature.clone(), find));
    runtime.run(&program.manifest, &args, &mut MemoryStore::new()).unwrap()
}
