//! A run's arguments.
//!
//! The runtime ignores an argument that names no port, and skips the cells that lack one. That looks like
//! success, so the mistakes are caught here.

use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::manifest::{Endpoint, PortType};
use algal_contract::{Error, ErrorCode, Map, Result, Value};
use serde::Serialize;

use super::parameter::no_such;
use super::{Parameter, Program};
use crate::convert::to_value;
use crate::files;
use crate::words::unknown;

/// Values by input cell and port, as a receipt records them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments(Map);

/// What a run takes: [`Arguments`], or anything that serde writes as an object with a member for each parameter.
///
/// One that has a default may be left out, or be `None` if its type does not take null.
pub trait IntoArguments {
    /// # Errors
    ///
    /// For a name that the program does not have, or a required parameter that is left out.
    fn into_arguments(self, program: &Program) -> Result<Arguments>;
}

impl<T: Serialize> IntoArguments for T {
    fn into_arguments(self, program: &Program) -> Result<Arguments> {
        Arguments::of_value(to_value(&self).map_err(files::about("the arguments"))?, program)
    }
}

impl IntoArguments for Arguments {
    fn into_arguments(self, program: &Program) -> Result<Arguments> {
        // Leaving out an input is how a manifest's optional parts are switched off.
        if program.has_source() {
            self.check_complete(program)?;
        }
        Ok(self)
    }
}

impl Arguments {
    /// `{NAME: value}`, alone or inside `{"input": …}`. A parameter goes by its name or by its port's.
    pub fn by_name(document: Value, program: &Program) -> Result<Arguments> {
        let (top, parameters) = (files::object(document, "{NAME: value}")?, program.parameters());
        let find = |key: &str| find(key, &parameters);
        // A parameter may itself be called `input`.
        let is_wrapper = |inner: &&Map| {
            let is_named = !inner.is_empty() && inner.keys().all(|key| find(key).is_some());
            top.len() == 1 && (find("input").is_none() || is_named)
        };
        let beside = top.keys().find(|key| *key != "input").filter(|_| top.contains_key("input"));
        if let Some(key) = beside.filter(|_| find("input").is_none()) {
            return Err(refuse(format!(
                "`{key}` stands beside `input`; put every parameter inside `input`, or none"
            )));
        }
        Arguments::of_members(
            top.get("input").and_then(Value::as_map).filter(is_wrapper).unwrap_or(&top),
            &parameters,
        )
    }

    /// As [`IntoArguments`], for what is a value already.
    #[doc(hidden)]
    pub fn of_value(named: Value, program: &Program) -> Result<Arguments> {
        let named = if named.is_null() { Map::new() } else { files::object(named, "{NAME: value}")? };
        let parameters = program.parameters();
        let is_left_out = |name: &str, value: &Value| {
            let port = find(name, &parameters).map(|parameter| parameter.port);
            value.is_null() && port.is_some_and(|port| port.optional && port.check(value, &name).is_err())
        };
        let given = named.iter_written().filter(|(name, value)| !is_left_out(name, value));
        let given: Map = given.map(|(name, value)| (name.clone(), value)).collect();
        let arguments = Arguments::of_members(&given, &parameters)?;
        arguments.check_complete(program).map(|()| arguments)
    }

