//! One run of a command: bytes in, bytes out, within limits.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use algal_runtime::Cancel;

use crate::children::{Diagnostics, Family, drain};

/// What any empty pipe holds without a reader.
const PIPE_BYTES: usize = 4096;
/// How long after a command has exited its background jobs may keep its pipes open.
const LINGER: Duration = Duration::from_secs(1);

/// What a command is allowed.
pub(super) struct Terms {
    pub(super) max_stdout: usize,
    pub(super) timeout: Duration,
    /// Whether its standard error is taken with its output, and nothing that it started may outlive it.
    pub(super) is_job: bool,
}

/// How a command ended.
pub(super) enum End {
    Exited(ExitStatus),
    TimedOut,
    Cancelled,
    Overran { limit: usize },
}

/// What a command was given and what it printed.
#[derive(Default)]
pub(super) struct Transcript {
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: Diagnostics,
    pub(super) delivered: bool,
    /// Whether it closed its pipes, and so left no job behind that holds them.
    is_whole: bool,
}

enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Delivered,
    Exited(io::Result<ExitStatus>),
    /// Only wakes the watcher, which looks at the token itself.
    Cancelled,
}

pub(super) fn exchange(
    start: impl FnOnce(PipeReader) -> io::Result<(Family, Child)>,
    mut input: Vec<u8>,
    Terms { max_stdout, timeout, is_job }: Terms,
    cancel: &Cancel,
) -> io::Result<(End, Transcript)> {
    let deadline = Instant::now() + timeout;
    let (reader, mut writer) = io::pipe()?;
    let (family, mut child) = start(reader.try_clone()?)?;
    // The pipe is held open for this, so that a quick command that ignores a short request never loses a race.
    let rest = input.split_off(input.len().min(PIPE_BYTES));
    writer.write_all(&input)?;
    drop(reader);

    // Each pipe has a thread, so that none can fill while another is waited on. The channel closes with the last.
    let (sender, events) = mpsc::sync_channel(16);
    forward(child.stdout.take().expect("it is piped"), Event::Stdout, sender.clone());
    let complaint = if is_job { Event::Stdout } else { Event::Stderr };
    forward(child.stderr.take().expect("it is piped"), complaint, sender.clone());
    let delivery = sender.clone();
    thread::spawn(move || writer.write_all(&rest).map(|()| _ = delivery.send(Event::Delivered)));
    // The waker must not keep the channel open. If the channel is full, the watcher is awake already.
    let exit = Arc::new(sender);
    let waker = Arc::downgrade(&exit);
    let _waiting = cancel.on_cancel(move || _ = waker.upgrade().map(|it| it.try_send(Event::Cancelled)));
    thread::spawn(move || _ = exit.send(Event::Exited(child.wait())));

    let mut transcript = Transcript::default();
    let end = watch(&events, &mut transcript, max_stdout, deadline, cancel);
    if is_job || !transcript.is_whole || !matches!(end, Ok(End::Exited(status)) if !was_killed(status)) {
        family.kill();
    }
    Ok((end?, transcript))
}

/// A shell reports the signal that killed its command as 128 and the signal's number.
pub(super) fn was_killed(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| (129..=159).contains(&code))
}

fn forward(pipe: impl Read + Send + 'static, event: fn(Vec<u8>) -> Event, sender: SyncSender<Event>) {
    thread::spawn(move || drain(pipe, |piece| sender.send(event(piece.to_vec())).is_ok()));
}

fn watch(
    events: &Receiver<Event>,
    transcript: &mut Transcript,
    max_stdout: usize,
    mut deadline: Instant,
    cancel: &Cancel,
) -> io::Result<End> {
    let mut end = End::TimedOut;
    // A command that never stops writing would always have another event ready.
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        if cancel.is_cancelled() && !matches!(end, End::Exited(_)) {
            return Ok(End::Cancelled);
        }
        match events.recv_timeout(left) {
            Ok(Event::Cancelled) => {}
            Ok(Event::Stdout(piece)) => transcript.stdout.extend(piece),
            Ok(Event::Stderr(piece)) => transcript.stderr.add(&piece),
            Ok(Event::Delivered) => transcript.delivered = true,
            Ok(Event::Exited(status)) => {
                end = End::Exited(status?);
                deadline = deadline.min(Instant::now() + LINGER);
            }
            Err(cause) => {
                transcript.is_whole = cause == RecvTimeoutError::Disconnected;
                break;
            }
        }
        if transcript.stdout.len() > max_stdout {
            return Ok(End::Overran { limit: max_stdout });
        }
    }
    Ok(end)
}
