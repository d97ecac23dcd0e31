//! A CSV file as it stands, for a reader that asks for no column by name.

use std::io::{BufRead, BufReader};
use std::path::Path;

use algal::words::count;
use algal::{Digest, Result, files};

use super::delimited::Dialect;
use super::source::{Source, refuse};
use super::{Cell, Row, lines};

pub(crate) struct Grid {
    /// Of the file's bytes, as they were saved.
    pub(crate) digest: Digest,
    /// Without a header, each is empty.
    pub(crate) header: Vec<String>,
    source: Source,
    dialect: Dialect,
}

impl Grid {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path, has_header: bool) -> Result<Grid> {
        let source = Source::open(path, files::LARGE + 1)?;
        let digest = Digest::of_bytes(&source.bytes(files::LARGE)?);
        if lines::are_in(path, source.text()?)? {
            return Err(refuse("this is JSON, and CSV belongs here".into()));
        }
        let (dialect, header) =
            if has_header { Dialect::find(&source, &[]) } else { Dialect::headless(&source) }?;
        let grid = Grid { digest, header, source, dialect };
        if has_header && grid.header.len() == 1 && grid.may_have_title()? {
            let line = grid.dialect.header_line;
            return Err(refuse(format!(
                "line {line} may be a title, which in a file of one column cannot be told from the header; \
                 begin with the header, and put the first row right below it"
            )));
        }
        if has_header && grid.dialect.header_line == 2 && grid.starts_with_name()? {
            return Err(refuse(format!(
                "line 1 may be a title, or the header of one column whose cells need quotes, since line 2 has {}; \
                 remove the title, or quote the cells",
                count(grid.header.len(), "cell")
            )));
        }
        Ok(grid)
    }

    /// The line on which each row begins, and a cell for each column.
    pub(crate) fn rows(&self) -> Result<impl Iterator<Item = Result<(u64, Vec<String>)>>> {
        let width = self.header.len();
        let needed = self.header.iter().rposition(|name| !name.is_empty()).map_or(width, |last| last + 1);
        Ok(self.dialect.rows(self.source.text()?, self.header.clone()).map(move |row| {
            let Row { line, cells, fault, .. } = row?;
            // A total or a note below the table would otherwise become a fact.
            let short = || {
                refuse(format!("it has {}, and the table has {needed} columns", count(cells.len(), "cell")))
            };
            if let Some(fault) = fault.or_else(|| (cells.len() < needed).then(short)) {
                return Err(files::about(format_args!("line {line}"))(fault));
            }
            let cell = |at: usize| cells.get(at).and_then(Cell::text).unwrap_or_default().to_owned();
            Ok((line, (0..width).map(cell).collect()))
        }))
    }

    /// Whether its first line is one word, as the name of a column is.
    fn starts_with_name(&self) -> Result<bool> {
        let first =
            BufReader::new(self.source.text()?).lines().next().and_then(|line| line.ok()).unwrap_or_default();
        Ok(!first.trim().is_empty()
            && first.trim().chars().all(|it| it.is_alphanumeric() || "_-\"".contains(it)))
    }

    /// Whether what was taken for the header is a remark, or stands apart from rows that stand together.
    fn may_have_title(&self) -> Result<bool> {
        let lines = self.rows()?.take(2).map(|row| Ok(row?.0)).collect::<Result<Vec<u64>>>()?;
        let stands_apart = matches!(lines[..], [first, second] if first > self.dialect.header_line + 1 && second == first + 1);
        Ok(stands_apart || ["#", "```", "sep="].iter().any(|start| self.header[0].starts_with(start)))
    }
}
