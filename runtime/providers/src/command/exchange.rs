//! One run of a command: bytes in, bytes out, within limits.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use crate::children::{Group, drain, halt_if_ended};

const MAX_STDERR_BYTES: usize = 65_536;
/// What any empty pipe holds without a reader.
const PIPE_BYTES: usize = 4096;
/// How long after a command has exited its background jobs may keep its pipes open.
const LINGER: Duration = Duration::from_secs(1);

/// How a command ended.
pub(super) enum End {
    Exited(ExitStatus),
    TimedOut,
    Overran { stream: &'static str, limit: usize },
}

/// What a command was given and what it printed.
#[derive(Default)]
pub(super) struct Transcript {
    pub(super) stdout: Vec<u8>,
    pub(super) stderr: Vec<u8>,
    pub(super) delivered: bool,
}

enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Delivered,
    Exited(io::Result<ExitStatus>),
}

pub(super) fn exchange(
    script: &str,
    folder: Option<&Path>,
    mut input: Vec<u8>,
    max_stdout: usize,
    timeout: Duration,
) -> io::Result<(End, Transcript)> {
    let deadline = Instant::now() + timeout;
    // Written before the start, so that a quick command that ignores a short request never loses a race.
    let (reader, mut writer) = io::pipe()?;
    let rest = input.split_off(input.len().min(PIPE_BYTES));
    writer.write_all(&input)?;
    let (group, mut child) = Group::start(script, folder, Some(reader))?;

    // Each pipe has a thread, so that none can fill while another is waited on. The channel closes with the last.
    let (sender, events) = mpsc::sync_channel(16);
    forward(child.stdout.take().expect("it is piped"), Event::Stdout, sender.clone());
    forward(child.stderr.take().expect("it is piped"), Event::Stderr, sender.clone());
    let delivery = sender.clone();
    thread::spawn(move || writer.write_all(&rest).map(|()| _ = delivery.send(Event::Delivered)));
    thread::spawn(move || _ = sender.send(Event::Exited(child.wait())));

    let mut transcript = Transcript::default();
    let end = watch(&events, &group, &mut transcript, max_stdout, deadline);
    if !matches!(end, Ok(End::Exited(status)) if status.code().is_some()) {
        group.kill();
    }
    halt_if_ended();
    Ok((end?, transcript))
}

fn forward(pipe: impl Read + Send + 'static, event: fn(Vec<u8>) -> Event, sender: SyncSender<Event>) {
    thread::spawn(move || drain(pipe, |piece| sender.send(event(piece.to_vec())).is_ok()));
}

fn watch(
    events: &Receiver<Event>,
    group: &Group,
    transcript: &mut Transcript,
    max_stdout: usize,
    mut deadline: Instant,
) -> io::Result<End> {
    let mut end = End::TimedOut;
    loop {
        match events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Event::Stdout(piece)) => transcript.stdout.extend(piece),
            Ok(Event::Stderr(piece)) => transcript.stderr.extend(piece),
            Ok(Event::Delivered) => transcript.delivered = true,
            Ok(Event::Exited(status)) => {
                end = End::Exited(status?);
                deadline = deadline.min(Instant::now() + LINGER);
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(end),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                group.kill();
                return Ok(end);
            }
        }
        if transcript.stdout.len() > max_stdout {
            return Ok(End::Overran { stream: "stdout", limit: max_stdout });
        }
        if transcript.stderr.len() > MAX_STDERR_BYTES {
            return Ok(End::Overran { stream: "stderr", limit: MAX_STDERR_BYTES });
        }
    }
}
