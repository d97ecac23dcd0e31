//! A program with no `json` that passes `check` never fails on a type.

mod writer;

use std::sync::Mutex;

use algal_compiler::{Code, Program, Settings};
use algal_contract::{ErrorCode, Map, Receipt, Value, value};
use algal_runtime::{Executor, MemoryStore, Reply, Request, Runtime};
use fastrand::Rng;

use self::writer::{ECHO, TYPES, Writer};
use crate::fixture::project;

/// A random value that a port or an output contract accepts.
fn valid(port: &Value, random: &mut Rng) -> Value {
    let any = |all: &Value, random: &mut Rng| {
        random.choice(all.as_list().unwrap().iter().collect::<Vec<_>>()).unwrap().clone()
    };
    if let Some(labels) = port.get("labels").or(port.get("enum")) {
        return any(labels, random);
    }
    if let Some(schema) = port.get("schema") {
        return valid(schema, random);
    }
    let kind = port.get("type").or(port.get("kind")).unwrap();
    let kind = if kind.as_list().is_some() { any(kind, random) } else { kind.clone() };
    let least = |keyword| port.get(keyword).and_then(Value::as_u64);
    match kind.as_str().unwrap() {
        "null" => Value::Null,
        "boolean" => random.bool().into(),
        "integer" => f64::from(random.i32(least("minimum").map_or(-3, |it| it as i32)..5)).into(),
        "number" => (f64::from(random.i32(-8..8)) / 4.0).into(),
        "array" => (0..random.u64(least("minItems").unwrap_or(0)..4))
            .map(|_| valid(port.get("items").unwrap(), random))
            .collect(),
        "object" if port.get("anyOf").is_some() => valid(&any(port.get("anyOf").unwrap(), random), random),
        "object" => {
            let required = port.get("required").unwrap().as_list().unwrap();
            let mut record = Map::new();
            for (name, schema) in port.get("properties").unwrap().as_map().unwrap().iter() {
                if required.contains(&name.into()) || random.bool() {
                    record = record.with(name.clone(), valid(schema, random));
                }
            }
            let is_open = port.get("additionalProperties").is_none();
            (if is_open && random.bool() { record.with("extra", true) } else { record }).into()
        }
        _ if port.get("format").is_some() => "2026-12-31".into(),
        _ => random.choice(["", "up", "city", "1.5", "é a\nb"]).unwrap().into(),
    }
}

struct ValidModel(Mutex<Rng>);

impl Executor for ValidModel {
    fn id(&self) -> &str {
        "valid"
    }

    fn execute(&self, request: &Request) -> Reply {
        Reply::answer(valid(request.document.get("output").unwrap(), &mut self.0.lock().unwrap()))
    }
}

fn run(program: &Program, random: &mut Rng) -> Receipt {
    let manifest = program.manifest.to_value();
    let ports =
        manifest.get("cells").unwrap().as_list().unwrap()[0].get("outputs").unwrap().as_map().unwrap();
    let input: Map = ports.iter().map(|(name, port)| (name.clone(), valid(port, random))).collect();
    let runtime = Runtime::new().with_executor(ValidModel(Mutex::new(random.fork())));
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    runtime.run(&program.manifest, &value!({ "input": input }), &mut MemoryStore::new()).unwrap()
}

/// A failure on a type, even one that a `try` has caught.
fn type_error(receipt: &Receipt) -> Option<String> {
    let mut failures = receipt.cells.values().filter_map(|cell| cell.failure.as_ref());
    let signs = ["EXPR_TYPE", "\"conform\"", "is not a date"];
    let found = failures.find(|it| {
        matches!(it.code, ErrorCode::TypeMismatch | ErrorCode::EffectUnparseable)
            || signs.iter().any(|sign| it.message.contains(sign))
    });
    found.map(|error| error.message.to_string())
}

#[test]
fn what_passes_check_never_fails_on_a_type() {
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(18, |seed| seed.parse().unwrap()));
    let (mut passed, mut completed, mut rightly_refused) = (0, 0, 0);
    for _ in 0..1500 {
        let text = Writer::program(&mut random);
        let files = format!("{text}\n//- types.algal\n{TYPES}\n//- echo.algal\n{ECHO}");
        let checked = project(&files).check("main.algal", &Settings::default());
        assert!(
            checked.diagnostics.iter().all(|it| it.code != Code::InvalidManifest),
            "{text}\n{:#?}",
            checked.diagnostics
        );
        let Some(program) = checked.program else { continue };
        let passes =
            checked.diagnostics.iter().all(|found| !found.is_error() && found.code != Code::MayNotFit);
        let receipts: Vec<Receipt> = (0..4).map(|_| run(&program, &mut random)).collect();
        let failed = receipts.iter().find_map(|receipt| Some((type_error(receipt)?, &receipt.args)));
        assert!(!passes || failed.is_none(), "{text}\n{failed:?}");
        passed += usize::from(passes);
        completed += receipts.iter().filter(|receipt| passes && receipt.failure.is_none()).count();
        rightly_refused += usize::from(failed.is_some());
    }
    // Enough run to the end to prove something, and the lints hold back programs that would fail.
    assert!(
        passed > 500 && completed > 3 * passed && rightly_refused > 40,
        "{passed}, {completed}, {rightly_refused}"
    );
}
