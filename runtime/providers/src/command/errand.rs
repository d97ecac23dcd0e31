//! Running any program for a tool in Rust, within limits.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use algal_runtime::Cancel;

use super::exchange::{End, Terms, exchange, was_killed};
use crate::children::{SHOWN_BYTES, shell, start};
use crate::{Launch, Secrets};

/// One run of a program. It and all that it starts end when this process does, however that happens.
#[derive(Debug)]
pub struct Errand {
    /// The program, with its arguments, folder and environment.
    pub command: Command,
    /// Its standard input.
    pub input: Vec<u8>,
    /// It is ended after this long.
    pub timeout: Duration,
    /// It is ended once it has printed more than this.
    pub most_bytes: usize,
}

/// What came of an [`Errand`].
#[derive(Debug)]
pub struct Ran {
    /// How it ended.
    pub ending: Ending,
    /// What it printed, exactly.
    pub output: Vec<u8>,
    /// The last lines of its standard error, with [the environment's secrets](Secrets::in_environment) masked.
    pub complaint: String,
}

/// How an [`Errand`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this status.
    Exited(i32),
    /// By someone else's signal.
    Killed,
    /// At its limit on time.
    TimedOut,
    /// At its limit on output.
    Overran,
}

impl Errand {
    /// The command that has the system's shell run `script`.
    pub fn shell(script: &str) -> Command {
        shell(script)
    }

    /// Fails with `EFFECT_UNBOUND` if a file that the script plainly starts is not there. It runs nothing.
    pub fn check(script: &str, folder: &Path) -> algal_contract::Result<()> {
        let (script, folder, secrets) = (script.into(), Some(folder.into()), Secrets::in_environment());
        Launch { script, folder, required: Vec::new(), withheld: Vec::new(), secrets }.check()
    }

    /// For a program whose output is an answer.
    pub fn ask(self) -> io::Result<Ran> {
        self.run(false)
    }

    /// For one that does a job: its standard error is part of its output, and whatever it leaves running is ended.
    pub fn perform(self) -> io::Result<Ran> {
        self.run(true)
    }

    fn run(self, is_job: bool) -> io::Result<Ran> {
        let terms = Terms { max_stdout: self.most_bytes, timeout: self.timeout, is_job };
        let begin = |stdin| start(self.command, Some(stdin), Duration::ZERO);
        let (end, transcript) = exchange(begin, self.input, terms, &Cancel::new())?;
        let ending = match end {
            End::Exited(status) => {
                status.code().filter(|_| !was_killed(status)).map_or(Ending::Killed, Ending::Exited)
            }
            End::Cancelled => Ending::Killed,
            End::TimedOut => Ending::TimedOut,
            End::Overran { .. } => Ending::Overran,
        };
        let complaint = transcript.stderr.last_lines(SHOWN_BYTES, &Secrets::in_environment()).join("\n");
        Ok(Ran { ending, output: transcript.stdout, complaint })
    }
}
