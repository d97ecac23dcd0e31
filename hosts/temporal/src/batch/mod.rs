//! A batch: the command reads the rows and writes the results, and a workflow starts a child for each row.

pub mod parent;
pub mod sender;
