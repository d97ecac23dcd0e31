//! Writes `docs/flags.md` from the commands' own definitions, and fails if the page is out of date.

use std::collections::BTreeMap;
use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/flags.md");
const INTRODUCTION: &str = "\
<!-- Written from cli/src by a test. Change the comments there, and run it with INSTA_UPDATE=always. -->

# Flags

Every command's arguments and flags, as `--help` has them. A flag of a command with subcommands holds for each of them.
[Command line](cli.md) says what the commands print.
";
/// Many commands take these, so they are listed once.
const MODELS: &str = "Models";
/// So is any other flag that means the same to this many commands.
const OFTEN: usize = 5;
const HEAD: &str = "\n| Argument | Meaning |\n| --- | --- |\n";

#[test]
fn the_page_is_up_to_date() {
    let (mut algalc, mut algal) = (super::algalc::Cli::command(), super::algal::Cli::command());
    algalc.build();
    algal.build();
    let models =
        table(algal.find_subcommand("run").unwrap().get_arguments().filter(|flag| is_for_models(flag)));
    let commands = |shared: &[String]| {
        [&algalc, &algal].map(|binary| section(binary, binary.get_name(), &[], shared)).concat()
    };
    let shared = shared_rows(&commands(&[]));
    let (commands, shared) = (commands(&shared), shared.concat());
    let page =
        format!("{INTRODUCTION}{commands}\n## Shared flags\n{HEAD}{shared}\n## Flags for models\n{models}");
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "run this test with INSTA_UPDATE=always");
}

/// The rows that come often in `page`. Commands refer to them by name, so a name keeps only its commonest meaning.
fn shared_rows(page: &str) -> Vec<String> {
    let rows: Vec<_> = page.split_inclusive('\n').filter(|line| line.starts_with("| `--")).collect();
    let count = |row: &str| rows.iter().filter(|other| **other == row).count();
    let mut often: Vec<_> = rows.iter().filter(|row| count(row) >= OFTEN).collect();
    often.sort_by_key(|row| count(row));
    let by_name: BTreeMap<_, _> = often.into_iter().map(|row| (row.split([' ', '`']).nth(2), row)).collect();
    by_name.into_values().map(|row| (*row).to_owned()).collect()
}

fn section(command: &Command, name: &str, inherited: &[&Arg], shared: &[String]) -> String {
    let is_own = |flag: &&Arg| !flag.is_global_set() || !inherited.contains(flag);
    let all: Vec<_> = command.get_arguments().collect();
    let shown =
        all.iter().copied().filter(|flag| !flag.is_hide_set() && flag.get_id() != "help").filter(is_own);
    let (models, own): (Vec<_>, Vec<_>) = shown.partition(|flag| is_for_models(flag));
    let (common, own): (Vec<_>, Vec<_>) = own.into_iter().partition(|flag| shared.contains(&row(flag)));
    let common =
        Vec::from_iter(common.iter().filter_map(|flag| Some(format!("`--{}`", flag.get_long()?)))).join(", ");
    let common = if common.is_empty() { common } else { format!(" [Shared](#shared-flags): {common}.") };
    let also = match models.len() {
        0 => "",
        _ if all.iter().any(|flag| flag.get_id() == "responses") => {
            " It takes the [flags for models](#flags-for-models)."
        }
        _ => " It takes the [flags for models](#flags-for-models) that name an endpoint.",
    };
    let level = if name.contains(' ') { "###" } else { "##" };
    let about = escape(&command.get_about().expect("every command has a comment").to_string());
    let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set() && inner.get_name() != "help");
    let inner = inner.map(|inner| section(inner, &format!("{name} {}", inner.get_name()), &all, shared));
    format!("\n{level} `{name}`\n\n{about}.{also}{common}\n{}{}", table(own), inner.collect::<String>())
}

fn table<'a>(flags: impl IntoIterator<Item = &'a Arg>) -> String {
    let rows: String = flags.into_iter().map(row).collect();
    if rows.is_empty() { rows } else { format!("{HEAD}{rows}") }
}

fn row(flag: &Arg) -> String {
    let mut meaning = flag.get_help().unwrap_or_else(|| panic!("{flag} has no comment")).to_string();
    if flag.get_action().takes_values() {
        let choices: Vec<_> =
            flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        let defaults: Vec<_> =
            flag.get_default_values().iter().map(|value| value.display().to_string()).collect();
        for (label, values) in [("default", defaults), ("one of", choices)] {
            meaning.extend((!values.is_empty()).then(|| format!(" [{label}: {}]", values.join(", "))));
        }
    }
    format!("| `{}` | {} |\n", flag.to_string().replace(['<', '>'], ""), escape(&meaning))
}

fn is_for_models(flag: &Arg) -> bool {
    flag.get_help_heading() == Some(MODELS)
}

fn escape(text: &str) -> String {
    text.replace('|', "\\|").replace('*', "\\*")
}
