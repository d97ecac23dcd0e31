//! Text in aligned columns.

use algal_contract::Digest;

use crate::terminal::mask_line;

/// A heading and its column's cells.
pub(crate) struct Column {
    cells: Vec<String>,
    flush_right: bool,
}

impl Column {
    pub(crate) fn text(heading: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Column {
        let cells = cells.into_iter().map(|cell| mask_line(cell.as_ref()));
        Column { cells: [heading.to_owned()].into_iter().chain(cells).collect(), flush_right: false }
    }

    pub(crate) fn figures(heading: &str, cells: impl IntoIterator<Item = impl ToString>) -> Column {
        Column { flush_right: true, ..Column::text(heading, cells.into_iter().map(|cell| cell.to_string())) }
    }

    fn padded(&self) -> Vec<String> {
        let width = self.cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let pad = |cell| if self.flush_right { format!("{cell:>width$}") } else { format!("{cell:width$}") };
        self.cells.iter().map(pad).collect()
    }
}

/// The columns, which are of one length, side by side. Headings alone give no text at all.
pub(crate) fn table(columns: &[Column]) -> String {
    let columns: Vec<_> = columns.iter().map(Column::padded).collect();
    let rows = columns.first().map(Vec::len).filter(|&rows| rows > 1).unwrap_or(0);
    let line = |row: usize| columns.iter().map(|column| &*column[row]).collect::<Vec<_>>().join("  ");
    (0..rows).map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// The parts that are not empty, with a blank line between each two.
pub(crate) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The items with commas between them, or a dash for none.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "-".to_owned() } else { items.join(", ") }
}

/// Enough of a digest to tell it from its neighbours.
pub(crate) fn short(digest: Digest) -> String {
    digest.hex()[..12].to_owned()
}
