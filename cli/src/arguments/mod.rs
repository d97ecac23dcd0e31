//! A run's arguments, from a file or from `--arg`, and what is wrong with them.
//!
//! The runtime ignores an argument that names no port, and skips the cells that lack one. That looks like
//! success, so the mistakes are caught here.

mod file;
mod parameter;

use std::path::PathBuf;

use algal_contract::manifest::Endpoint;
use algal_contract::{Error, ErrorCode, Map, Result, Value, json};
use file::{is_given, set};
use parameter::{Parameter, parameters, unknown};

use crate::exit::usage;
use crate::program::Program;
use crate::{files, terminal};

const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct ArgumentFlags {
    /// A text, number or boolean parameter, named as in the source
    #[arg(long, value_name = "NAME=TEXT")]
    arg: Vec<String>,
    /// A parameter of any other type
    #[arg(long, value_name = "NAME=JSON")]
    arg_json: Vec<String>,
    /// All arguments as JSON, {NAME: value}, or for a manifest {CELL: {PORT: value}}; - is standard input
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
}

/// The content of a file of arguments by cell and port, if it names the parameters of source as `--args` may.
pub(crate) fn by_source_names(document: &Value, program: &Program) -> Option<Value> {
    file::by_name(document.clone(), &parameters(program)).ok().map(Value::from)
}

/// Refuses stored arguments with which source would skip a part of itself.
pub(crate) fn check_complete(args: &Map, program: &Program) -> Result<()> {
    match parameters(program).iter().find(|it| program.source.is_some() && !is_given(args, &it.target)) {
        Some(Parameter { name, .. }) => {
            let message = format!(
                "there is no value for the parameter `{name}`; abandon the process, and start another"
            );
            Err(Error::new(ErrorCode::InputMissing, message))
        }
        None => Ok(()),
    }
}

impl ArgumentFlags {
    /// The arguments by cell and port. A named one replaces the file's.
    pub(crate) fn read(&self, program: &Program) -> Result<Value> {
        let (parameters, is_source) = (parameters(program), program.source.is_some());
        let from_file =
            self.file(|args| if is_source { file::by_name(args, &parameters) } else { file::by_cell(args) })?;
        file::strays(&from_file, &parameters).take(MAX_WARNINGS).for_each(terminal::warn);
        let args = self.add_named(from_file, &parameters)?;
        for missing in parameters.iter().filter(|it| !it.port.optional && !is_given(&args, &it.target)) {
            let (name, flag) = (&missing.name, missing.flag());
            if is_source || !self.arg.is_empty() || !self.arg_json.is_empty() {
                let or_file = self.args.as_ref().map_or("", |_| ", or put it in the --args file");
                return Err(usage(format_args!("no value for the parameter `{name}`; add {flag}{or_file}")));
            }
            // Leaving out an input is how a manifest's optional parts are switched off.
            let Endpoint { cell, port } = &missing.target;
            terminal::warn(format_args!(
                "no value for the parameter `{name}`, so whatever needs it is skipped; \
                 add {flag}, or {{\"{cell}\": {{\"{port}\": ...}}}} to the --args file"
            ));
        }
        Ok(args.into())
    }

    /// Like [`Self::read`], for a file that holds exactly the inputs of the program's interface.
    pub(crate) fn read_by_interface(&self, program: &Program) -> Result<Value> {
        let (interface, parameters) = (program.interface()?, parameters(program));
        let args =
            self.add_named(self.file(|args| file::by_interface(args, interface, &parameters))?, &parameters)?;
        match interface.inputs.iter().find(|(_, target)| !is_given(&args, target)) {
            Some((name, _)) => Err(Error::new(
                ErrorCode::InterfaceMismatch,
                format!("no value for the interface input `{name}`"),
            )),
            None => Ok(args.into()),
        }
    }

    fn file(&self, interpret: impl FnOnce(Value) -> Result<Map>) -> Result<Map> {
        let read = |path| files::read_exact(path, files::SMALL, interpret);
        Ok(self.args.as_deref().map(read).transpose()?.unwrap_or_default())
    }

    fn add_named(&self, mut args: Map, parameters: &[Parameter]) -> Result<Map> {
        for assignment in &self.arg {
            let (parameter, text) = split("--arg", assignment, parameters)?;
            args = set(&args, &parameter.target, parameter.read(text)?);
        }
        for assignment in &self.arg_json {
            let (Parameter { name, target, .. }, text) = split("--arg-json", assignment, parameters)?;
            let value = json::parse_exact(text)
                .map_err(|error| usage(format_args!("--arg-json {name}: {}", error.message)))?;
            args = set(&args, target, value);
        }
        Ok(args)
    }
}

fn split<'a>(
    flag: &str,
    assignment: &'a str,
    parameters: &'a [Parameter],
) -> Result<(&'a Parameter<'a>, &'a str)> {
    let Some((name, value)) = assignment.split_once('=') else {
        return Err(usage(format_args!("{flag} takes NAME=VALUE, but `{assignment}` has no `=`")));
    };
    match parameters.iter().find(|parameter| parameter.name == name) {
        Some(parameter) => Ok((parameter, value)),
        None => Err(usage(unknown("parameter", name, parameters.iter().map(|known| known.name.as_str())))),
    }
}
