//! The entry point: one compiler for each source root.

use std::sync::Arc;

use algal_contract::admit::{MemoryCatalog, admit};
use algal_contract::money::Money;
use algal_contract::{Error, Manifest, Text};
use text_size::TextRange;

use crate::bounds::{self, Bounds, Cause, Measure, Meter, MostCost, Pricer, Rates, Tracer};
use crate::db::{Database, Db, File};
use crate::diagnostic::{Code, Diagnostic, Location, Severity};
use crate::hir::{self, kebab};
use crate::library::{self, LibraryImport};
use crate::origin::Origin;
use crate::settings::{Dialect, Settings};
use crate::source_map::SourceMap;
use crate::sources::{self, Sources};
use crate::testing::{self, Test};
use crate::tools::{self, Tool};
use crate::types::Declared;
use crate::{gate, imports, lint, report, rules, seal};

/// Compiles the files under one source root, and remembers its work: after [`refresh`](Compiler::refresh), only
/// what an edit touches is done again.
///
/// A clone is a snapshot for another thread. `refresh` cancels the work of clones and waits until they are dropped.
#[derive(Clone)]
pub struct Compiler {
    pub(crate) db: Database,
}

/// The outcome of compiling one entry file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// Every problem in the file and its imports. The one at which the reference compiler stops is first.
    pub diagnostics: Vec<Diagnostic>,
    /// The program, if there is no error.
    pub program: Option<Program>,
}

/// A program that has compiled and passed admission.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The root manifest.
    pub manifest: Manifest,
    /// Every other manifest that it runs, each once.
    pub modules: Vec<Manifest>,
    /// The keys of the files that were read, the entry first.
    pub files: Vec<Text>,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// The host tools that it can call, each once, as its files declare them.
    pub tools: Vec<Tool>,
    /// The most that a run can use.
    pub bounds: Bounds,
    /// What a run uses at least, if it is given every argument and completes.
    pub least: Bounds,
    /// What its budget allows.
    pub declared: Bounds,
}

/// A parameter of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// As the source spells it.
    pub name: Text,
    /// Its port on the cell `input`.
    pub port: Text,
    /// The class of the handle that it takes, if it is a capability.
    pub capability: Option<Text>,
}

impl Compiler {
    /// A compiler that reads its files from `sources`, each when it is first needed.
    pub fn new(sources: impl Sources + 'static) -> Compiler {
        Compiler { db: Database::new(Arc::new(sources), None) }
    }

    /// Compiles the file `key` with all that it imports.
    pub fn compile(&self, key: &str, dialect: Dialect) -> Compilation {
        let mut compilation = self.analyse(key, dialect);
        if compilation.diagnostics.is_empty() && compilation.program.is_none() {
            let location = Location { source: key.into(), range: TextRange::default() };
            compilation.diagnostics.push(Diagnostic {
                help: Some("it holds declarations, for a program to import; it can be checked and tested, but not run".into()),
                ..Diagnostic::error(Code::NoProgram, location, "this file has no program")
            });
        }
        compilation
    }

    /// Whether the file `key` holds declarations and no program.
    pub fn is_declarations(&self, key: &str) -> bool {
        self.file(key).is_some_and(|file| report::is_declarations(&self.db, file))
    }

    /// Like [`compile`](Compiler::compile), but a file of declarations is no error.
    pub fn analyse(&self, key: &str, dialect: Dialect) -> Compilation {
        if let Some(refusal) = refuse_key(key) {
            return Compilation { diagnostics: vec![refusal], program: None };
        }
        let entry = self.db.file(key);
        let mut diagnostics = report::project(&self.db, entry, dialect);
        let program =
            if diagnostics.iter().any(Diagnostic::is_error) || report::is_declarations(&self.db, entry) {
                None
            } else {
                link(&self.db, entry).map_err(|refusal| diagnostics.insert(0, *refusal)).ok()
            };
        Compilation { diagnostics, program }
    }

    /// The denied lints that [stop a run](crate::Code::stops_a_run), in a file that compiles and in its imports.
    pub fn objections_to_running(&self, key: &str, settings: &Settings) -> Vec<Diagnostic> {
        let visits = self.file(key).into_iter().flat_map(|entry| &imports::walk(&self.db, entry).visits);
        visits.flat_map(|visit| lint::stopping_a_run(&self.db, visit.file, settings)).collect()
    }

