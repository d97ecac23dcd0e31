//! `algal.baseline.v1` and `v2`: the bounds that each program had when someone last agreed to them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use algal_compiler::{Bounds, Diagnostic, Measure, Rates};
use algal_contract::money::Money;
use algal_contract::{Error, ErrorCode, Result, Value};
use algal_fmt::LineEnd;

use crate::convert::{document, from_value};
use crate::files;
use crate::findings::Findings;
use crate::program::Program;
use crate::report::ByMeasure;

const CONTRACT: &str = "algal.baseline.v1";
/// The same with a `maxCost`, which a reader of the first would neither check nor keep.
const PRICED_CONTRACT: &str = "algal.baseline.v2";
const COST: &str = "maxCost";

type Amounts = ByMeasure<u64>;
type Programs = BTreeMap<String, (Amounts, Option<Money>)>;

/// The bounds that each program had when someone last agreed to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Baseline {
    path: PathBuf,
    /// The file's folder, with links resolved. The paths in it start here.
    folder: PathBuf,
    programs: Programs,
    /// Those of them whose files are no longer there.
    gone: Vec<String>,
}

impl Baseline {
    /// Reads the file.
    pub fn read(path: &Path) -> Result<Baseline> {
        Baseline::at(path, files::read(path, files::LARGE, |document| parse(&document))?)
    }

    /// The same for one that is about to be updated. It may be absent or empty, but never something else.
    pub fn read_or_start(path: &Path) -> Result<Baseline> {
        if path.metadata().is_ok_and(|found| found.len() > 0) {
            Baseline::read(path)
        } else {
            Baseline::at(path, BTreeMap::new())
        }
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The recorded bounds of the program in `file`.
    pub fn get(&self, file: &Path) -> Option<ByMeasure<u64>> {
        self.programs.get(&self.name(file)).map(|(amounts, _)| *amounts)
    }

    /// The most that it could cost then, if all its requests had a price.
    pub fn cost(&self, file: &Path) -> Option<Money> {
        self.programs.get(&self.name(file))?.1
    }

    /// An error for each bound of the program that is above its record, at what makes it so.
    pub fn check(&self, program: &Program) -> Option<Findings> {
        let files = &program.source.as_ref()?.files;
        Some(files.with(self.rises(files, &program.settings().rates)))
            .filter(|found| !found.diagnostics.is_empty())
    }

    /// The same for an entry that compiles.
    #[doc(hidden)]
    pub fn rises(&self, files: &Findings, rates: &Rates) -> Vec<Diagnostic> {
        let Some(compiler) = files.compiler() else { return Vec::new() };
        let above = |name: &str| -> Vec<Diagnostic> {
            let (before, cost) = &self.programs[name];
            Measure::ALL
                .into_iter()
                .filter_map(|of| compiler.bound_rose(&files.entry, of, *before.get(of)))
                .chain(cost.and_then(|cost| compiler.cost_rose(&files.entry, rates, cost)))
                .collect()
        };
        let name = self.name(&files.root.real_path(&files.entry));
        if self.programs.contains_key(&name) {
            return above(&name);
        }
        self.former_names(&name).map(above).find(|rises| !rises.is_empty()).unwrap_or_default()
    }

    /// What a program with no record may have been called: of the files that are gone, those whose paths end most alike.
    fn former_names(&self, name: &str) -> impl Iterator<Item = &str> {
        let likeness =
            move |old: &str| old.rsplit('/').zip(name.rsplit('/')).take_while(|(a, b)| a == b).count();
        let most = self.gone.iter().map(|old| likeness(old)).max();
        self.gone.iter().map(String::as_str).filter(move |old| Some(likeness(old)) == most)
    }

    /// The file's text with these bounds and costs recorded. Any other program keeps its record for as long as its file
    /// exists.
    pub fn updated(&self, bounds: impl IntoIterator<Item = (PathBuf, Bounds, Option<Money>)>) -> String {
        let mut programs = self.programs.clone();
        programs.retain(|name, _| self.folder.join(name).exists());
        programs
            .extend(bounds.into_iter().map(|(file, bounds, cost)| (self.name(&file), (bounds.into(), cost))));
        let saved = self.path.is_file().then(|| fs::read_to_string(&self.path).ok()).flatten();
        LineEnd::of(&saved.unwrap_or_default()).apply(&print(&programs))
    }

    fn at(path: &Path, programs: Programs) -> Result<Baseline> {
        let folder = dunce::canonicalize(path.with_file_name(".")).map_err(files::unwritable(path))?;
        let gone = programs.keys().filter(|name| !folder.join(name).exists()).cloned().collect();
        Ok(Baseline { path: path.into(), folder, programs, gone })
    }

    fn name(&self, file: &Path) -> String {
        let file = dunce::canonicalize(file).unwrap_or_else(|_| file.into());
        pathdiff::diff_paths(&file, &self.folder)
            .unwrap_or(file)
            .to_string_lossy()
            .replace(MAIN_SEPARATOR, "/")
    }
}

fn parse(document: &Value) -> Result<Programs> {
    let wrong = |message: String| Error::new(ErrorCode::ParseFailed, message);
    if !matches!(document.get("contract").and_then(Value::as_str), Some(CONTRACT | PRICED_CONTRACT)) {
        return Err(wrong(format!(
            "not a baseline that this version reads: `contract` must be \"{CONTRACT}\" or \"{PRICED_CONTRACT}\""
        )));
    }
    let programs = document.get("programs").and_then(Value::as_map);
    let mut parsed = BTreeMap::new();
    for (name, bounds) in programs.ok_or_else(|| wrong("`programs` must be an object".into()))?.iter() {
        let mut amounts = Amounts::default();
        for (amount, key) in amounts.0.iter_mut().zip(Amounts::NAMES) {
            let number = bounds.get(key).and_then(whole_number);
            *amount = number.ok_or_else(|| wrong(format!("`{key}` of `{name}` must be a whole number")))?;
        }
        let cost = bounds.get(COST).map(from_value).transpose();
        let cost = cost.map_err(|_| wrong(format!("`{COST}` of `{name}` must be an amount of money")))?;
        parsed.insert(name.to_string(), (amounts, cost));
    }
    Ok(parsed)
}

/// Past 2^53 a number may have been rounded down as it was read, which must not look like a rise.
fn whole_number(value: &Value) -> Option<u64> {
    let huge = || value.as_number().filter(|number| *number >= 2_f64.powi(53));
    value.as_u64().or_else(|| Some(huge()?.next_up() as u64))
}

/// One line for each program, so that a diff shows whose bounds moved.
fn print(programs: &Programs) -> String {
    let line = |(name, (amounts, cost)): (&String, &(Amounts, Option<Money>))| {
        let counts = Amounts::NAMES.iter().zip(amounts.0).map(|(key, n)| format!("\"{key}\": {n}"));
        let members: Vec<_> =
            counts.chain(cost.map(|cost| format!("\"{COST}\": {}", document(&cost)))).collect();
        format!("\n    {}: {{ {} }}", Value::from(name), members.join(", "))
    };
    let lines = programs.iter().map(line).collect::<Vec<_>>().join(",");
    let contract = if programs.values().any(|(_, cost)| cost.is_some()) { PRICED_CONTRACT } else { CONTRACT };
    format!("{{\n  \"contract\": \"{contract}\",\n  \"programs\": {{{lines}\n  }}\n}}\n")
}
