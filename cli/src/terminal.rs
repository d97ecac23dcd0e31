//! Standard output and standard error, and keeping users' text from controlling them.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

pub(crate) use algal::words::count;
use algal_contract::{Error, ErrorCode, Receipt, Value};
use algal_diagram::unseen;
use serde::Serialize;

use crate::exit::Result;

/// How a command writes its answer.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Text,
}

impl Format {
    /// Prints whichever of the two it asks for.
    pub(crate) fn print(self, json: &Value, text: &str) -> Result<()> {
        if self == Format::Json { print_json(json) } else { print_text(text) }
    }
}

/// Prints one line of canonical JSON.
pub(crate) fn print_json(value: &Value) -> Result<()> {
    print_json_text(&json_line(value))
}

/// The same for one of the library's reports.
pub(crate) fn print_report(report: &impl Serialize) -> Result<()> {
    print_json(&algal::report::document(report))
}

/// Prints JSON exactly or, at a terminal, as the same value with its unseen characters escaped.
pub(crate) fn print_json_text(json: &str) -> Result<()> {
    deliver(json, true).map(drop)
}

/// The same for a receipt, which is large.
pub(crate) fn print_receipt(receipt: &Receipt) -> Result<()> {
    if io::stdout().is_terminal() {
        return print_json(&receipt.to_value());
    }
    let mut printed = Ok(());
    receipt.write(|piece| printed = std::mem::replace(&mut printed, Ok(())).and_then(|()| print(piece)));
    printed.and_then(|()| print("\n"))
}

/// Prints lines for people.
pub(crate) fn print_text(text: &str) -> Result<()> {
    print(&for_people(text))
}

/// Prints a file's text: exactly, so that it can be saved, unless a terminal would obey it.
pub(crate) fn print_source(text: &str) -> Result<()> {
    deliver(text, false).map(drop)
}

/// Prints a result or another value in the same way, and then one line break, which is no part of it.
pub(crate) fn print_value(text: &str) -> Result<()> {
    print_source(&format!("{text}\n"))
}

/// Prints text that is already masked, keeping colour codes only where the terminal and `NO_COLOR` allow them.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    write_out(anstream::stdout(), text)
}

/// Prints JSON or other text as [`print_json_text`] or [`print_source`] does. False if its reader has left.
pub(crate) fn deliver(text: &str, is_json: bool) -> Result<bool> {
    let shown = io::stdout().is_terminal().then(|| if is_json { escaped(text) } else { for_people(text) });
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(shown.as_deref().unwrap_or(text).as_bytes()).and_then(|()| stdout.flush());
    let is_read = written.is_ok();
    printed(written).map(|()| is_read)
}

/// Tells the user something on standard error.
pub(crate) fn note(text: impl Display) {
    eprint(&for_people(&text.to_string()));
}

/// Points out a likely mistake that does not stop the command.
pub(crate) fn warn(text: impl Display) {
    note(format_args!("warning: {}", mask_line(&text.to_string())));
}

/// Writes to standard error, keeping colour codes only where the terminal and `NO_COLOR` allow them.
pub(crate) fn eprint_styled(text: &str) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub(crate) fn eprint_json(value: &Value) {
    let json = json_line(value);
    eprint(&if io::stderr().is_terminal() { escaped(&json) } else { json });
}

/// There is nowhere to report that this failed.
fn eprint(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn json_line(value: &Value) -> String {
    value.canonical() + "\n"
}

/// Masked lines, with a line break after the last.
pub(crate) fn for_people(text: &str) -> String {
    unseen::replace(text.strip_suffix('\n').unwrap_or(text), visible) + "\n"
}

fn print(text: &str) -> Result<()> {
    write_out(io::stdout().lock(), text)
}

fn write_out(mut stdout: impl Write, text: &str) -> Result<()> {
    printed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// What became of a write to standard output.
pub(crate) fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        // A reader such as `head` may leave early, which changes nothing about the answer.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorCode::IoFailed, format!("cannot write to standard output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Puts one visible character in place of each unseen one, so that marks under source stay in their columns.
/// Tabs, LF and CRLF stay.
pub(crate) fn mask(text: &str) -> String {
    unseen::replace(text, |character| picture(character).unwrap_or(char::REPLACEMENT_CHARACTER).into())
}

/// Shows each character that is invisible or could move the cursor, restyle or reorder text, all on one line.
pub(crate) fn mask_line(text: &str) -> String {
    let line: String = text.chars().map(|character| picture(character).unwrap_or(character)).collect();
    unseen::replace(&line, unseen::spelled)
}

/// The words as a shell would take them. Only a NUL cannot be quoted, and no path or argument has one.
pub(crate) fn shell_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// The same, to be shown and pasted.
pub(crate) fn shown_command(words: &[String]) -> String {
    mask_line(&shell_line(words))
}

/// Someone else's text with all of it in view, behind a bar that keeps it from passing for ours.
pub(crate) fn quoted(text: &str) -> String {
    let barred = |line: &str| if line.is_empty() { "  │\n".into() } else { format!("  │ {line}\n") };
    unseen::reveal(text).lines().map(barred).collect()
}

/// The question of an approval, on one line and with all of it in view.
pub(crate) fn question(prompt: &str) -> String {
    mask_line(&unseen::reveal(prompt))
}

fn visible(character: char) -> String {
    picture(character).map_or_else(|| unseen::spelled(character), String::from)
}

/// Such as `␛`.
fn picture(character: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    char::from_u32(CONTROL_PICTURES + u32::from(character)).filter(|_| character < ' ')
}

/// In canonical JSON an unseen character stands only inside a string, where an escape means the same.
fn escaped(json: &str) -> String {
    unseen::replace(json, |character| {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}
