//! A run's arguments, from a file or from `--arg`.

mod spelling;

use std::path::PathBuf;

use algal::{Arguments, Parameter, Program};
use algal_contract::manifest::Endpoint;
use algal_contract::{Error, ErrorCode, Result, Value, json};

use crate::exit::usage;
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

impl ArgumentFlags {
    /// A named argument replaces the file's.
    pub(crate) fn read(&self, program: &Program) -> Result<Arguments> {
        let is_source = program.has_source();
        let from_file =
            self.file(
                |args| if is_source { Arguments::by_name(args, program) } else { Arguments::by_cell(args) },
            )?;
        from_file.strays(&program.parameters()).take(MAX_WARNINGS).for_each(terminal::warn);
        let args = self.add_named(from_file, program)?;
        for missing in args.missing(program) {
            let (name, flag) = (&missing.name, spelling::flag(&missing));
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
        warn_of_misfits(&args, program);
        Ok(args)
    }

    /// Like [`Self::read`], for a file that holds only the inputs of the program's interface.
    pub(crate) fn read_by_interface(&self, program: &Program) -> Result<Arguments> {
        let interface = program.interface()?;
        let args = self.add_named(self.file(|args| Arguments::by_interface(args, program))?, program)?;
        let missing = args.missing(program);
        let is_missing = |target: &Endpoint| missing.iter().any(|parameter| parameter.target == *target);
        if let Some((name, _)) = interface.inputs.iter().find(|(_, target)| is_missing(target)) {
            let message = format!("no value for the interface input `{name}`");
            return Err(Error::new(ErrorCode::InterfaceMismatch, message));
        }
        warn_of_misfits(&args, program);
        Ok(args)
    }

    fn file(&self, interpret: impl FnOnce(Value) -> Result<Arguments>) -> Result<Arguments> {
        let read = |path| files::read_exact(path, files::SMALL, interpret);
        Ok(self.args.as_deref().map(read).transpose()?.unwrap_or_default())
    }

    fn add_named(&self, mut args: Arguments, program: &Program) -> Result<Arguments> {
        for assignment in &self.arg {
            let (parameter, text) = split("--arg", assignment, program)?;
            args.set(&parameter.target, spelling::read(&parameter, text)?);
        }
        for assignment in &self.arg_json {
            let (Parameter { name, target, .. }, text) = split("--arg-json", assignment, program)?;
            let refuse = |error: Error| usage(format_args!("--arg-json {name}: {}", error.message));
            args.set(&target, json::parse_exact(text).map_err(refuse)?);
        }
        Ok(args)
    }
}

/// The run still starts, so that its receipt records the breach.
fn warn_of_misfits(args: &Arguments, program: &Program) {
    let warn = |misfit| terminal::warn(format_args!("bad argument: {misfit}"));
    args.misfits(&program.parameters()).take(MAX_WARNINGS).for_each(warn);
}

fn split<'a>(flag: &str, assignment: &'a str, program: &'a Program) -> Result<(Parameter<'a>, &'a str)> {
    let Some((name, value)) = assignment.split_once('=') else {
        return Err(usage(format_args!("{flag} takes NAME=VALUE, but `{assignment}` has no `=`")));
    };
    Ok((program.parameter(name).map_err(|error| usage(error.message))?, value))
}
