//! What Ctrl-C does.

use std::process;
use std::sync::{Once, OnceLock};

use algal::Cancel;

use crate::exit::Exit;
use crate::terminal;

static RUN: OnceLock<Cancel> = OnceLock::new();

/// For a command that makes one run: the first Ctrl-C cancels this, and only the second ends the command.
pub(super) fn suspend_first() -> Cancel {
    RUN.get_or_init(Cancel::new).clone()
}

/// Children end with this process, and every write to the store is atomic, so it can end at any moment.
pub(super) fn listen() {
    static INSTALLED: Once = Once::new();
    // This leaves alone a signal that the caller has chosen to ignore.
    INSTALLED.call_once(|| _ = ctrlc::try_set_handler(hear));
}

fn hear() {
    if let Some(run) = RUN.get().filter(|run| !run.is_cancelled()) {
        run.cancel();
        return terminal::note(
            "\nsuspending the run, once any write has finished; a second Ctrl-C stops at once",
        );
    }
    terminal::note("\ninterrupted; a call that was under way may have taken effect");
    super::traces::finish();
    process::exit(Exit::Interrupted as i32);
}
