//! Lines of standard input, for which a wait can be given up.

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

/// A read cannot be called off, so the next wait takes over the one that was given up.
static ABANDONED: Mutex<Option<Receiver<Line>>> = Mutex::new(None);

pub(crate) enum Line {
    /// Without its line break.
    Read(Vec<u8>),
    End,
    TooLate,
}

/// The next line. One that came for a question that had expired answers no other.
pub(crate) fn line(deadline: Option<Instant>) -> Line {
    let waiting = abandoned().take().filter(|it| matches!(it.try_recv(), Err(TryRecvError::Empty)));
    if waiting.is_none() && deadline.is_none() {
        return read();
    }
    let coming = waiting.unwrap_or_else(|| {
        let (sender, coming) = mpsc::channel();
        thread::spawn(move || sender.send(read()));
        coming
    });
    let Some(deadline) = deadline else { return coming.recv().unwrap_or(Line::End) };
    match coming.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(line) => line,
        Err(RecvTimeoutError::Disconnected) => Line::End,
        Err(RecvTimeoutError::Timeout) => {
            *abandoned() = Some(coming);
            Line::TooLate
        }
    }
}

fn abandoned() -> MutexGuard<'static, Option<Receiver<Line>>> {
    ABANDONED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// No line is kept past a length that nothing would take.
fn read() -> Line {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let Ok(1..) = io::Read::take(&mut input, algal::files::SMALL).read_until(b'\n', &mut line) else {
        return Line::End;
    };
    if line.pop_if(|last| *last == b'\n').is_none() && line.len() as u64 == algal::files::SMALL {
        _ = input.skip_until(b'\n');
    }
    line.pop_if(|last| *last == b'\r');
    Line::Read(line)
}
