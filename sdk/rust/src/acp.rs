//! One turn with a coding agent that speaks the Agent Client Protocol.
//!
//! ```no_run
//! use std::path::Path;
//! use std::time::Duration;
//!
//! let turn = algal::acp::Turn {
//!     command: "my-agent --acp",
//!     folder: Path::new("checkout"),
//!     withheld: &[],
//!     prompt: "Make the tests pass.",
//!     timeout: Duration::from_secs(600),
//!     most_bytes: 1 << 20,
//!     cancel: None,
//! };
//! let said = turn.take(&|wish| wish.kind == "edit")?;
//! println!("{}", said.text);
//! # Ok::<(), algal::acp::Trouble>(())
//! ```

use std::path::Path;
use std::time::Duration;

use algal_providers::acp::AcpTurn;
#[doc(hidden)]
pub use algal_providers::acp::{MAX_LINE_BYTES, Overlong, wire};
pub use algal_providers::acp::{Permission, Said, Stop, Trouble};
use algal_providers::{Launch, Secrets};
use algal_runtime::Cancel;

/// One prompt, for an agent that is started for it. It has no `Debug`, since a command may spell out a secret.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    /// The shell command that starts the agent.
    pub command: &'a str,
    /// Where the command runs, and the session's `cwd`.
    pub folder: &'a Path,
    /// The environment variables that it does not inherit.
    pub withheld: &'a [&'a str],
    /// What the agent is asked.
    pub prompt: &'a str,
    /// How long it may take from its start, apart from the time that it waits for permissions.
    pub timeout: Duration,
    /// The most that it may say. Past that the turn is broken off.
    pub most_bytes: usize,
    /// Ends the turn from another thread.
    pub cancel: Option<&'a Cancel>,
}

impl Turn<'_> {
    /// Blocks until the turn is over, and the agent has been killed with all that it started. They also die if this
    /// process does.
    ///
    /// `permit` answers each request for permission, on this thread, and for that once. This is no sandbox: the agent
    /// chooses what to ask about.
    pub fn take(&self, permit: &dyn Fn(&Permission) -> bool) -> Result<Said, Trouble> {
        let Turn { command, folder, withheld, prompt, timeout, most_bytes, cancel } = *self;
        let launch = &Launch {
            script: command.into(),
            folder: Some(folder.into()),
            required: Vec::new(),
            withheld: withheld.iter().map(|variable| variable.to_string()).collect(),
            secrets: Secrets::in_environment(),
        };
        let cancel = &cancel.cloned().unwrap_or_default();
        AcpTurn { launch, prompt, timeout, most_bytes, cancel, permit, hear: &|_| {} }.take()
    }
}
