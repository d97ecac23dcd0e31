//! The commands that only read an application.

use std::path::{Path, PathBuf};

use algal::report::document;
use algal::{Digest, value};
use algal_application::Application;
use algal_application::stored::Status as Verdict;

use super::{Target, offline, text, why};
use crate::exit::{Exit, Result};
use crate::files;
use crate::report::receipt::mismatches;
use crate::terminal::{self, Format, count};

// One captured state.
#[derive(clap::Args)]
pub(super) struct Moment {
    /// The state with this number or digest [default: the head]
    #[arg(long, value_name = "STATE")]
    at: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Status {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    moment: Moment,
}

#[derive(clap::Args)]
pub(super) struct Why {
    #[command(flatten)]
    target: Target,
    /// A goal or a procedure. The exit status is 1 unless it is supported [default: each of them]
    name: Option<String>,
    #[command(flatten)]
    moment: Moment,
}

#[derive(clap::Args)]
pub(super) struct History {
    #[command(flatten)]
    target: Target,
    /// How many of the latest to show
    #[arg(long, value_name = "N", default_value = "100")]
    limit: usize,
    #[command(flatten)]
    moment: Moment,
}

#[derive(clap::Args)]
pub(super) struct Export {
    #[command(flatten)]
    target: Target,
    /// Write it here, and print only its head
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    moment: Moment,
}

#[derive(clap::Args)]
pub(super) struct Verify {
    /// What `export` wrote, or an application's folder
    #[arg(value_name = "EXPORT")]
    path: PathBuf,
    /// How to write the answer
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Moment {
    pub(super) fn find(&self, folder: &Path, dir: Option<&Path>) -> algal::Result<(Application, Digest)> {
        let application = offline(folder, dir)?;
        application.find(self.at.as_deref()).map(|state| (application, state))
    }
}

impl Status {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, state) = self.moment.find(&self.target.folder, dir)?;
        let account = application.account(state)?;
        if self.target.format == Format::Json {
            return terminal::print_report(&account).map(|()| Exit::Success);
        }
        terminal::print_text(&text::account(&account))?;
        text::tell_obstacles(&application, &account)?;
        text::tell_absent(&application, state)?;
        let edited =
            Vec::from_iter(application.differences(account.revision)?.into_iter().map(|(path, _)| path));
        if !edited.is_empty() && self.moment.at.is_none() {
            terminal::note(terminal::mask_line(&format!(
                "the folder differs from the active revision in {}; only `propose` reads it",
                edited.join(", ")
            )));
        }
        Ok(Exit::Success)
    }
}

impl Why {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, state) = self.moment.find(&self.target.folder, dir)?;
        if let Some(name) = &self.name {
            let explanation = application.why(state, name)?;
            self.target.format.print(&document(&explanation), &why::text(&explanation))?;
            return Ok(Exit::answer(explanation.standing.status == Verdict::Supported));
        }
        let all = application.explanations(state)?;
        let text = Vec::from_iter(all.iter().map(why::text)).join("\n");
        self.target.format.print(&value!({ "head": state, "explanations": document(&all) }), &text)?;
        Ok(Exit::Success)
    }
}

impl History {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, state) = self.moment.find(&self.target.folder, dir)?;
        let mut moments = application.history(state, self.limit)?;
        moments.reverse();
        let text: String = moments.iter().map(text::dated).collect();
        self.target.format.print(&value!({ "head": state, "changes": document(&moments) }), &text)?;
        if let Some(first) = moments.first().filter(|first| first.sequence > 0) {
            terminal::note(format_args!(
                "{} left out; --limit shows more",
                count(first.sequence, "earlier change")
            ));
        }
        Ok(Exit::Success)
    }
}

impl Export {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let (application, state) = self.moment.find(&self.target.folder, dir)?;
        let (document, inputs) = (application.export(state)?, application.files(state)?);
        match &self.out {
            Some(path) => {
                files::write_all(&[(path, document)], &inputs)?;
                self.target.format.print(&value!({ "head": state }), &format!("head {state}"))?;
            }
            None => terminal::print_json_text(&document)?,
        }
        Ok(Exit::Success)
    }
}

impl Verify {
    pub(super) fn run(self, dir: Option<&Path>) -> Result {
        let audit = match self.path.is_dir() {
            true => offline(&self.path, dir)?.audit()?,
            false => algal_application::verify(&self.path)?,
        };
        let text = match audit.ok {
            true => format!(
                "verified: {} made again, and every run replayed, up to {}\n\
                 This shows that the history is consistent, not who made it or that its tools told the truth.",
                count(audit.states, "state"),
                audit.head
            ),
            false => mismatches("not verified:", &audit.mismatches),
        };
        self.format.print(&document(&audit), &text)?;
        Ok(Exit::answer(audit.ok))
    }
}
