//! Compares what a page shows of a manifest with what the compiler writes.

use serde_json::Value;

use super::{Example, Verdict, is_cell_of, parse, same};
use crate::pages::Block;

pub(super) fn compare(block: &Block, example: &Example) -> Verdict {
    let manifest = manifest(example, block.option("in"))?;
    if let Some(path) = block.option("at") {
        let mut steps = path.split('.').filter(|step| !step.is_empty());
        let found = steps.try_fold(&manifest, |value, step| match value {
            Value::Array(cells) => cells.iter().find(|cell| cell["id"] == step),
            _ => value.get(step),
        });
        return same(&block.text, found.ok_or_else(|| format!("no {path} in {manifest}"))?);
    }
    let found = outline(&manifest);
    if block.text.split_whitespace().eq(found.split_whitespace()) {
        Ok(())
    } else {
        Err(format!("the cells are:\n{found}"))
    }
}

pub(super) fn program_of(example: &Example, binding: &str) -> Verdict<Value> {
    let manifest = manifest(example, None)?;
    let cell = items(&manifest["cells"]).find(|cell| is_cell_of(text(&cell["id"]), binding));
    Ok(cell.ok_or(format!("no cell for `{binding}`"))?["expr"]["program"].clone())
}

/// The root manifest, or the child with this key.
fn manifest(example: &Example, key: Option<&str>) -> Verdict<Value> {
    let root = parse(&example.output("algalc compile --bundle-out bundle.json")?)?;
    let Some(key) = key else { return Ok(root) };
    let bundle = parse(&example.sandbox.read("bundle.json"))?;
    let child = bundle["manifests"].as_object().unwrap().values().find(|child| child["key"] == key);
    child.cloned().ok_or(format!("no child has the key {key}"))
}

/// A line for each cell, and a further one for each of its incoming edges after the first.
fn outline(manifest: &Value) -> String {
    let width = items(&manifest["cells"]).map(|cell| text(&cell["id"]).len()).max().unwrap_or_default();
    let line = |cell: &Value| {
        let head = format!("{:width$}  {:8}  ", text(&cell["id"]), text(&cell["kind"]));
        let incoming = items(&manifest["edges"]).filter(|edge| edge["to"]["cell"] == cell["id"]);
        let edges = incoming.map(edge).collect::<Vec<_>>().join(&format!("\n{}", " ".repeat(head.len())));
        (head + &edges).trim_end().to_owned() + "\n"
    };
    items(&manifest["cells"]).map(line).collect()
}

fn edge(edge: &Value) -> String {
    let [to, cell, port] = [&edge["to"]["port"], &edge["from"]["cell"], &edge["from"]["port"]].map(text);
    let guard = edge["guard"]["equals"].as_str().map(|label| format!(" if {label}"));
    let event = edge["on"].as_str().map(|event| format!(" on {event}"));
    format!("{to} <- {cell}.{port}{}", guard.or(event).unwrap_or_default())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
