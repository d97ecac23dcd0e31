//! `algal.baseline.v1`: the bounds that each program had when someone last agreed to them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use algal_compiler::{Bounds, Measure};
use algal_contract::{Error, ErrorCode, Result, Value};
use algal_fmt::LineEnd;
use algal_project::Entry;

use super::summary::BOUND_NAMES;
use crate::files;
use crate::terminal::{self, count};

const CONTRACT: &str = "algal.baseline.v1";

/// An amount for each of [`Measure::ALL`].
type Amounts = [u64; 4];

#[derive(PartialEq)]
pub(super) struct Baseline {
    path: PathBuf,
    /// The file's folder, with links resolved. The paths in it start here.
    folder: PathBuf,
    programs: BTreeMap<String, Amounts>,
}

impl Baseline {
    /// Reads the file. One that is about to be updated may be absent or empty, but never something else.
    pub(super) fn read(path: &Path, to_update: bool) -> Result<Baseline> {
        let programs = match path.metadata() {
            Ok(found) if to_update && found.len() == 0 => BTreeMap::new(),
            Err(_) if to_update => BTreeMap::new(),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                let message = format!("{}: no such baseline; `--update-baseline` makes it", path.display());
                return Err(Error::new(ErrorCode::IoFailed, message));
            }
            _ => files::read(path, files::LARGE, |document| parse(&document))?,
        };
        let folder = dunce::canonicalize(path.with_file_name(".")).map_err(files::unwritable(path))?;
        Ok(Baseline { path: path.into(), folder, programs })
    }

    pub(super) fn get(&self, entry: &Entry) -> Option<Amounts> {
        self.programs.get(&self.name(entry)).copied()
    }

    /// A new program passes, but nothing guards it until it is recorded.
    pub(super) fn note_unrecorded<'a>(&self, checked: impl Iterator<Item = (&'a Entry, Bounds)>) {
        let new: Vec<_> = checked.filter(|(entry, _)| self.get(entry).is_none()).collect();
        if let Some((first, _)) = new.first() {
            let (path, programs, first) = (self.path.display(), count(new.len(), "program"), first.path());
            terminal::warn(format_args!(
                "{path} has no record of {programs}, such as {}; `--update-baseline` adds them",
                first.display()
            ));
        }
    }

    /// Records these bounds. Any other program keeps its record for as long as its file exists.
    pub(super) fn update<'a>(&self, checked: impl Iterator<Item = (&'a Entry, Bounds)>) -> Result<()> {
        let mut programs = self.programs.clone();
        programs.retain(|name, _| self.folder.join(name).exists());
        programs
            .extend(checked.map(|(entry, bounds)| (self.name(entry), Measure::ALL.map(|of| bounds.get(of)))));
        let saved = self.path.is_file().then(|| fs::read_to_string(&self.path).ok()).flatten();
        let line_end = LineEnd::of(&saved.unwrap_or_default());
        files::write_all(&[(&self.path, line_end.apply(&print(&programs)))], &[])
    }

    fn name(&self, entry: &Entry) -> String {
        let file = entry.root.real_path(&entry.key);
        pathdiff::diff_paths(&file, &self.folder)
            .unwrap_or(file)
            .to_string_lossy()
            .replace(MAIN_SEPARATOR, "/")
    }
}

fn parse(document: &Value) -> Result<BTreeMap<String, Amounts>> {
    let wrong = |message: String| Error::new(ErrorCode::ParseFailed, message);
    if document.get("contract").and_then(Value::as_str) != Some(CONTRACT) {
        return Err(wrong(format!(
            "not a baseline that this version reads: `contract` must be \"{CONTRACT}\""
        )));
    }
    let programs = document.get("programs").and_then(Value::as_map);
    let mut parsed = BTreeMap::new();
    for (name, bounds) in programs.ok_or_else(|| wrong("`programs` must be an object".into()))?.iter() {
        let mut amounts = Amounts::default();
        for (amount, key) in amounts.iter_mut().zip(BOUND_NAMES) {
            let number = bounds.get(key).and_then(whole_number);
            *amount = number.ok_or_else(|| wrong(format!("`{key}` of `{name}` must be a whole number")))?;
        }
        parsed.insert(name.to_string(), amounts);
    }
    Ok(parsed)
}

/// Past 2^53 a number may have been rounded down as it was read, which must not look like a rise.
fn whole_number(value: &Value) -> Option<u64> {
    let huge = || value.as_number().filter(|number| *number >= 2_f64.powi(53));
    value.as_u64().or_else(|| Some(huge()?.next_up() as u64))
}

/// One line for each program, so that a diff shows whose bounds moved.
fn print(programs: &BTreeMap<String, Amounts>) -> String {
    let line = |(name, amounts): (&String, &Amounts)| {
        let members: Vec<_> =
            BOUND_NAMES.iter().zip(amounts).map(|(key, n)| format!("\"{key}\": {n}")).collect();
        format!("\n    {}: {{ {} }}", Value::from(name), members.join(", "))
    };
    let lines = programs.iter().map(line).collect::<Vec<_>>().join(",");
    format!("{{\n  \"contract\": \"{CONTRACT}\",\n  \"programs\": {{{lines}\n  }}\n}}\n")
}
