//! The targets that take JSON. Digests are mended first, or no changed input would get past them.

use algal_contract::admit::ToolSignature;
use algal_contract::{Bundle, Digest, Manifest, Map, Receipt, Value, expr, json};
use algal_diagram::{Subject, View};
use algal_process::evidence::Evidence;
use algal_runtime::envelope::Envelope;
use algal_runtime::{MemoryStore, Runtime, ScriptedExecutor};

/// Parses JSON, which must come back the same from its canonical form.
pub(crate) fn parse(data: &[u8]) -> Option<Value> {
    let value = json::parse(data).ok()?;
    let text = value.canonical();
    assert_eq!((text.len(), json::parse(&text).as_ref()), (value.size(), Ok(&value)));
    Some(value)
}

/// The `manifest` of a vector, and a runtime with its `modules` and `tools`.
fn program(vector: &Value) -> Option<(Manifest, Runtime)> {
    let manifest = Manifest::parse(vector.get("manifest")?).ok()?;
    assert_eq!(Manifest::parse(&manifest.to_value()).as_ref(), Ok(&manifest));
    let modules = vector.get("modules").and_then(Value::as_list).into_iter().flatten();
    let mut runtime =
        modules.filter_map(|module| Manifest::parse(module).ok()).fold(Runtime::new(), Runtime::with_module);
    for (name, tool) in vector.get("tools").and_then(Value::as_map).into_iter().flat_map(Map::iter) {
        runtime = runtime.with_tool_signature(
            name,
            ToolSignature::parse(tool.get("signature").unwrap_or(tool), name).ok()?,
        );
    }
    Some((manifest, runtime))
}

/// Whatever is admitted runs, and whatever runs verifies.
pub(crate) fn manifest(data: &[u8]) {
    let Some(vector) = parse(data) else { return };
    let Some((manifest, runtime)) = program(&vector) else { return };
    _ = Subject::new(&manifest, &[]).diagram(View::Exact, None).map(|diagram| diagram.to_svg());
    let mut store = MemoryStore::new();
    let Ok(graph) = runtime.admit(&manifest, &store) else { return };
    let member = |key| {
        vector.get(key).filter(|member| member.as_map().is_some()).cloned().unwrap_or(Map::new().into())
    };
    let live = runtime.clone().with_executor(ScriptedExecutor::new(&member("responses")).unwrap());
    let Ok(receipt) = live.run(&manifest, &member("args"), &mut store) else { return };
    assert!(receipt.work.agent_calls <= Envelope::of(&graph).agent_calls().structural);
    let receipt = Receipt::parse(&json::parse(receipt.to_value().canonical()).unwrap()).unwrap();
    assert_eq!(runtime.verify(&receipt, &manifest, &store).unwrap().mismatches, [""; 0]);
}

pub(crate) fn receipt(data: &[u8]) {
    let Some(vector) = parse(data) else { return };
    let Some((document, Ok(mut receipt))) =
        vector.get("receipt").map(|document| (document, Receipt::parse(document)))
    else {
        return;
    };
    assert_eq!(receipt.to_value(), *document);
    let Some((manifest, runtime)) = program(&vector) else { return };
    receipt.manifest_digest = manifest.digest();
    _ = receipt.seal();
    _ = runtime.verify(&receipt, &manifest, &MemoryStore::new());
    _ = runtime.resume(&receipt, &manifest, &mut MemoryStore::new());
    _ = Subject::new(&manifest, &[])
        .with_receipt(&receipt)
        .and_then(|run| run.page(View::Exact, None, &Default::default()));
}

pub(crate) fn bundle(data: &[u8]) {
    let Some(Ok(bundle)) = mended(data).map(|document| Bundle::parse(&document)) else { return };
    assert_eq!(Bundle::parse(&bundle.to_value()).as_ref(), Ok(&bundle));
    let mut store = MemoryStore::new();
    algal_runtime::unpack(&bundle, &mut store).unwrap();
    _ = algal_runtime::pack(bundle.root(), &store);
    _ = Runtime::new().admit(bundle.root(), &store);
}

pub(crate) fn evidence(data: &[u8]) {
    _ = mended(data).map(|document| Evidence::verify(&document).map(|evidence| evidence.report()));
}

pub(crate) fn expression(data: &[u8]) {
    let Some(vector) = parse(data) else { return };
    let (program, env) = (
        vector.get("program").unwrap_or(&vector),
        vector.get("env").and_then(Value::as_map).cloned().unwrap_or_default(),
    );
    for language in expr::Language::ALL {
        _ = language.check(program, &env.keys().map(|name| name.as_str()).collect::<Vec<_>>());
        if let Ok(result) = language.evaluate(program, &env, language.runtime_fuel()).result {
            assert_eq!(result.canonical().len(), result.size());
        }
    }
}

/// The document, with each false digest replaced everywhere by the true one.
pub(crate) fn mended(data: &[u8]) -> Option<Value> {
    const MOST_MENDS: usize = 12;
    let mut document = parse(data)?;
    for _ in 0..MOST_MENDS {
        let Some((claimed, actual)) = false_digest(&document, 2) else { break };
        document = json::parse(document.canonical().replace(&claimed.hex(), &actual.hex())).ok()?;
    }
    Some(document)
}

fn false_digest(table: &Value, depth: u8) -> Option<(Digest, Digest)> {
    table.as_map()?.iter().find_map(|(key, entry)| match Digest::parse(key) {
        Some(claimed) => {
            let sealed = Receipt::parse(entry).ok().map(|receipt| (receipt.digest, receipt.content_digest()));
            sealed.into_iter().chain([(claimed, entry.digest())]).find(|(claimed, actual)| claimed != actual)
        }
        None => false_digest(entry, depth.checked_sub(1)?),
    })
}
