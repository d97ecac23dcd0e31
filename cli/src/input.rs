//! Lines of standard input, for which a wait can be given up.

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use algal::Cancel;

const GLANCE: Duration = Duration::from_millis(50);

/// A read cannot be called off, so the next wait takes over the one that was given up.
static ABANDONED: Mutex<Option<Receiver<Line>>> = Mutex::new(None);

pub(crate) enum Line {
    /// Without its line break.
    Read(Vec<u8>),
    End,
    TooLate,
}

/// The next line. One that came for a question that had expired answers no other. Cancelling ends the input.
pub(crate) fn line(deadline: Option<Instant>, cancel: Option<&Cancel>) -> Line {
    let waiting = abandoned().take().filter(|it| matches!(it.try_recv(), Err(TryRecvError::Empty)));
    if waiting.is_none() && deadline.is_none() && cancel.is_none() {
        return read();
    }
    let coming = waiting.unwrap_or_else(|| {
        let (sender, coming) = mpsc::channel();
        thread::spawn(move || sender.send(read()));
        coming
    });
    let ending = loop {
        let left = deadline.map_or(GLANCE, |it| it.saturating_duration_since(Instant::now()));
        match coming.recv_timeout(left.min(GLANCE)) {
            Ok(line) => return line,
            Err(RecvTimeoutError::Disconnected) => return Line::End,
            Err(RecvTimeoutError::Timeout) if left < GLANCE => break Line::TooLate,
            Err(RecvTimeoutError::Timeout) if cancel.is_some_and(Cancel::is_cancelled) => break Line::End,
            Err(RecvTimeoutError::Timeout) => {}
        }
    };
    *abandoned() = Some(coming);
    ending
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
