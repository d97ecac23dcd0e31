//! `algalc fmt`, which formats every file that it can, and `algal fmt`, which formats all or none.

mod author;
mod reference;
mod rewrite;

pub(crate) use self::author::AuthorArgs;
pub(crate) use self::reference::Args;
