//! Children on Windows. Each is put in a job, which the system ends when its last handle closes.

use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, io};

use win32job::{ExtendedLimitInfo, Job};

/// `cmd` does not undo the usual quoting of arguments. With `/S` it drops the outer quotes and takes the rest as it is.
pub(crate) fn shell(script: &str) -> Command {
    let mut command = Command::new(env::var_os("ComSpec").unwrap_or("cmd.exe".into()));
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    command
}

/// A child and all that it starts. Dropping this lets go of whatever still runs.
pub(crate) struct Family(Option<Job>);

impl Family {
    pub(super) fn start(mut command: Command, _grace: Duration) -> io::Result<(Family, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut child = command.spawn()?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| _ = child.kill())?;
        Ok((Family(Some(job)), child))
    }

    /// Windows has no way to ask.
    #[cfg(feature = "mcp")]
    pub(crate) fn terminate(&self) {}

    pub(crate) fn kill(mut self) {
        self.0 = None;
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            _ = job.set_extended_limit_info(&ExtendedLimitInfo::new());
        }
    }
}
