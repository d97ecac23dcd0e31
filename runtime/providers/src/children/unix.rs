//! Children on Unix. Each leads a process group, in which a keeper waits for this process to go.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// A handler of ours could not run after `SIGKILL`, but the system then closes the keeper's input. Where there is a
/// `/proc`, the keeper finds the descendants that have left the group, as `timeout` does, by the variable that they
/// inherited. If they are owed a grace period, and no line says that they have had it, it gives them that. Last it
/// ends the group, itself included.
const KEEPER: &str = r#"
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
mark=$1 grace=$2
signal() {
  for file in $(grep -lsF "$mark=" /proc/[0-9]*/environ); do
    file=${file%/*}
    kill -"$1" "${file##*/}"
  done
}
if ! read -r _ && [ "$grace" != 0 ]; then
  kill -TERM 0
  sleep "$grace"
fi
signal STOP
signal KILL
kill -KILL 0
"#;

pub(crate) fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(script);
    command
}

/// A child and all that it starts. Dropping this lets go of whatever still runs.
pub(crate) struct Family {
    leader: Pid,
    /// As a member of the group, it also keeps the leader's id from being given to a stranger.
    keeper: Option<Child>,
}

impl Family {
    pub(super) fn start(mut command: Command, grace: Duration) -> io::Result<(Family, Child)> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        // A job that an earlier process of the same id left running must not be taken for ours.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let mark = format!("ALGAL_CHILD_{}_{now}_{}", process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
        let mut child = command.env(&mark, "1").process_group(0).spawn()?;
        let leader = Pid::from_child(&child);
        let keeper = shell(KEEPER)
            .args(["algal-keeper", &mark, &grace.as_secs().to_string()])
            .process_group(leader.as_raw_pid())
            .env_clear()
            .envs(env::var_os("PATH").map(|path| ("PATH", path)))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .inspect_err(|_| _ = kill_process_group(leader, Signal::KILL).map(|()| child.wait()))?;
        Ok((Family { leader, keeper: Some(keeper) }, child))
    }

    /// Asks the group to leave.
    #[cfg(feature = "mcp")]
    pub(crate) fn terminate(&self) {
        _ = kill_process_group(self.leader, Signal::TERM);
    }

    /// Returns once all have been killed. A signal fails only if its target has already gone.
    pub(crate) fn kill(mut self) {
        if let Some(mut keeper) = self.keeper.take() {
            _ = keeper.stdin.take().map(|mut input| input.write_all(b"\n"));
            // The child may have stopped or killed its whole group.
            _ = kill_process(Pid::from_child(&keeper), Signal::CONT);
            _ = keeper.wait();
            _ = kill_process_group(self.leader, Signal::KILL);
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if let Some(mut keeper) = self.keeper.take() {
            _ = keeper.kill().and_then(|()| keeper.wait());
        }
    }
}
