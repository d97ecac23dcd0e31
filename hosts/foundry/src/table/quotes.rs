//! Finding the double quotes that the CSV reader would pass over in silence, joining rows or dropping characters.

use std::collections::BTreeSet;
use std::io::Read;

use algal::Result;

use super::source::{Text, unreadable};

#[derive(Default)]
pub(super) struct Strays {
    /// The lines with a quoted cell that goes on after its closing quote.
    pub(super) lines: BTreeSet<u64>,
    /// The first line with a quote that is never closed, or not on that line and not at the end of a cell.
    pub(super) runaway: Option<u64>,
}

#[derive(Clone, Copy)]
enum Place {
    Start,
    Bare,
    /// With the line of its opening quote.
    Quoted(u64),
    Closed(u64),
}

pub(super) fn strays(text: Text, separator: u8) -> Result<Strays> {
    let (mut strays, mut place, mut line) = (Strays::default(), Place::Start, 1);
    for byte in text.bytes() {
        let byte = byte.map_err(unreadable)?;
        place = match (place, byte) {
            (Place::Quoted(since), b'"') | (Place::Closed(since), b' ') => Place::Closed(since),
            (Place::Quoted(since), _) | (Place::Closed(since), b'"') => Place::Quoted(since),
            _ if byte == separator || byte == b'\n' => Place::Start,
            (Place::Start, b'"') => Place::Quoted(line),
            (Place::Closed(since), _) if since < line => {
                return Ok(Strays { runaway: Some(since), ..strays });
            }
            (Place::Closed(_), _) => {
                strays.lines.insert(line);
                Place::Bare
            }
            (Place::Start | Place::Bare, _) => Place::Bare,
        };
        line += u64::from(byte == b'\n');
    }
    Ok(Strays { runaway: if let Place::Quoted(since) = place { Some(since) } else { None }, ..strays })
}
