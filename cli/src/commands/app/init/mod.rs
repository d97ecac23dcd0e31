//! `algal app init`.

use super::Target;
use crate::commands::init::write_project;
use crate::exit::Result;

// The endings keep a search of this repository from taking the templates for an application.
const FILES: [(&str, &str); 11] = [
    (algal_application::FILE_NAME, include_str!("application.toml.in")),
    (algal::options::FILE_NAME, include_str!("algal.toml.in")),
    ("tasks.txt", include_str!("tasks.txt.in")),
    ("count.algal", include_str!("count.algal.in")),
    ("decode.algal", include_str!("decode.algal.in")),
    ("finished.dl", include_str!("finished.dl.in")),
    ("unfinished.dl", include_str!("unfinished.dl.in")),
    ("remind.algal", include_str!("remind.algal.in")),
    ("remember.algal", include_str!("remember.algal.in")),
    ("remind.csv", include_str!("remind.csv.in")),
    ("summary.algal", include_str!("summary.algal.in")),
];

const NEXT: &str = "  algal app start .\n  algal app run .\n  algal app status .";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub(super) fn run(self) -> Result {
        write_project(&self.target.folder, &FILES, NEXT, self.target.format)
    }
}
