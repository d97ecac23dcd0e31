//! Projects for tests: folders of the repository, and files written in one string.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use algal_compiler::{Compilation, Compiler, Diagnostic, Dialect, ReadError, Settings, Sources};
use algal_contract::{Receipt, Value, json, value};
use algal_runtime::{MemoryStore, Runtime, ScriptedExecutor, ToolCall};

pub(crate) struct Folder(pub(crate) PathBuf);

impl Sources for Folder {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        let bytes = fs::read(self.0.join(key)).map_err(|_| ReadError::Missing)?;
        String::from_utf8(bytes).map(Arc::from).map_err(|_| ReadError::NotUtf8)
    }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub(crate) fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub(crate) fn read_json(path: &Path) -> Value {
    json::parse(read(path)).unwrap()
}

/// What a folder of the repository holds, sorted.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths
}

/// A compiler for `text`, which is `main.algal` up to the first line of the form `//- KEY`.
pub(crate) fn project(text: &str) -> Compiler {
    let text = format!("main.algal\n{text}");
    let file =
        |part: &str| part.split_once('\n').map(|(key, text)| (key.to_owned(), text.to_owned())).unwrap();
    Compiler::new(text.split("\n//- ").map(file).collect::<Vec<_>>())
}

pub(crate) fn compile(text: &str) -> Compilation {
    project(text).compile("main.algal", Dialect::Extended)
}

/// The code of each error, with the text that it points at.
pub(crate) fn errors(text: &str) -> Vec<String> {
    let compiler = project(text);
    let diagnostics = compiler.compile("main.algal", Dialect::Extended).diagnostics;
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors
        .map(|error| {
            format!(
                "{} {}",
                error.code,
                &compiler.text(&error.location.source).unwrap()[error.location.range]
            )
        })
        .collect()
}

/// What `check` says, other than of budgets and of what is unused: the severity, the code and the text pointed at.
pub(crate) fn objections(text: &str) -> Vec<String> {
    let compiler = project(text);
    let diagnostics = compiler.check("main.algal", &Settings::default()).diagnostics;
    let is_wanted = |code: &str| !code.starts_with("unused") && code != "loose-budget";
    let show = |found: &Diagnostic| {
        let marked = &compiler.text(&found.location.source).unwrap()[found.location.range];
        format!("{} {} {marked}", found.severity.as_str(), found.code)
    };
    diagnostics.iter().filter(|found| is_wanted(found.code.as_str())).map(show).collect()
}

/// Runs a program on JSON arguments and answers, and verifies the receipt. Its tools give `{"ok": true}`.
pub(crate) fn run(text: &str, input: &str, answers: &str) -> Receipt {
    let compilation = compile(text);
    let program = compilation.program.unwrap_or_else(|| panic!("{text}\n{:#?}", compilation.diagnostics));
    let runtime =
        Runtime::new().with_executor(ScriptedExecutor::new(&json::parse(answers).unwrap()).unwrap());
    let runtime = program.modules.iter().cloned().fold(runtime, Runtime::with_module);
    let runtime = program.tools.iter().fold(runtime, |runtime, tool| {
        runtime.with_tool(&tool.name, tool.signature.clone(), |_: &ToolCall| Ok(value!({ "ok": true })))
    });
    let (arguments, mut store) = (value!({ "input": json::parse(input).unwrap() }), MemoryStore::new());
    let receipt = runtime.run(&program.manifest, &arguments, &mut store).unwrap();
    assert!(runtime.verify(&receipt, &program.manifest, &store).unwrap().is_ok());
    assert!(receipt.work.units <= program.bounds.work, "{text}");
    receipt
}

/// The result as JSON, or the failure as `CODE: message`.
pub(crate) fn outcome(text: &str, input: &str) -> String {
    let receipt = run(text, input, "{}");
    match &receipt.failure {
        Some(failure) => format!("{}: {}", failure.error.code.as_str(), failure.error.message),
        None => receipt.cells["result"].outputs.as_ref().unwrap().values().next().unwrap().canonical(),
    }
}
