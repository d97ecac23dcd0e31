//! `algal app propose`.

use std::path::Path;

use algal::{Digest, Error, ErrorCode};
use algal_application::stored::Evaluation;
use algal_application::{Application, Candidate};

use super::{ChangeFlags, change, store};
use crate::commands::improve::{budget, news};
use crate::exit::{Exit, Result};
use crate::files;
use crate::host::tell_shortfall;
use crate::terminal::{self, mask_line};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    flags: ChangeFlags,
    /// Instead of the folder, try the proposer's best rewrite of this probe, procedure or policy
    #[arg(long, value_name = "NAME")]
    improve: Option<String>,
    /// The most model calls that the search may make. With --improve, this or --max-cost is required
    #[arg(long, value_name = "N", requires = "improve")]
    max_calls: Option<u64>,
    /// The most rewrites to ask for
    #[arg(long, value_name = "N", default_value = "12", requires = "improve")]
    rounds: u64,
    /// Put an accepted rewrite in the folder too
    #[arg(long, requires = "improve")]
    write: bool,
}

impl Args {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        self.flags.check_is_real()?;
        let ChangeFlags { target, executors, host, .. } = &self.flags;
        let (host, crew, gauge) = host.crewed(executors, &store(&target.folder, dir), "run")?;
        let application = Application::at(&target.folder, &host, Default::default())?;

        let on_round = &|lineage: &_| gauge.note(&mask_line(&news(lineage)));
        let candidate = match &self.improve {
            None => Candidate::Folder,

            Some(name) => Candidate::Rewrite {
                name,
                budget: budget(&crew, self.max_calls)?,
                rounds: self.rounds,
                on_round,
            },
        };
        let changed = application.propose(&self.flags.operation()?, candidate, &crew);
        drop(gauge);
        let changed = changed.inspect_err(|_| tell_shortfall(&crew))?;
        change::print(&application, target, std::slice::from_ref(&changed))?;
        let Evaluation { incumbent, verdicts, .. } = changed.moment.evaluation.expect("it is a proposal");
        let is_accepted = verdicts[0].problems.is_empty();
        if is_accepted && self.write {
            write(&application, &target.folder, incumbent, verdicts[0].revision)?;
        } else if is_accepted && self.improve.is_some() {
            terminal::note("the rewrite is in the store, and not in the folder; --write puts it there too");
        }
        Ok(Exit::answer(is_accepted))
    }
}

/// Only over a file that is still the incumbent's.
fn write(
    application: &Application,
    folder: &Path,
    incumbent: Digest,
    candidate: Digest,
) -> algal::Result<()> {
    let edited = application.differences(incumbent)?;
    for (path, text) in application.differences(candidate)? {
        match edited.iter().find(|(own, _)| *own == path) {
            None => files::write_all(&[(&folder.join(path), text)], &[])?,
            Some((_, old)) if *old == text => {}
            Some(_) => {
                let message = format!(
                    "{} has been edited, so the rewrite was not put there",
                    folder.join(path).display()
                );
                return Err(Error::new(ErrorCode::IoFailed, message));
            }
        }
    }
    Ok(())
}
