//! `algalc vendor`: copies the library programs in use into the project, without changing any digest.

use std::path::PathBuf;

use algal::vendor::{Change, Vendoring};
use algal::{Dialect, parallel};
use algal_contract::{Value, value};
use algal_project::Sought;

use crate::exit::{Exit, Result};
use crate::program::{self, RootFlag};
use crate::terminal::{self, Format, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Programs whose library imports to copy, and folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    root: RootFlag,
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        let entries = self.root.entries(&self.paths, Sought::Source, "vendor for")?;
        let compiled = parallel::map(&entries, &parallel::fresh, |entry, compiler| {
            program::compile(entry, compiler, Dialect::Extended)
        });
        let found = compiled.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
        let plan =
            Vendoring::plan(&found.into_iter().filter_map(program::Found::program).collect::<Vec<_>>())?;
        plan.write()?;
        if let Some(path) = plan.needs_its_root().filter(|_| self.root.source_root.is_none()) {
            terminal::warn(format_args!(
                "{} now imports from above its own folder: to use it alone, pass `--source-root` or add an `algal.toml`",
                path.display()
            ));
        }
        print(&plan, format)?;
        Ok(Exit::Success)
    }
}

fn print(plan: &Vendoring, format: Format) -> Result<()> {
    let paths = |new: bool| {
        let changes = plan.changes().filter(move |change| change.old.is_none() == new);
        changes.map(|change: &Change| change.path.display().to_string())
    };
    if format == Format::Json {
        let [copied, rewritten] = [true, false].map(|new| paths(new).collect::<Value>());
        return terminal::print_json(&value!({ "copied": copied, "rewritten": rewritten }));
    }
    let lines =
        |verb: &'static str, new| paths(new).map(move |path| format!("{verb} {}\n", mask_line(&path)));
    let report: String = lines("wrote", true).chain(lines("rewrote", false)).collect();
    let verdict = if report.is_empty() { "nothing imports from `std/`" } else { "every digest is unchanged" };
    terminal::print_text(&(report + verdict))
}
