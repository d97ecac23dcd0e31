//! The limits that parsing enforces.

/// Bytes in a file.
pub const MAX_BYTES: usize = 65_536;
/// Tokens in a file, not counting whitespace and comments.
pub const MAX_TOKENS: usize = 8_192;
/// Characters in a name.
pub const MAX_NAME_LENGTH: usize = 40;
/// The deepest level of an expression, where a statement's value is at 0; also `[` nested in a type.
pub(crate) const MAX_NESTING: usize = 16;
/// Expressions in a program, or in one test. Parentheses do not count.
pub const MAX_NODES: usize = 1_024;
/// Operators, fields and indexes applied one on top of another. Such chains do not count as nesting,
/// so this is what bounds the depth of a tree. No longer chain fits in a cell.
pub const MAX_CHAIN: usize = 512;
/// Errors kept for one file.
pub const MAX_ERRORS: usize = 100;
