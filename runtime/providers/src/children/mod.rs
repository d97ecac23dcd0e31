//! Child processes: how one is started, what it inherits, and how it is ended with all that it started.

mod diagnostics;
mod needs;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::env;
use std::io::{self, PipeReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use algal_contract::{Error, ErrorCode};
pub(crate) use diagnostics::Diagnostics;
#[cfg(any(feature = "command", feature = "mcp"))]
pub(crate) use diagnostics::SHOWN_BYTES;
pub(crate) use platform::{Family, shell};

use crate::Launch;

/// How long a tool may take, unless its settings say otherwise.
pub(crate) const TOOL_TIMEOUT_MS: u64 = 30_000;

impl Launch {
    /// Starts it, with its output and diagnostics piped. It ends when this process does, however that happens:
    /// at once, or `grace` after it was asked to.
    pub(crate) fn start(&self, stdin: Option<PipeReader>, grace: Duration) -> io::Result<(Family, Child)> {
        start(self.command(&self.script), stdin, grace)
    }

    /// Fails with `EFFECT_UNBOUND` if a credential is not set, or a file that it plainly starts is not there.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let lacks = |what: String| Err(Error::new(ErrorCode::EffectUnbound, self.secrets.redact(&what)));
        if let Some(name) =
            self.required.iter().find(|name| env::var_os(name).is_none_or(|key| key.is_empty()))
        {
            return lacks(format!("the environment variable {name} is not set"));
        }
        for needed in if cfg!(unix) { needs::of(&self.script) } else { Vec::new() } {
            let mut search = self.command(&needed.search);
            let found = search.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
            if found.is_ok_and(|status| !status.success()) {
                return lacks(needed.complaint);
            }
        }
        Ok(())
    }

    fn command(&self, script: &str) -> Command {
        let mut command = shell(script);
        // The parent of a bare file name is the empty path.
        if let Some(folder) = self.folder.as_ref().filter(|folder| !folder.as_os_str().is_empty()) {
            command.current_dir(folder);
        }
        for variable in &self.withheld {
            command.env_remove(variable);
        }
        command.envs(self.required.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command
    }
}

/// As [`Launch::start`], for any command.
pub(crate) fn start(
    mut command: Command,
    stdin: Option<PipeReader>,
    grace: Duration,
) -> io::Result<(Family, Child)> {
    withhold_tokens(&mut command);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command.stdin(stdin.map_or_else(Stdio::piped, Stdio::from));
    Family::start(command, grace)
}

/// With one of a server's tokens, an agent could approve its own work. A child gets only one that it is set outright.
fn withhold_tokens(command: &mut Command) {
    for (name, _) in env::vars_os() {
        let is_token = name.to_str().is_some_and(|name| name.starts_with("ALGAL_TOKEN"));
        if is_token && !command.get_envs().any(|(set, _)| set == name) {
            command.env_remove(name);
        }
    }
}

/// Hands over each piece that comes from a pipe, until it closes or `take` returns false.
pub(crate) fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = [0; 16_384];
    loop {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if take(&buffer[..length]) => {}
            _ => return,
        }
    }
}

/// A child's own time limit or the cell's, whichever is less.
pub(crate) fn time_limit(own: Duration, cells: Option<Duration>) -> Duration {
    cells.map_or(own, |cells| cells.min(own))
}
