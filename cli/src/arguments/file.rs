//! The shapes of an `--args` file, each read into a map from input cell to ports.

use algal_contract::manifest::{Endpoint, Interface};
use algal_contract::{Error, ErrorCode, Map, Result, Value};

use super::parameter::{Parameter, unknown};
use crate::files;

/// For source: `{NAME: value}`, alone or inside `{"input": …}`.
pub(super) fn by_name(document: Value, parameters: &[Parameter]) -> Result<Map> {
    let top = files::object(document, "{NAME: value}")?;
    let find = |key: &str| parameters.iter().find(|parameter| parameter.is_called(key));
    // A parameter may itself be called `input`.
    let is_wrapper = |inner: &&Map| {
        let is_named = !inner.is_empty() && inner.keys().all(|key| find(key).is_some());
        top.len() == 1 && (find("input").is_none() || is_named)
    };
    let refuse = |message| Error::new(ErrorCode::ParseFailed, message);
    let beside = top.keys().find(|key| *key != "input").filter(|_| top.contains_key("input"));
    if let Some(key) = beside.filter(|_| find("input").is_none()) {
        return Err(refuse(format!(
            "`{key}` stands beside `input`; put every parameter inside `input`, or none"
        )));
    }
    let mut args = Map::new();
    for (key, value) in
        top.get("input").and_then(Value::as_map).filter(is_wrapper).unwrap_or(&top).iter_written()
    {
        let names = parameters.iter().map(|parameter| parameter.name.as_str());
        let Parameter { name, target, .. } =
            find(key).ok_or_else(|| refuse(unknown("parameter", key, names)))?;
        if is_given(&args, target) {
            return Err(refuse(format!("the parameter `{name}` is given twice, also as `{}`", target.port)));
        }
        args = set(&args, target, value.clone());
    }
    Ok(args)
}

/// For `call --interface`: `{NAME: value}`. Source may use its own names.
pub(super) fn by_interface(document: Value, interface: &Interface, parameters: &[Parameter]) -> Result<Map> {
    let mut args = Map::new();
    for (name, value) in files::object(document, "{NAME: value}")?.iter() {
        let is_named = |declared: &str, target: &Endpoint| {
            declared == name || parameters.iter().any(|it| it.target == *target && it.name == *name)
        };
        let names = interface.inputs.iter().map(|(name, _)| name.as_str());
        let input = interface.inputs.iter().find(|(declared, target)| is_named(declared, target));
        let mismatch = |message| Error::new(ErrorCode::InterfaceMismatch, message);
        let (_, target) = input.ok_or_else(|| mismatch(unknown("interface input", name, names)))?;
        if is_given(&args, target) {
            return Err(mismatch(format!("the interface input `{name}` is given twice")));
        }
        args = set(&args, target, value.clone());
    }
    Ok(args)
}

/// For a manifest. The likeliest mistake is to leave out the cell, and list the parameters at the top.
pub(super) fn by_cell(document: Value) -> Result<Map> {
    let cells = files::object(document, "{INPUT-CELL: {PORT: value}}")?;
    if let Some((key, _)) = cells.iter().find(|(_, ports)| ports.as_map().is_none()) {
        let message = format!(
            "`{key}` must be an input cell with an object of ports; parameters go inside one, as in {{\"input\": {{PORT: value}}}}"
        );
        return Err(Error::new(ErrorCode::ParseFailed, message));
    }
    Ok(cells)
}

/// A sentence for each entry of an arguments file that reaches no port.
pub(super) fn strays<'a>(args: &'a Map, parameters: &'a [Parameter]) -> impl Iterator<Item = String> + 'a {
    let targets = || parameters.iter().map(|parameter| &parameter.target);
    args.iter().flat_map(move |(cell, given)| {
        let ports =
            move || targets().filter(move |target| target.cell == *cell).map(|target| target.port.as_str());
        let is_cell = ports().next().is_some();
        let stray_cell =
            (!is_cell).then(|| unknown("input cell", cell, targets().map(|target| target.cell.as_str())));
        let names = given.as_map().filter(|_| is_cell).into_iter().flat_map(Map::keys);
        let stray_ports = names.filter(move |name| !ports().any(|port| port == *name));
        stray_cell.into_iter().chain(stray_ports.map(move |name| unknown("input port", name, ports())))
    })
}

pub(super) fn is_given(args: &Map, target: &Endpoint) -> bool {
    args.get(&target.cell).is_some_and(|ports| ports.get(&target.port).is_some())
}

pub(super) fn set(args: &Map, target: &Endpoint, value: Value) -> Map {
    let ports = args.get(&target.cell).and_then(Value::as_map).cloned().unwrap_or_default();
    args.with(target.cell.clone(), ports.with(target.port.clone(), value))
}