    fn of_members(members: &Map, parameters: &[Parameter]) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        for (key, value) in members.iter_written() {
            let Parameter { name, target, .. } =
                find(key, parameters).ok_or_else(|| no_such(key, parameters))?;
            if arguments.has(target) {
                return Err(refuse(format!(
                    "the parameter `{name}` is given twice, also as `{}`",
                    target.port
                )));
            }
            arguments.set(target, value.clone());
        }
        Ok(arguments)
    }

    /// `{NAME: value}`, with the names of the manifest's interface. Source may use its own.
    pub fn by_interface(document: Value, program: &Program) -> Result<Arguments> {
        let (interface, parameters) = (program.interface()?, program.parameters());
        let mut arguments = Arguments::default();
        for (name, value) in files::object(document, "{NAME: value}")?.iter() {
            let is_named = |declared: &str, target: &Endpoint| {
                declared == name || parameters.iter().any(|it| it.target == *target && it.name == *name)
            };
            let names = interface.inputs.iter().map(|(name, _)| name.as_str());
            let input = interface.inputs.iter().find(|(declared, target)| is_named(declared, target));
            let mismatch = |message| Error::new(ErrorCode::InterfaceMismatch, message);
            let (_, target) = input.ok_or_else(|| mismatch(unknown("interface input", name, names)))?;
            if arguments.has(target) {
                return Err(mismatch(format!("the interface input `{name}` is given twice")));
            }
            arguments.set(target, value.clone());
        }
        Ok(arguments)
    }

    /// `{INPUT-CELL: {PORT: value}}`. The likeliest mistake is to leave out the cell.
    pub fn by_cell(document: Value) -> Result<Arguments> {
        let cells = files::object(document, "{INPUT-CELL: {PORT: value}}")?;
        if let Some((key, _)) = cells.iter().find(|(_, ports)| ports.as_map().is_none()) {
            let message = format!(
                "`{key}` must be an input cell with an object of ports; parameters go inside one, as in {{\"input\": {{PORT: value}}}}"
            );
            return Err(Error::new(ErrorCode::ParseFailed, message));
        }
        Ok(Arguments(cells))
    }

    /// Whether this port has a value.
    pub fn has(&self, target: &Endpoint) -> bool {
        self.get(target).is_some()
    }

    /// The value of this port.
    pub fn get(&self, target: &Endpoint) -> Option<&Value> {
        self.0.get(&target.cell)?.get(&target.port)
    }

    /// Gives a port its value.
    pub fn set(&mut self, target: &Endpoint, value: Value) {
        let ports = self.0.get(&target.cell).and_then(Value::as_map).cloned().unwrap_or_default();
        self.0 = self.0.with(target.cell.clone(), ports.with(target.port.clone(), value));
    }

    /// The parameters that need a value and have none.
    pub fn missing<'a>(&self, program: &'a Program) -> Vec<Parameter<'a>> {
        program.parameters().into_iter().filter(|it| !it.port.optional && !self.has(&it.target)).collect()
    }

    /// A sentence for each value that its parameter does not take, with the place in it and what belongs there.
    /// A run on such arguments fails with `TYPE_MISMATCH`, whose message need not say where.
    pub fn misfits<'a>(&'a self, parameters: &'a [Parameter]) -> impl Iterator<Item = String> + 'a {
        parameters.iter().filter_map(|Parameter { name, target, port }| {
            let value = self.get(target)?;
            let refusal = port.check(value, &format_args!("`{name}`")).err()?;
            let explained = match &port.ty {
                // The format's own words advise a cell that source does not have.
                _ if value.size() > VALUE_BYTES => Some(format!(
                    "`{name}` takes {} bytes as JSON, and a parameter holds at most {VALUE_BYTES}",
                    value.size()
                )),
                PortType::Json(Some(schema)) => schema.explain(value, name),
                _ => None,
            };
            Some(explained.unwrap_or(refusal.message))
        })
    }

    /// A sentence for each entry that reaches no port.
    pub fn strays<'a>(&'a self, parameters: &'a [Parameter]) -> impl Iterator<Item = String> + 'a {
        let targets = || parameters.iter().map(|parameter| &parameter.target);
        self.0.iter().flat_map(move |(cell, given)| {
            let ports = move || {
                targets().filter(move |target| target.cell == *cell).map(|target| target.port.as_str())
            };
            let is_cell = ports().next().is_some();
            let stray_cell =
                (!is_cell).then(|| unknown("input cell", cell, targets().map(|target| target.cell.as_str())));
            let names = given.as_map().filter(|_| is_cell).into_iter().flat_map(Map::keys);
            let stray_ports = names.filter(move |name| !ports().any(|port| port == *name));
            stray_cell.into_iter().chain(stray_ports.map(move |name| unknown("input port", name, ports())))
        })
    }

    /// `{INPUT-CELL: {PORT: value}}`.
    pub fn as_map(&self) -> &Map {
        &self.0
    }

    pub(crate) fn check_complete(&self, program: &Program) -> Result<()> {
        let lack = |Parameter { name, .. }: &Parameter| {
            Error::new(ErrorCode::InputMissing, format!("there is no value for the parameter `{name}`"))
        };
        self.missing(program).first().map(lack).map_or(Ok(()), Err)
    }
}

fn find<'a>(key: &str, parameters: &'a [Parameter]) -> Option<&'a Parameter<'a>> {
    parameters.iter().find(|it| it.name == key).or_else(|| parameters.iter().find(|it| it.target.port == key))
}

fn refuse(message: String) -> Error {
    Error::new(ErrorCode::ParseFailed, message)
}
