//! Days as spreadsheets write them.

use algal::Value;
use jiff::civil::Date;

const PLAIN: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%B-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
];
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
/// A spreadsheet may add a time that says nothing.
const MIDNIGHTS: [&str; 8] =
    ["T00:00:00", "T00:00:00Z", "T00:00:00.000Z", " 00:00:00", " 0:00:00", " 00:00", " 0:00", " 12:00:00 AM"];

/// What it is with the day before the month, and after it.
pub(super) fn readings(word: &str) -> [Option<Value>; 2] {
    let word = MIDNIGHTS.iter().find_map(|time| word.strip_suffix(time)).unwrap_or(word);
    // A year of two digits could be of any century.
    let read =
        |format: &&str| Date::strptime(format, word).ok().filter(|day| day.year() >= 1000 && word.len() >= 8);
    [DAY_FIRST, MONTH_FIRST]
        .map(|own| PLAIN.iter().chain(&own).find_map(read).map(|day| day.to_string().into()))
}
