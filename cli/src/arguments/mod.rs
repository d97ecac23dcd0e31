//! A run's arguments, from a file or from `--arg`.

mod file;
mod spelling;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal::store::Database;
use algal::{Arguments, Parameter, Program, Spelling};
use algal_contract::manifest::Endpoint;
use algal_contract::{Error, ErrorCode, Result, Value, json};

use crate::exit::usage;
use crate::{files, terminal};

const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub(crate) struct ArgumentFlags {
    /// A text, number or boolean parameter, named as in the source. @FILE reads a text or an image, and @@ is a plain @
    #[arg(long, value_name = "NAME=TEXT")]
    arg: Vec<String>,
    /// A parameter of any other type. @FILE reads the JSON
    #[arg(long, value_name = "NAME=JSON")]
    arg_json: Vec<String>,
    /// All arguments as JSON, {NAME: value}, or for a manifest {CELL: {PORT: value}}; - is standard input
    #[arg(long, value_name = "FILE")]
    args: Option<PathBuf>,
}

impl ArgumentFlags {
    /// A named argument replaces the file's.
    pub(crate) fn read(&self, program: &Program, store: &Database) -> Result<Arguments> {
        self.read_except(None, program, store)
    }

    /// The same, for a command that fills one parameter itself.
    pub(crate) fn read_except(
        &self,
        own: Option<&Parameter>,
        program: &Program,
        store: &Database,
    ) -> Result<Arguments> {
        let is_source = program.has_source();
        let from_file = self.file(program, store, |args| {
            if is_source { Arguments::by_name(args, program) } else { Arguments::by_cell(args) }
        })?;
        from_file.strays(&program.parameters()).take(MAX_WARNINGS).for_each(terminal::warn);
        let args = self.add_named(from_file, program, store)?;
        for missing in
            args.missing(program).into_iter().filter(|it| own.is_none_or(|own| own.target != it.target))
        {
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

    /// Those that are given, for a command whose rows give the others.
    pub(crate) fn read_some(&self, program: &Program, store: &Database) -> Result<Arguments> {
        let from_file = self.file(program, store, |args| Arguments::by_name(args, program))?;
        let args = self.add_named(from_file, program, store)?;
        let misfit = args.misfits(&program.parameters()).next();
        misfit.map_or(Ok(args), |misfit| Err(Error::new(ErrorCode::TypeMismatch, misfit)))
    }

    /// The file that they are read from.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.args.clone())
    }

    /// Like [`Self::read`], for a file that holds only the inputs of the program's interface.
    pub(crate) fn read_by_interface(&self, program: &Program, store: &Database) -> Result<Arguments> {
        let interface = program.interface()?;
        let args = self.add_named(
            self.file(program, store, |args| Arguments::by_interface(args, program))?,
            program,
            store,
        )?;
        let missing = args.missing(program);
        let is_missing = |target: &Endpoint| missing.iter().any(|parameter| parameter.target == *target);
        if let Some((name, _)) = interface.inputs.iter().find(|(_, target)| is_missing(target)) {
            let message = format!("no value for the interface input `{name}`");
            return Err(Error::new(ErrorCode::InterfaceMismatch, message));
        }
        warn_of_misfits(&args, program);
        Ok(args)
    }

    /// Whether any argument is read from standard input.
    pub(crate) fn reads_input(&self) -> bool {
        let mut values = self.arg.iter().chain(&self.arg_json).filter_map(|it| it.split_once('='));
        self.args.as_deref().is_some_and(|path| path == "-") || values.any(|(_, value)| value == "@-")
    }

    fn file(
        &self,
        program: &Program,
        store: &Database,
        interpret: impl FnOnce(Value) -> Result<Arguments>,
    ) -> Result<Arguments> {
        let Some(path) = &self.args else { return Ok(Arguments::default()) };
        let mut args = files::read_exact(path, files::SMALL, interpret)?;
        for parameter in program.parameters() {
            if let Some(value) = args.get(&parameter.target) {
                let value = Spelling::with_images(&parameter.schema(), value, &|image| {
                    file::image_beside(path, image, store)
                })?;
                args.set(&parameter.target, value);
            }
        }
        Ok(args)
    }

    fn add_named(&self, mut args: Arguments, program: &Program, store: &Database) -> Result<Arguments> {
        let mut lists = BTreeMap::<String, Vec<Value>>::new();
        for assignment in &self.arg {
            let (parameter, text) = split("--arg", assignment, program)?;
            let about = files::about(format!("--arg {}", parameter.name));
            let value = match (Spelling::path(text), Spelling::of(&parameter.schema())) {
                (None, _) => spelling::read(&parameter, text.strip_prefix('@').unwrap_or(text))?,
                (Some(path), Spelling::Image) => file::image(path, store).map_err(about)?,
                (Some(path), Spelling::Images) => {
                    let list = lists.entry(parameter.name.clone()).or_default();
                    list.push(file::image(path, store).map_err(about)?);
                    list.iter().collect()
                }
                (Some(path), _) if path != "-" && !path.exists() => {
                    let (name, path) = (&parameter.name, path.display());
                    return Err(usage(format_args!(
                        "--arg {name}: there is no file `{path}`; for a plain @, write @@"
                    )));
                }
                (Some(path), _) => from_json(&parameter, spelling::read_file(&parameter, path), path, store)
                    .map_err(about)?,
            };
            args.set(&parameter.target, value);
        }
        for assignment in &self.arg_json {
            let (parameter, text) = split("--arg-json", assignment, program)?;
            let value = match Spelling::path(text) {
                Some(path) => {
                    from_json(&parameter, file::text(path, |text| json::parse_exact(text)), path, store)
                }
                None => json::parse_exact(text).and_then(|value| {
                    Spelling::with_images(&parameter.schema(), &value, &|image| file::image(image, store))
                }),
            };
            let refuse =
                |error: Error| usage(format_args!("--arg-json {}: {}", parameter.name, error.message));
            args.set(&parameter.target, value.map_err(refuse)?);
        }
        Ok(args)
    }
}

/// What was read from the file at `path`, with the images that it names.
fn from_json(parameter: &Parameter, read: Result<Value>, path: &Path, store: &Database) -> Result<Value> {
    Spelling::with_images(&parameter.schema(), &read?, &|image| file::image_beside(path, image, store))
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
