//! Runs the `console` blocks of the manual, and compares what they print with what they show.
//!
//! A line that starts with `$ ` is a shell command, which a final `\` continues. The lines after it are its
//! standard output and error, in which `...` stands for any text. A page's commands share one folder.

use std::fs;
use std::path::Path;

use crate::sandbox::{INBOX, Sandbox, files_under, repository};

#[test]
fn commands_print_what_the_manual_shows() {
    let mut pages = vec![repository().join("README.md"), repository().join("examples/README.md")];
    pages.extend(
        files_under(&repository().join("docs"))
            .into_iter()
            .filter(|page| page.extension() == Some("md".as_ref())),
    );
    let mut ran = 0;
    let mut faults = String::new();
    for page in pages {
        let sandbox = Sandbox::with_examples();
        let markdown = fs::read_to_string(&page).unwrap();
        for (command, shown) in blocks(&markdown, "console").flat_map(exchanges) {
            let printed = run(&sandbox, &command);
            if !matches(&tidy(&shown), &tidy(&printed)) {
                faults +=
                    &format!("{}\n$ {command}\n--- shown\n{shown}--- printed\n{printed}\n", page.display());
            }
            ran += 1;
        }
    }
    assert!(faults.is_empty(), "\n{faults}");
    assert!(ran > 0);
}

#[test]
fn the_program_in_the_readme_is_the_inbox_example() {
    let [readme, example] =
        ["README.md", INBOX].map(|name| fs::read_to_string(repository().join(name)).unwrap());
    assert!(example.contains(blocks(&readme, "algal").next().unwrap()));
}

#[test]
fn only_the_wildcard_is_lenient() {
    assert!(matches("a...c...e", "abcde") && matches("a...", "a") && matches("", ""));
    assert!(
        !matches("a", "ab") && !matches("a...c", "abcd") && !matches("ab...b", "ab") && !matches("", "a")
    );
}

fn blocks<'a>(markdown: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    markdown
        .split("\n```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Each command of a block, with the output shown for it.
fn exchanges(block: &str) -> Vec<(String, String)> {
    let mut exchanges: Vec<(String, String)> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix("$ "), exchanges.last_mut()) {
            (Some(command), _) => exchanges.push((command.into(), String::new())),
            (None, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
            (None, Some((_, shown))) => *shown += &format!("{line}\n"),
            (None, None) => panic!("a console block starts with a command: {line}"),
        }
    }
    exchanges
}

fn run(sandbox: &Sandbox, command: &str) -> String {
    // Cargo has already built the binaries that `cargo run` would.
    let command = command.replace("cargo run -q --bin algal --", "algal");
    let binaries = Path::new(env!("CARGO_BIN_EXE_algal")).parent().unwrap();
    let mut shell = sandbox.spawner("sh");
    shell.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
    String::from_utf8(shell.arg("-c").arg(format!("exec 2>&1\n{command}")).output().unwrap().stdout).unwrap()
}

/// Drops the spaces at the ends of lines, as editors do.
fn tidy(text: &str) -> String {
    text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

fn matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return shown == printed };
    let (middle, end) = rest.rsplit_once("...").unwrap_or(("", rest));
    let between = printed.strip_prefix(start).and_then(|printed| printed.strip_suffix(end));
    between
        .and_then(|text| middle.split("...").try_fold(text, |text, piece| Some(text.split_once(piece)?.1)))
        .is_some()
}
