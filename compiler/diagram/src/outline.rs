//! A tree of statements, such as a proof, in the order in which it is read.

/// A tree, as its entries from the top down.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// What it shows.
    pub title: String,
    /// Each follows its parent, or the last descendant of its elder sibling.
    pub entries: Vec<Entry>,
}

/// One statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// How many ancestors it has.
    pub depth: usize,
    /// How it stands.
    pub standing: Standing,
    /// The statement.
    pub text: String,
    /// Lines about it.
    pub details: Vec<String>,
}

/// How a statement stands. Its words must say so too, since this only chooses its look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is given.
    Given,
    /// It follows from others.
    Derived,
    /// It does not hold.
    Missing,
    /// It is a remark.
    Aside,
}
