//! One run of a command: bytes in, bytes out, within limits.

use std::io::{self, PipeReader, Write};
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use algal_runtime::Cancel;

use super::outlet::Outlet;
use crate::children::{Diagnostics, Family};

/// What any empty pipe holds without a reader.
const PIPE_BYTES: usize = 4096;
/// How long after a command has exited its background jobs may keep its pipes open.
const LINGER: Duration = Duration::from_secs(1);
/// More than its pipes can hold when it exits. What comes after that is from those jobs.
const LEFT_BYTES: usize = 2 << 20;
/// How many events may wait for the watcher.
const QUEUE: usize = 16;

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
    let (sender, events) = mpsc::sync_channel(QUEUE);
    let complaint = if is_job { Event::Stdout } else { Event::Stderr };
    let outlets = [
        Outlet::read(child.stdout.take().expect("it is piped"), forward(Event::Stdout, sender.clone())),
        Outlet::read(child.stderr.take().expect("it is piped"), forward(complaint, sender.clone())),
    ];
    let mut transcript = Transcript { delivered: rest.is_empty(), ..Transcript::default() };
    if rest.is_empty() {
        drop(writer);
    } else {
        let delivery = sender.clone();
        thread::spawn(move || writer.write_all(&rest).map(|()| _ = delivery.send(Event::Delivered)));
    }
    // The waker must not keep the channel open. If the channel is full, the watcher is awake already.
    let exit = Arc::new(sender);
    let waker = Arc::downgrade(&exit);
    let _waiting = cancel.on_cancel(move || _ = waker.upgrade().map(|it| it.try_send(Event::Cancelled)));
    thread::spawn(move || _ = exit.send(Event::Exited(child.wait())));

    let end = watch(&events, &outlets, &mut transcript, max_stdout, deadline, cancel);
    if is_job || !transcript.is_whole || !matches!(end, Ok(End::Exited(status)) if !was_killed(status)) {
        family.kill();
    }
    Ok((end?, transcript))
}

/// A shell reports the signal that killed its command as 128 and the signal's number.
pub(super) fn was_killed(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| (129..=159).contains(&code))
}

fn forward(event: fn(Vec<u8>) -> Event, sender: SyncSender<Event>) -> impl Fn(&[u8]) -> bool {
    move |piece| sender.send(event(piece.to_vec())).is_ok()
}

fn watch(
    events: &Receiver<Event>,
    outlets: &[Outlet],
    transcript: &mut Transcript,
    max_stdout: usize,
    deadline: Instant,
    cancel: &Cancel,
) -> io::Result<End> {
    let (mut end, mut until, mut late_bytes) = (End::TimedOut, deadline, 0);
    // A command that never stops writing would always have another event ready, so only so many are taken overtime.
    let mut overtime = 0..=QUEUE;
    loop {
        let has_exited = matches!(end, End::Exited(_));
        if cancel.is_cancelled() && !has_exited {
            return Ok(End::Cancelled);
        }
        let event = match until.checked_duration_since(Instant::now()) {
            Some(left) => events.recv_timeout(left),
            None if !has_exited => return Ok(end),
            None if until < deadline && late_bytes < LEFT_BYTES && outlets.iter().any(Outlet::is_behind) => {
                until = deadline.min(Instant::now() + LINGER);
                continue;
            }
            None if overtime.next().is_none() => return Ok(end),
            None => events.recv_timeout(Duration::ZERO),
        };
        if let (true, Ok(Event::Stdout(piece) | Event::Stderr(piece))) = (has_exited, &event) {
            late_bytes += piece.len();
        }
        match event {
            Ok(Event::Cancelled) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Event::Stdout(piece)) => transcript.stdout.extend(piece),
            Ok(Event::Stderr(piece)) => transcript.stderr.add(&piece),
            Ok(Event::Delivered) => transcript.delivered = true,
            Ok(Event::Exited(status)) => {
                end = End::Exited(status?);
                until = deadline.min(Instant::now() + LINGER);
            }
            Err(RecvTimeoutError::Disconnected) => {
                transcript.is_whole = true;
                return Ok(end);
            }
        }
        if transcript.stdout.len() > max_stdout {
            return Ok(End::Overran { limit: max_stdout });
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn what_a_command_printed_is_kept_however_late_its_reader_runs() {
        let (pipe, mut output) = io::pipe().unwrap();
        output.write_all(b"answer").unwrap();
        drop(output);
        let (sender, events) = mpsc::sync_channel(QUEUE);
        sender.send(Event::Exited(Ok(ExitStatus::default()))).unwrap();
        let send = forward(Event::Stdout, sender);
        let outlet = Outlet::read(pipe, move |piece| {
            thread::sleep(LINGER * 3 / 2);
            send(piece)
        });
        let (mut transcript, deadline) = (Transcript::default(), Instant::now() + LINGER * 600);
        let end = watch(&events, &[outlet], &mut transcript, 100, deadline, &Cancel::new());
        assert!(matches!(end, Ok(End::Exited(_))));
        assert_eq!(transcript.stdout, b"answer");
    }
}
