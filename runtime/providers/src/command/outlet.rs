//! A command's output or diagnostics, and the thread that reads it.

use std::io::Read;
#[cfg(unix)]
use std::os::fd::{AsFd as AsPipe, OwnedFd};
#[cfg(windows)]
use std::os::windows::io::AsHandle as AsPipe;
use std::thread::{self, JoinHandle};

use crate::children::drain;

pub(super) struct Outlet {
    reader: JoinHandle<()>,
    #[cfg(unix)]
    pipe: Option<OwnedFd>,
}

impl Outlet {
    /// Hands over each piece, until the pipe closes or `take` returns false.
    pub(super) fn read(
        pipe: impl Read + AsPipe + Send + 'static,
        take: impl FnMut(&[u8]) -> bool + Send + 'static,
    ) -> Outlet {
        Outlet {
            #[cfg(unix)]
            pipe: pipe.as_fd().try_clone_to_owned().ok(),
            reader: thread::spawn(move || drain(pipe, take)),
        }
    }

    /// Whether the pipe has bytes or an end that its thread has yet to meet, as on a machine that is overloaded.
    pub(super) fn is_behind(&self) -> bool {
        !self.reader.is_finished() && self.is_ready()
    }

    #[cfg(unix)]
    fn is_ready(&self) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let at_once = Timespec { tv_sec: 0, tv_nsec: 0 };
        self.pipe.iter().any(|pipe| poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&at_once)) != Ok(0))
    }

    #[cfg(windows)]
    fn is_ready(&self) -> bool {
        false
    }
}