    /// Like [`analyse`](Compiler::analyse), and adds the lints of every file and the entry's passed ceilings.
    ///
    /// The program is there whenever it compiles, even if a denied lint or a ceiling is an error.
    pub fn check(&self, key: &str, settings: &Settings) -> Compilation {
        let mut compilation = self.analyse(key, settings.dialect);
        let Some(entry) = self.file(key) else { return compilation };
        let (db, compiles) = (&self.db, compilation.program.is_some());
        let walk = imports::walk(db, entry);
        for (index, visit) in walk.visits.iter().enumerate() {
            // In a file with errors, most lints would only echo them.
            if compilation.diagnostics.iter().all(|found| found.location.source != *visit.file.key(db)) {
                let lints = lint::of_file(db, visit.file, compiles, settings);
                compilation
                    .diagnostics
                    .extend(lints.into_iter().map(|lint| report::with_route(db, walk, index, lint)));
            }
        }
        let passed = |measure| gate::over_ceiling(db, entry, measure, settings.ceilings.get(measure)?);
        compilation.diagnostics.extend(Measure::ALL.into_iter().filter(|_| compiles).filter_map(passed));
        let ceiling = settings.ceilings.cost.filter(|_| compiles);
        compilation
            .diagnostics
            .extend(ceiling.and_then(|it| gate::over_cost_ceiling(db, entry, &settings.rates, it)));
        compilation
    }

    /// The syntax errors of the file `key` alone, or all errors of a file of rules. Nothing is compiled, so any name
    /// will do as a key.
    pub fn syntax_errors(&self, key: &str) -> Vec<Diagnostic> {
        if sources::is_rules(key) {
            return rules::diagnostics(&self.db, self.db.file(key), Severity::Error);
        }
        let errors = hir::parse(&self.db, self.db.file(key)).errors();
        errors.iter().map(|error| report::syntax(key, error).1).collect()
    }

    /// An error if the worst case of the program `key` is above `before`, with labels on what causes it.
    pub fn bound_rose(&self, key: &str, measure: Measure, before: u64) -> Option<Diagnostic> {
        gate::bound_rose(&self.db, self.file(key)?, measure, before)
    }

    /// Where the worst case of the program `key` comes from, if it compiles.
    pub fn worst_case(&self, key: &str, measure: Measure) -> Option<Vec<Cause>> {
        self.compile(key, Dialect::Extended).program?;
        let file = self.file(key)?;
        Some(Tracer::Measure(Meter::new(&self.db, file), measure).file(file))
    }

    /// The most that a run of the program `key` can cost. `None` if no executor has a price.
    pub fn most_cost(&self, key: &str, rates: &Rates) -> Option<MostCost> {
        bounds::most_cost(&self.db, self.file(key)?, rates)
    }

    /// Where that comes from, in billionths.
    pub fn cost_causes(&self, key: &str, rates: &Rates) -> Vec<Cause> {
        let trace = |file| Tracer::Money(&self.db, &Pricer::new(&self.db, file, rates)).file(file);
        self.file(key).map(trace).unwrap_or_default()
    }

    /// An error if it is above `before`, or is no longer known.
    pub fn cost_rose(&self, key: &str, rates: &Rates, before: Money) -> Option<Diagnostic> {
        gate::cost_rose(&self.db, self.file(key)?, rates, before)
    }

    /// The text of the file `key` that all ranges refer to: as saved, less a byte order mark.
    pub fn text(&self, key: &str) -> Option<Arc<str>> {
        self.db.known(key).or_else(|| self.file(key))?.content(&self.db).clone().ok()
    }

    /// The source map of the file `key`, if it compiles.
    pub fn source_map(&self, key: &str) -> Option<SourceMap> {
        let program = self.compile(key, Dialect::Extended).program?;
        Some(SourceMap::new(&self.db, self.file(key)?, program.manifest.digest()))
    }

    /// The tests of the file `key`, in order. Those of a file with errors are listed too, but only their
    /// titles and locations can be trusted.
    pub fn tests(&self, key: &str) -> Vec<Test> {
        self.file(key).map(|file| testing::tests(&self.db, file).to_vec()).unwrap_or_default()
    }

