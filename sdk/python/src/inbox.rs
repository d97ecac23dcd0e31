//! Where jobs leave their messages, for a thread that waits or for an event loop.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use algal_bridge::{Answer, Message, Output};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::job::{Call, Finished};
use crate::values::{exception, object};

/// Python runs a signal's handler only when it is asked to.
pub(crate) const LOOK_FOR_SIGNALS: Duration = Duration::from_millis(50);

/// The job's tag, the kind of message, and its content.
type Letter<'py> = (u64, &'static str, Bound<'py, PyAny>);

#[pyclass(frozen, module = "algal._native")]
pub(crate) struct Inbox(Arc<Shared>);

struct Shared {
    /// `None` once Python has let go of it.
    letters: Mutex<Option<VecDeque<(u64, Message)>>>,
    arrived: Condvar,
    has_ended: AtomicBool,
    /// For an event loop. It holds one byte whenever there is a letter, so neither end ever blocks.
    bell: Option<(PipeReader, PipeWriter)>,
}

#[pymethods]
impl Inbox {
    #[new]
    fn new(has_bell: bool) -> io::Result<Inbox> {
        let (letters, bell) = (Mutex::new(Some(VecDeque::new())), has_bell.then(io::pipe).transpose()?);
        Ok(Inbox(Arc::new(Shared {
            letters,
            arrived: Condvar::new(),
            has_ended: AtomicBool::new(false),
            bell,
        })))
    }

    #[cfg(unix)]
    fn fileno(&self) -> Option<i32> {
        self.0.bell.as_ref().map(|(reader, _)| std::os::fd::AsRawFd::as_raw_fd(reader))
    }

    /// The next letter, once there is one. Only for an inbox with one job and no bell.
    fn wait<'py>(&self, py: Python<'py>) -> PyResult<Letter<'py>> {
        // Ctrl-C can make Python drop the last letter before it has looked at it.
        if self.0.has_ended.load(Ordering::Relaxed) {
            return Ok((0, "lost", py.None().into_bound(py)));
        }
        loop {
            let next = py.detach(|| {
                let is_empty =
                    |letters: &mut Option<VecDeque<_>>| letters.as_ref().is_none_or(VecDeque::is_empty);
                let waited = self.0.arrived.wait_timeout_while(self.0.letters(), LOOK_FOR_SIGNALS, is_empty);
                waited.unwrap_or_else(PoisonError::into_inner).0.as_ref().is_some_and(|it| !it.is_empty())
            });
            // Before the letter is taken, since a handler's exception would lose it.
            py.check_signals()?;
            let taken = next.then(|| self.0.letters().as_mut()?.pop_front()).flatten();
            if let Some(taken) = taken {
                self.0.has_ended.store(matches!(taken.1, Message::Done(_)), Ordering::Relaxed);
                return letter(py, taken);
            }
        }
    }

    /// All the letters that there are.
    fn take<'py>(&self, py: Python<'py>) -> PyResult<Vec<Letter<'py>>> {
        let mut letters = self.0.letters();
        let taken = Vec::from_iter(letters.iter_mut().flat_map(|letters| letters.drain(..)));
        if let Some(mut reader) = self.0.bell.as_ref().map(|(reader, _)| reader).filter(|_| !taken.is_empty())
        {
            reader.read_exact(&mut [0])?;
        }
        drop(letters);
        taken.into_iter().map(|taken| letter(py, taken)).collect()
    }
}

impl Inbox {
    pub(crate) fn slot(&self, tag: u64) -> impl Fn(Message) + Send + use<> {
        let shared = self.0.clone();
        move |message| {
            let mut letters = shared.letters();
            let Some(queue) = letters.as_mut() else { return turn_away(message) };
            queue.push_back((tag, message));
            match shared.bell.as_ref().map(|(_, writer)| writer) {
                Some(mut writer) if queue.len() == 1 => _ = writer.write_all(&[0]),
                Some(_) => {}
                None => {
                    drop(letters);
                    shared.arrived.notify_one();
                }
            }
        }
    }
}

impl Shared {
    fn letters(&self) -> MutexGuard<'_, Option<VecDeque<(u64, Message)>>> {
        self.letters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let unread = self.0.letters().take();
        unread.into_iter().flatten().for_each(|(_, message)| turn_away(message));
    }
}

fn turn_away(message: Message) {
    if let Message::Call(call) = message {
        call.answer(Answer::NotBegun);
    }
}

fn letter(py: Python<'_>, (tag, message): (u64, Message)) -> PyResult<Letter<'_>> {
    let (kind, content) = match message {
        Message::Event(event) => ("event", object(py, &event)),
        Message::Notice(text) => ("notice", text.into_bound_py_any(py)),
        Message::Call(call) => ("call", Call::from(call).into_bound_py_any(py)),
        Message::Withdrawn(id) => ("withdrawn", id.into_bound_py_any(py)),
        Message::Done(Ok(Output::Run(run))) => ("done", Finished(run).into_bound_py_any(py)),
        Message::Done(Ok(Output::Value(value))) => ("done", object(py, &value)),
        Message::Done(Err(failure)) => ("failed", exception(py, &failure).into_bound_py_any(py)),
    };
    Ok((tag, kind, content?))
}
