//! `algalc fmt`.

use std::path::PathBuf;

use algal::parallel;
use algal_contract::{Error, Value, value};
use algal_project::{Entry, Sought};

use super::rewrite::{Rewrite, STDIN};
use crate::exit::{Exit, Failure, Result, usage};
use crate::program::RootFlag;
use crate::report::{self, Collector, Style};
use crate::terminal::{self, Format, count, mask_line};

#[derive(clap::Args)]
pub(crate) struct AuthorArgs {
    /// Files to format, and folders to search for .algal and .dl files; `-` formats standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    /// Like --check, but show the changes
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    root: RootFlag,
}

/// What is kept of a file until the report.
enum Outcome {
    Unchanged,
    /// The diff is empty unless it was asked for.
    Changed {
        name: String,
        diff: String,
    },
    /// Without an error, the cause is among the collected diagnostics.
    Failed {
        name: String,
        error: Option<Error>,
    },
}

impl AuthorArgs {
    pub(crate) fn run(self, format: Format) -> Result {
        let collector = Collector::new(if format == Format::Json { Style::Json } else { Style::Text });
        let outcomes = if self.paths.iter().all(|path| path != "-") {
            parallel::chunked(&self.root.entries(&self.paths, Sought::WithRules, "format")?, |entries| {
                let visit = |entry: &Entry| {
                    self.outcome(self.rewrite(entry), || entry.path().display().to_string(), &collector)
                };
                entries.iter().map(visit).collect()
            })
        } else if self.paths.len() > 1 {
            return Err(usage("`-` formats standard input, and takes no other path").into());
        } else if self.writes() {
            return filter(format);
        } else {
            vec![self.outcome(Rewrite::of_stdin(), || STDIN.into(), &collector)]
        };
        let ok = outcomes.iter().all(|outcome| match outcome {
            Outcome::Unchanged => true,
            Outcome::Changed { .. } => self.writes(),
            Outcome::Failed { .. } => false,
        });
        match format {
            Format::Text => self.print_text(outcomes, collector)?,
            Format::Json => self.print_json(outcomes, collector, ok)?,
        }
        Ok(Exit::answer(ok))
    }

    fn writes(&self) -> bool {
        !self.check && !self.diff
    }

    fn rewrite(&self, Entry { root, key, .. }: &Entry) -> Result<Rewrite> {
        let rewrite = Rewrite::of_file(root, key, algal_fmt::format_file)?;
        if self.writes() && rewrite.changes() {
            rewrite.save(rewrite.draft(&root.real_path(key))?)?;
        }
        Ok(rewrite)
    }

    fn outcome(&self, ended: Result<Rewrite>, name: impl Fn() -> String, collector: &Collector) -> Outcome {
        match ended {
            Ok(rewrite) if rewrite.changes() => {
                let diff = if self.diff { rewrite.diff() } else { String::new() };
                Outcome::Changed { name: rewrite.name, diff }
            }
            Ok(_) => Outcome::Unchanged,
            Err(Failure::Other(error)) => Outcome::Failed { name: name(), error: Some(error) },
            Err(Failure::Source(findings)) => {
                collector.add(&findings);
                Outcome::Failed { name: name(), error: None }
            }
        }
    }

    fn print_text(&self, outcomes: Vec<Outcome>, collector: Collector) -> Result<()> {
        let (mut listing, mut changed, mut failed) = (String::new(), 0, 0);
        let verb = if self.writes() { "formatted " } else { "" };
        for outcome in outcomes {
            match outcome {
                Outcome::Unchanged => {}
                Outcome::Changed { name, diff } => {
                    changed += 1;
                    listing += &if self.diff { diff } else { format!("{verb}{}\n", mask_line(&name)) };
                }
                Outcome::Failed { error, .. } => {
                    failed += 1;
                    if let Some(error) = error {
                        report::failure(&error.into(), Format::Text);
                    }
                }
            }
        }
        if failed > 0 {
            collector.finish().print(|| Value::Null)?;
            terminal::note(format_args!("{} could not be formatted", count(failed, "file")));
        }
        if changed > 0 {
            terminal::print_source(&listing)?;
            if !self.writes() {
                terminal::note(format_args!("{} would change", count(changed, "file")));
            }
        }
        Ok(())
    }

    fn print_json(&self, outcomes: Vec<Outcome>, collector: Collector, ok: bool) -> Result<()> {
        let (mut changed, mut failed, mut diffs) = (Vec::new(), Vec::new(), String::new());
        for outcome in outcomes {
            match outcome {
                Outcome::Unchanged => {}
                Outcome::Changed { name, diff } => {
                    changed.push(name);
                    diffs += &diff;
                }
                Outcome::Failed { name, error } => {
                    let message = error.map_or_else(
                        || format!("{name} has a syntax error"),
                        |error| error.message.to_string(),
                    );
                    failed.push(value!({ "source": name, "message": message }));
                }
            }
        }
        terminal::print_json(&Value::of_present([
            ("ok", Some(ok.into())),
            ("changed", Some(changed.into_iter().collect())),
            ("failed", Some(failed.into_iter().collect())),
            ("diagnostics", Some(collector.finish().rendered())),
            ("diff", self.diff.then(|| diffs.into())),
        ]))
    }
}

/// Standard input to standard output. An editor takes what is printed for the file, so a failure prints nothing.
fn filter(format: Format) -> Result {
    match Rewrite::of_stdin() {
        Ok(rewrite) => terminal::print_source(&rewrite.new).map(|()| Exit::Success),
        Err(failure) => {
            report::failure(&failure, format);
            Ok(Exit::Negative)
        }
    }
}
