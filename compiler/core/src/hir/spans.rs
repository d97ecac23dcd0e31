//! The side table that leads from meaning back to text.

use std::ops::Index;

use text_size::TextRange;

use super::ExprId;
use crate::db::Db;
use crate::diagnostic::Location;
use crate::origin::{Loc, Origin};

#[derive(Debug, Default)]
pub struct Spans {
    ranges: Vec<TextRange>,
    /// For each expression, its range in a source map, which leaves out the parentheses at its edges.
    pub(super) mapped: Vec<TextRange>,
    /// The keys of entries such as `{ name }`, where one word is both key and value.
    pub shorthand_keys: Vec<Loc>,
}

impl Spans {
    pub(super) fn add(&mut self, range: TextRange) -> Loc {
        self.ranges.push(range);
        Loc(self.ranges.len() as u32 - 1)
    }

    pub fn mapped(&self, expr: ExprId) -> TextRange {
        self.mapped[expr.0]
    }
}

impl Index<Loc> for Spans {
    type Output = TextRange;

    fn index(&self, loc: Loc) -> &TextRange {
        &self.ranges[loc.0 as usize]
    }
}

impl Origin {
    pub fn location(self, db: &dyn Db) -> Location {
        Location { source: self.file.key(db).clone(), range: super::spans(db, self.file)[self.loc] }
    }
}
