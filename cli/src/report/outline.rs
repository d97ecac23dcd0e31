//! A short account that reads the same at a terminal and on a page.

use super::columns::{self, Column, paragraphs};
use super::page::{cells, escape, frame};
use crate::terminal::{mask_line, quoted, shell_line, shown_command};

/// Every text in it may be someone else's.
pub(crate) struct Outline {
    pub(crate) name: String,
    pub(crate) status: String,
    pub(crate) mood: Mood,
    /// The first has no heading. One with no blocks is left out.
    pub(crate) sections: Vec<(&'static str, Vec<Block>)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Mood {
    Good,
    Waiting,
    Bad,
}

pub(crate) enum Block {
    Line(String),
    /// One of a list.
    Item(String),
    /// What a program printed, or a person wrote.
    Quote(String),
    Diff(String),
    /// One to copy.
    Command(Vec<String>),
    /// The headings, and then the rows.
    Table(Vec<Vec<String>>),
}

impl Block {
    /// None without rows.
    pub(crate) fn table<const N: usize>(
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Option<Block> {
        let rows = Vec::from_iter([headings.map(String::from)].into_iter().chain(rows).map(Vec::from));
        (rows.len() > 1).then_some(Block::Table(rows))
    }

    fn text(&self) -> String {
        match self {
            Block::Line(line) => mask_line(line) + "\n",
            Block::Item(line) => format!("- {}\n", mask_line(line)),
            Block::Quote(text) | Block::Diff(text) => quoted(text),
            Block::Command(words) => format!("  {}\n", shown_command(words)),
            Block::Table(rows) => {
                let column = |at: usize| Column::text(&rows[0][at], rows[1..].iter().map(|row| &row[at]));
                columns::table(&Vec::from_iter((0..rows[0].len()).map(column)))
            }
        }
    }

    fn markup(&self) -> String {
        match self {
            Block::Line(line) => format!("<p>{}</p>\n", inline(line)),
            Block::Item(line) => format!("<ul><li>{}</li></ul>\n", inline(line)),
            Block::Quote(text) => format!("<pre>{}</pre>\n", escape(text)),
            Block::Diff(text) => format!("<pre>{}</pre>\n", text.lines().map(diff_line).collect::<String>()),
            Block::Command(words) => format!("<pre class=\"command\">{}</pre>\n", escape(&shell_line(words))),
            Block::Table(rows) => {
                let cell = |text: &String| format!("<td>{}</td>", inline(text));
                let row = |row: &Vec<_>| format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>());
                let body: String = rows[1..].iter().map(row).collect();
                format!("<table>\n<tr>{}</tr>\n{body}</table>\n", cells("th", &rows[0]))
            }
        }
    }
}

/// A text that is one web address is a link, and what stands between backticks is code.
fn inline(text: &str) -> String {
    let shown = escape(text);
    if text.starts_with("https://") && !text.contains(char::is_whitespace) {
        return format!("<a href=\"{shown}\" rel=\"noreferrer\">{shown}</a>");
    }
    if shown.matches('`').count() % 2 == 1 {
        return shown;
    }
    let part =
        |(at, part): (usize, &str)| if at % 2 == 0 { part.into() } else { format!("<code>{part}</code>") };
    shown.split('`').enumerate().map(part).collect()
}

fn diff_line(line: &str) -> String {
    let class = match line.bytes().next() {
        Some(b'+') => "added",
        Some(b'-') => "removed",
        Some(b' ') => "kept",
        _ => "denied",
    };
    format!("<span class=\"{class}\">{}</span>\n", escape(line))
}

const STYLE: &str =
    ".added { color: var(--good); } .removed { color: var(--bad); } pre, table, ul { margin: 0.5rem 0; } a { color: inherit; }
td { vertical-align: top; } th { white-space: nowrap; } td:not(:last-child) { overflow-wrap: break-word; }\n";

impl Outline {
    pub(crate) fn text(&self) -> String {
        let section = |(heading, blocks): &(&str, Vec<Block>)| {
            let heading = if heading.is_empty() { String::new() } else { format!("{heading}\n") };
            blocks.iter().map(Block::text).fold(heading, |text, block| text + &block)
        };
        format!("{}: {}\n{}", self.name, mask_line(&self.status), paragraphs(self.shown().map(section)))
    }

    pub(crate) fn page(&self) -> String {
        let (name, status) = (escape(&self.name), escape(&self.status));
        let class = match self.mood {
            Mood::Good => " approved",
            Mood::Waiting => " waiting",
            Mood::Bad => "",
        };
        let section = |(heading, blocks): &(&str, Vec<Block>)| {
            let heading = if heading.is_empty() { String::new() } else { format!("<h2>{heading}</h2>\n") };
            blocks.iter().map(Block::markup).fold(heading, |markup, block| markup + &block)
        };
        let top = format!("<h1>{name} <span class=\"status{class}\">{status}</span></h1>\n");
        frame(
            &format!("{name}: {status}"),
            STYLE,
            &self.shown().map(section).fold(top, |page, it| page + &it),
        )
    }

    fn shown(&self) -> impl Iterator<Item = &(&'static str, Vec<Block>)> {
        self.sections.iter().filter(|(_, blocks)| !blocks.is_empty())
    }
}
