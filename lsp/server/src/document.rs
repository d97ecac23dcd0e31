//! A source file that the editor has open.

use std::rc::Rc;

use tower_lsp_server::ls_types::Uri;

use crate::lines::Lines;
use crate::place::{Name, Place};

pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) lines: Rc<Lines>,
    pub(crate) place: Place,
    /// See [`Home::real_name`](crate::place::Home::real_name).
    pub(crate) real: Option<Name>,
}
