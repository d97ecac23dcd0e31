//! A binary's own help, with its commands under a heading for each job.

use clap::Command;
use clap::error::ErrorKind;

/// A heading, and the first command under it. The job runs on to the first command of the next, so none is left out.
pub(super) type Job = (&'static str, &'static str);

/// Lays out the commands by job if `stop` is help. That parses again, so that no other start pays for the text.
pub(super) fn by_job(stop: clap::Error, binary: fn() -> Command, jobs: &[Job]) -> clap::Error {
    if !matches!(stop.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) {
        return stop;
    }
    let binary = binary();
    let template = template(&binary, jobs);
    binary.help_template(template).try_get_matches().err().unwrap_or(stop)
}

fn template(binary: &Command, jobs: &[Job]) -> String {
    let (header, literal) = (binary.get_styles().get_header(), binary.get_styles().get_literal());
    let shown = || binary.get_subcommands().filter(|command| !command.is_hide_set());
    let width = shown().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut text = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for command in shown() {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        if let Some((heading, _)) = jobs.iter().find(|(_, first)| *first == name) {
            text += &format!("\n{header}{heading}:{header:#}\n");
        }
        text += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
    }
    text + &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}")
}
