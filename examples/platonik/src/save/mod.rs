//! The save: immutable objects in ALGAL's store, and a journal whose head moves once for each request.

mod change;
mod journal;
mod soundness;
mod state;

pub use change::{Change, Changed, Request, change};
pub use journal::{Entry, Event, FORMAT, Happening, Named};
pub use state::{FOLDER, Save, World};
