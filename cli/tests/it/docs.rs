//! Runs the `console` blocks of the manual, and compares what they print with what they show.
//!
//! A line that starts with `$ ` is a shell command, which a final `\` continues. The lines after it are its
//! standard output and error, in which `...` stands for any text. A page's commands share one folder,
//! which a lone `cd FOLDER` changes. If the last of those lines is `^C`, the command is one that stays, and is stopped
//! once it has printed as many lines as are shown.
//!
//! A block with `file=PATH` after its language is saved in that folder, and one with `append=PATH` is added to
//! the end of a file. Source that is saved so must have just the errors that it marks.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::pages::{Block, pages};
use crate::sandbox::{Sandbox, repository};
use crate::snippets::check_errors;

#[test]
fn commands_print_what_the_manual_shows() {
    let mut ran = 0;
    let mut faults = String::new();
    for page in pages() {
        let sandbox = Sandbox::with_examples();
        let mut folder = String::new();
        for block in &page.blocks {
            let place = format!("{}:{}", page.name, block.line);
            if let Err(fault) = save(&sandbox, &folder, block) {
                faults += &format!("{place}: {fault}\n");
            }
            if block.language() != "console" {
                continue;
            }
            for (command, shown) in exchanges(&block.text) {
                let printed = match shown.strip_suffix("^C\n") {
                    Some(lines) => run_for(&sandbox, &folder, &command, lines.lines().count()) + "^C",
                    None => run(&sandbox, &folder, &command),
                };
                if let Some(entered) = command.strip_prefix("cd ").filter(|rest| !rest.contains(' ')) {
                    folder += &format!("{entered}/");
                }
                if !matches(&tidy(&shown), &tidy(&printed)) {
                    faults += &format!("{place}\n$ {command}\n--- shown\n{shown}--- printed\n{printed}\n");
                }
                ran += 1;
            }
        }
    }
    assert!(faults.is_empty(), "\n{faults}");
    assert!(ran > 0);
}

#[test]
fn the_index_names_every_page() {
    let index = std::fs::read_to_string(repository().join("docs/README.md")).unwrap();
    for page in pages() {
        let name = page.name.strip_prefix("docs/").filter(|name| *name != "README.md");
        assert!(name.is_none_or(|name| index.contains(&format!("]({name})"))), "{}", page.name);
    }
}

#[test]
fn only_the_wildcard_is_lenient() {
    assert!(matches("a...c...e", "abcde") && matches("a...", "a") && matches("", ""));
    assert!(
        !matches("a", "ab") && !matches("a...c", "abcd") && !matches("ab...b", "ab") && !matches("", "a")
    );
}

/// Saves a block, if it names a file.
fn save(sandbox: &Sandbox, folder: &str, block: &Block) -> Result<(), String> {
    let Some(path) = block.saved_as().map(|name| format!("{folder}{name}")) else { return Ok(()) };
    let before = if block.option("append").is_some() { sandbox.read(&path) + "\n" } else { String::new() };
    sandbox.write(&path, before + &block.text);
    if block.language() == "algal" { check_errors(sandbox, &path, "") } else { Ok(()) }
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

fn run(sandbox: &Sandbox, folder: &str, command: &str) -> String {
    String::from_utf8(shell(sandbox, folder, command).output().unwrap().stdout).unwrap()
}

/// The first lines that a command prints, after which it is stopped.
fn run_for(sandbox: &Sandbox, folder: &str, command: &str, lines: usize) -> String {
    // The usual port may be taken.
    let command = format!("exec {}", command.replace("algal serve", "algal serve --listen 127.0.0.1:0"));
    let mut child = shell(sandbox, folder, &command).stdout(Stdio::piped()).spawn().unwrap();
    let printed = BufReader::new(child.stdout.take().unwrap()).lines().take(lines);
    let printed = printed.map(|line| line.unwrap() + "\n").collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    printed
}

fn shell(sandbox: &Sandbox, folder: &str, command: &str) -> Command {
    // Cargo has already built the example that `cargo run` would.
    let command = command.replace("cargo run -q -p algal --no-default-features --example ", "");
    let binaries = Path::new(env!("CARGO_BIN_EXE_algal")).parent().unwrap();
    let mut shell = sandbox.spawner("sh");
    shell.current_dir(sandbox.path(folder));
    shell.env("PATH", format!("{0}:{0}/examples:{1}", binaries.display(), std::env::var("PATH").unwrap()));
    shell.arg("-c").arg(format!("exec 2>&1\n{command}"));
    shell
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
