//! Places without byte offsets. Each is a number in the side table of its file.

use crate::db::File;

/// A place in the file that is being analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(pub(crate) u32);

/// A place in any file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub file: File,
    pub loc: Loc,
}