    /// The imports in the file `key` that name a library program, in order.
    pub fn library_imports(&self, key: &str) -> Vec<LibraryImport> {
        self.file(key).map(|file| library::imports(&self.db, file)).unwrap_or_default()
    }

    /// Reads the file `key` again, and tells whether it changed. One that was never needed has not.
    pub fn refresh(&mut self, key: &str) -> bool {
        self.db.refresh(key)
    }

    /// The keys of all project files that have been asked for, missing ones included, sorted.
    pub fn keys(&self) -> Vec<Text> {
        self.db.keys()
    }

    /// What the queries of the stages are asked of.
    pub fn db(&self) -> &dyn Db {
        &self.db
    }

    /// The file `key`, unless no file can have that name.
    pub fn file(&self, key: &str) -> Option<File> {
        refuse_key(key).is_none().then(|| self.db.file(key))
    }
}

fn refuse_key(key: &str) -> Option<Diagnostic> {
    let reason = match sources::check_spelling(key) {
        Err(_) if algal_stdlib::find(key).is_some() => return None,
        Err(error) => error.reason(),
        Ok(()) if key.split('/').any(|part| part == "." || part == "..") => {
            "is not a plain path below the source root"
        }
        Ok(()) => return None,
    };
    let location = Location { source: key.into(), range: TextRange::default() };
    Some(Diagnostic::error(Code::ImportPath, location, format!("the file name `{key}` {reason}")))
}

/// Seals and admits a project in which analysis found no error.
fn link(db: &dyn Db, entry: File) -> Result<Program, Box<Diagnostic>> {
    let walk = imports::walk(db, entry);
    let refuse = |visit: usize, error: &Error| {
        Box::new(report::with_route(db, walk, visit, invalid_manifest(db, walk.visits[visit].file, error)))
    };
    let called = report::called_files(db, entry);
    let mut modules: Vec<Manifest> = Vec::new();
    // Children come first, so a fault is blamed on the file that has it and not on an importer.
    for event in &walk.events {
        let imports::Event::Leave(visit) = *event else { continue };
        let file = walk.visits[visit].file;
        if hir::module(db, file).program.is_none() {
            continue;
        }
        let sealed = seal::seal(db, file).as_ref().map_err(|error| refuse(visit, error))?;
        let own = (file != entry).then_some(&sealed.manifest);
        for manifest in sealed.generated.iter().chain(own).filter(|_| called.contains(&file)) {
            if modules.iter().all(|module| module.digest() != manifest.digest()) {
                modules.push(manifest.clone());
            }
        }
    }
    let manifest = seal::seal(db, entry).as_ref().map_err(|error| refuse(0, error))?.manifest.clone();
    let tools = tools::of_files(db, &called)?;
    let mut catalog: MemoryCatalog = modules.iter().cloned().collect();
    tools.iter().for_each(|tool| catalog.insert_tool(tool.name.clone(), tool.signature.clone()));
    admit(&manifest, &mut catalog).map_err(|fault| refuse(0, &fault.error))?;

    let module = hir::module(db, entry);
    let parameter = |parameter: &hir::Parameter| {
        let name = &module[parameter.binding].name.text;
        let capability =
            if let Declared::Cap(class) = &parameter.annotation.ty { Some(class.clone()) } else { None };
        Parameter { name: name.clone(), port: kebab(name), capability }
    };
    let summary = bounds::summary(db, entry);
    Ok(Program {
        manifest,
        modules,
        files: walk.visits.iter().map(|visit| visit.file.key(db).clone()).collect(),
        parameters: module.program.iter().flat_map(|program| &program.parameters).map(parameter).collect(),
        tools,
        bounds: summary.most,
        least: summary.least,
        declared: Bounds::from_fn(|measure| {
            module.program.as_ref().map_or(0, |program| program.budget.get(measure.key()))
        }),
    })
}

fn invalid_manifest(db: &dyn Db, file: File, error: &Error) -> Diagnostic {
    let location = match &hir::module(db, file).program {
        Some(program) => Origin { file, loc: program.name.loc }.location(db),
        None => Location { source: file.key(db).clone(), range: TextRange::default() },
    };
    let message = format!("this program compiles to a manifest that is refused: {}", error.message);
    Diagnostic {
        help: Some("make the part that the message names smaller".into()),
        ..Diagnostic::error(Code::InvalidManifest, location, message)
    }
}
