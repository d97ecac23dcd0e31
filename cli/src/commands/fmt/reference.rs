//! `algal fmt`, with the reference implementation's flags and output.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use algal::parallel;
use algal_compiler::is_rules;
use algal_contract::{Error, ErrorCode, Value, value};
use algal_project::Root;
use walkdir::WalkDir;

use super::rewrite::Rewrite;
use crate::exit::{Exit, Result, usage};
use crate::{files, terminal};

const MAX_FILES: usize = 1024;
const MAX_LEVELS: usize = 16;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// One .algal file; with --check or --write, any files and folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// List the files that would change, and fail if there are any
    #[arg(long, group = "mode")]
    check: bool,
    /// Rewrite the files, if all of them can be formatted
    #[arg(long, group = "mode")]
    write: bool,
    /// Write the text here instead of printing it
    #[arg(long, value_name = "FILE", group = "mode")]
    out: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        if self.check || self.write { self.many() } else { self.one() }
    }

    fn one(&self) -> Result {
        let text = match &self.paths[..] {
            [path] if !path.is_dir() => rewrite(path)?.new,
            _ => return Err(usage("a folder, or more than one file, needs --check or --write").into()),
        };
        match &self.out {
            Some(out) => files::write_all(&[(out, text)], &self.paths)?,
            None => terminal::print_source(&text)?,
        }
        Ok(Exit::Success)
    }

    fn many(&self) -> Result {
        let paths = discover(&self.paths)?;
        // A failure holds a compiler, which is too much to keep for each file: a chunk ends at its first.
        let chunks = parallel::chunked(&paths, |paths| {
            vec![paths.iter().map(|path| rewrite(path)).collect::<Result<Vec<_>>>()]
        });
        let rewrites = chunks.into_iter().collect::<Result<Vec<_>>>()?;
        let changed: Vec<_> =
            paths.iter().zip(rewrites.iter().flatten()).filter(|(_, rewrite)| rewrite.changes()).collect();
        if self.write {
            let drafts = changed.iter().map(|(path, rewrite)| Ok((rewrite, rewrite.draft(path)?)));
            let drafts = drafts.collect::<Result<Vec<_>>>()?;
            drafts.into_iter().try_for_each(|(rewrite, draft)| rewrite.save(draft))?;
        }
        let ok = self.write || changed.is_empty();
        let names: Value = changed.iter().map(|(_, rewrite)| rewrite.name.as_str()).collect();
        terminal::print_json(&value!({ "ok": ok, "changed": names }))?;
        Ok(Exit::answer(ok))
    }
}

fn rewrite(path: &Path) -> Result<Rewrite> {
    let unnamed = || usage(format_args!("{} does not end in a Unicode file name", path.display()));
    let (folder, name) = path.parent().zip(path.file_name().and_then(OsStr::to_str)).ok_or_else(unnamed)?;
    Rewrite::of_file(&Root::new(folder), name, |name, text| {
        if is_rules(name) { algal_fmt::format_rules(text) } else { algal_fmt::format(text) }
    })
}

/// Each file once, in the order of the arguments and then of names. Ignore files and `algal.toml` do not count.
fn discover(paths: &[PathBuf]) -> algal_contract::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |path: PathBuf| {
        // A link is kept apart from its target, so that reading it is refused.
        let real = dunce::canonicalize(&path).ok().filter(|_| !path.is_symlink());
        if real.is_none_or(|real| seen.insert(real)) {
            found.push(path);
        }
        if found.len() > MAX_FILES {
            return Err(Error::new(
                ErrorCode::BudgetExhausted,
                format!("more than {MAX_FILES} files to format"),
            ));
        }
        Ok(())
    };
    for path in paths {
        if path.is_dir() { search(path, &mut add)? } else { add(path.clone())? }
    }
    if found.is_empty() {
        return Err(Error::new(ErrorCode::InputMissing, "no .algal files to format"));
    }
    Ok(found)
}

fn search(
    folder: &Path,
    mut add: impl FnMut(PathBuf) -> algal_contract::Result<()>,
) -> algal_contract::Result<()> {
    for item in WalkDir::new(folder).sort_by_file_name().min_depth(1) {
        let item = item.map_err(|error| Error::new(ErrorCode::IoFailed, error.to_string()))?;
        let kind = item.file_type();
        if kind.is_dir() && item.depth() > MAX_LEVELS {
            let message = format!("{} is more than {MAX_LEVELS} folders deep", item.path().display());
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        if (kind.is_file() || kind.is_symlink()) && item.path().extension() == Some("algal".as_ref()) {
            add(item.into_path())?;
        }
    }
    Ok(())
}
