//! Children on Unix. Each leads a process group, in which a keeper waits for this process to go.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// A handler of ours could not run after `SIGKILL`, but the system then closes the keeper's input. The keeper first
/// ends the descendants that have left the group, as `timeout` does, and last the group, itself included.
const KEEPER: &str = r#"
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
end() {
  kill -STOP "$1"
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end "$child"; done
  kill -KILL "$1" "-$1"
}
read -r _
end "$1"
"#;

pub(super) fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(script);
    command
}

/// A script that fails if the shell has no such program, built-in or keyword.
pub(super) fn search_for(program: &str) -> Option<String> {
    Some(if program.contains('/') {
        format!("test -x {program}")
    } else {
        format!("command -v -- {program}")
    })
}

/// A child and all that it starts. Dropping this lets go of whatever still runs.
pub(crate) struct Family {
    leader: Pid,
    /// As a member of the group, it also keeps the leader's id from being given to a stranger.
    keeper: Option<Child>,
}

impl Family {
    pub(super) fn start(mut command: Command) -> io::Result<(Family, Child)> {
        let mut child = command.process_group(0).spawn()?;
        let leader = Pid::from_child(&child);
        let keeper = shell(KEEPER)
            .args(["algal-keeper", &child.id().to_string()])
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

    /// Returns once all have been killed. A signal fails only if its target has already gone.
    pub(crate) fn kill(mut self) {
        if let Some(mut keeper) = self.keeper.take() {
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
