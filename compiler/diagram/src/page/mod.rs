//! One HTML page that loads nothing: the source, the diagrams and, given a receipt, the run.

mod attempts;
mod data;
mod ports;
mod questions;
mod revealed;
mod run;
mod turns;

use algal_contract::Result;
use algal_contract::money::Money;

use crate::subject::Subject;
use crate::svg::{STYLE, escape};
use crate::view::View;

/// The page's colours, light and dark, as CSS variables. A page that frames this one can use them too.
pub const PALETTE: &str = include_str!("palette.css");

/// In the order in which they use one another.
const SCRIPT: &str = concat!(
    include_str!("run.js"),
    include_str!("place.js"),
    include_str!("words.js"),
    include_str!("dom.js"),
    include_str!("details.js"),
    include_str!("panels.js"),
    include_str!("address.js"),
    include_str!("main.js"),
);

/// What others have found out about the run.
#[derive(Default)]
pub struct Remarks {
    /// How a replay went, if there was one.
    pub replay: Option<Replay>,
    /// Why the run did not complete, or what it went on from, as plain text.
    pub explanation: Option<String>,
    /// What it spent, in a line.
    pub spent: Option<String>,
    /// What each of the receipt's effects cost, as far as that is known.
    pub costs: Vec<Option<Money>>,
}

/// The verdict of a replay.
#[derive(Clone)]
pub enum Replay {
    /// It gave the same receipt.
    Same,
    /// It gave another, which differs in these ways.
    Different(Vec<String>),
    /// It could not be made, for this reason.
    Impossible(String),
}

impl Subject<'_> {
    /// The page, opening on this view of the whole program or of the child run at `focus`.
    ///
    /// # Errors
    ///
    /// As for [`Subject::diagram`].
    pub fn page(&self, view: View, focus: Option<&str>, remarks: &Remarks) -> Result<String> {
        let title = escape(&self.diagram(view, focus)?.title());
        // Without a `<`, nothing in the data can end its element.
        let data = data::of(self, view, focus, remarks)?.canonical().replace('<', "\\u003c");
        Ok(format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title} · ALGAL</title>\n<style>\n{STYLE}{PALETTE}{}</style>\n</head>\n\
             <body>\n{}<script type=\"application/json\" id=\"data\">{data}</script>\n\
             <script type=\"module\">\n{SCRIPT}</script>\n</body>\n</html>\n",
            include_str!("page.css"),
            include_str!("body.html"),
        ))
    }
}
