//! One turn of an agent: starting it, watching it within limits, and ending it.

use std::path::{self, Path};
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{ContentBlock, ContentChunk, MessageId, SessionUpdate};
use algal_runtime::Cancel;

use super::ending::{Said, Stop, Trouble};
use super::permission::{self, Calls, Permission};
use super::protocol::{self, Event, Failure, Session};
use super::wire::MAX_LINE_BYTES;
use crate::Launch;
use crate::children::{Diagnostics, Family, drain};

/// How long an agent has to stop once it is told to. A run walks away from a cancelled call soon after.
const NOTICE: Duration = Duration::from_millis(100);
/// How long it has to leave by itself once its input is closed.
const FAREWELL: Duration = Duration::from_millis(500);
/// How long after it has exited its last messages may still come.
const LINGER: Duration = Duration::from_secs(1);

/// How much of an error that it reports is passed on.
const MAX_REASON_BYTES: usize = 4096;

/// One prompt for an agent that is started for it.
pub struct AcpTurn<'a> {
    /// The agent. Its folder is also that of the session.
    pub launch: &'a Launch,
    /// What it is asked.
    pub prompt: &'a str,
    /// How long it may take, apart from the time that `permit` takes.
    pub timeout: Duration,
    /// The most that it may say.
    pub most_bytes: usize,
    /// Ends the turn.
    pub cancel: &'a Cancel,
    /// Answers each request for permission.
    pub permit: &'a dyn Fn(&Permission) -> bool,
    /// Hears all that it has said so far, whenever that grows. No secret is masked in it.
    pub hear: &'a dyn Fn(&str),
}

/// Why the watch ended with no proper end of the turn.
enum Cut {
    Failed(Failure),
    TimedOut,
    Cancelled,
}

/// Kills the agent and all that it started, also if `permit` panics.
struct Custody(Option<Family>);

impl Drop for Custody {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Family::kill);
    }
}

#[derive(Default)]
struct Watch {
    /// It is there once the agent has been prompted.
    session: Option<Session>,
    /// Whether it has shown any sign of working on the prompt.
    has_begun: bool,
    text: String,
    last_message_at: usize,
    is_between_messages: bool,
    message: Option<MessageId>,
    calls: Calls,
    stderr: Diagnostics,
    status: Option<ExitStatus>,
}

impl AcpTurn<'_> {
    /// Returns once the agent and all that it started have been killed.
    pub fn take(&self) -> Result<Said, Trouble> {
        self.cancel.check().map_err(|_| Trouble::Cancelled)?;
        let folder = self.launch.folder.as_deref().filter(|folder| !folder.as_os_str().is_empty());
        let started = path::absolute(folder.unwrap_or(Path::new(".")))
            .and_then(|folder| Ok((folder, self.launch.start(None, Duration::ZERO)?)));
        let (folder, (family, mut child)) = started
            .map_err(|error| Trouble::NotPrompted(format!("the agent could not be started: {error}")))?;
        let custody = Custody(Some(family));
        let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((stdout, stdin), stderr) = pipes.expect("they are piped");

        let (sender, events) = mpsc::sync_channel(16);
        let (talk, complaints, exit) = (sender.clone(), sender.clone(), sender.clone());
        thread::spawn(move || protocol::converse(stdout, stdin, folder, talk));
        thread::spawn(move || drain(stderr, |piece| complaints.send(Event::Stderr(piece.into())).is_ok()));
        thread::spawn(move || _ = exit.send(Event::Exited(child.wait())));
        // If the channel is full, the watcher is awake already.
        let waiting = self.cancel.on_cancel(move || _ = sender.try_send(Event::Cancelled));

        let mut watch = Watch::default();
        let end = watch.follow(self, &events);
        drop(waiting);
        let session = watch.session.take();
        let was_prompted = session.is_some();
        if matches!(end, Err(Cut::TimedOut | Cut::Cancelled)) {
            session.iter().for_each(Session::cancel);
            watch.linger(&events, NOTICE, |watch| watch.status.is_some());
        } else {
            drop(session);
            watch.linger(&events, FAREWELL, |watch| watch.status.is_some());
        }
        let status = watch.status;
        drop(custody);

        let failure = match end {
            Ok(stop) => return Ok(Said { text: watch.text, stop, last_message_at: watch.last_message_at }),
            Err(Cut::Cancelled) => return Err(Trouble::Cancelled),
            Err(Cut::TimedOut) if was_prompted => return Err(Trouble::TimedOut),
            Err(Cut::TimedOut) => {
                Failure::Refused(format!("opened no session in {} ms", self.timeout.as_millis()))
            }
            Err(Cut::Failed(failure)) => failure,
        };
        watch.linger(&events, NOTICE, |_| false);
        // Some agents find that nobody is logged in only when they are prompted.
        let may_have_acted = was_prompted && (watch.has_begun || !matches!(failure, Failure::WantsLogin));
        let moment = if was_prompted { "before its turn was over" } else { "before it opened a session" };
        let what = match (failure, status) {
            (Failure::HungUp, Some(status)) => format!("ended ({status}) {moment}"),
            (Failure::HungUp, None) => format!("closed the connection {moment}"),
            (Failure::WantsLogin, _) => "needs authentication: log in with its own command first".into(),
            (Failure::Refused(what), _) => what,
        };
        let headline = self.launch.secrets.redact(&format!("the agent {what}"));
        let reason = watch
            .stderr
            .after(&headline[..headline.floor_char_boundary(MAX_REASON_BYTES)], &self.launch.secrets);
        Err(if may_have_acted { Trouble::BrokeOff(reason) } else { Trouble::NotPrompted(reason) })
    }
}

impl Watch {
    fn follow(&mut self, turn: &AcpTurn, events: &Receiver<Event>) -> Result<Stop, Cut> {
        let (began, mut allowed) = (Instant::now(), turn.timeout);
        let refused = |what| Err(Cut::Failed(Failure::Refused(what)));
        loop {
            // An agent that never stops writing would always have another event ready.
            let event = allowed.checked_sub(began.elapsed()).and_then(|left| events.recv_timeout(left).ok());
            turn.cancel.check().map_err(|_| Cut::Cancelled)?;
            match event {
                None if self.status.is_some() => return Err(Cut::Failed(Failure::HungUp)),
                None => return Err(Cut::TimedOut),
                Some(Event::Opened(session)) => {
                    session.prompt(turn.prompt).map_err(|_| Cut::Failed(Failure::HungUp))?;
                    self.session = Some(session);
                }
                Some(Event::Update(notice))
                    if self.session.as_ref().is_some_and(|it| it.id == notice.session_id) =>
                {
                    let before = self.text.len();
                    self.note(notice.update);
                    if self.text.len() > turn.most_bytes {
                        return refused(format!("said more than {} bytes", turn.most_bytes));
                    } else if self.text.len() > before {
                        (turn.hear)(&self.text);
                    }
                }
                Some(Event::Asked(request, responder)) => {
                    let (asked, is_prompted) = (Instant::now(), self.session.is_some());
                    (self.has_begun, self.is_between_messages) = (is_prompted, true);
                    let call = self.calls.note(request.tool_call);
                    let wish = Permission::of(call, &request.options, &turn.launch.secrets);
                    let is_allowed = is_prompted && (turn.permit)(&wish) && !turn.cancel.is_cancelled();
                    _ = responder.respond(permission::answer(&request.options, is_allowed));
                    allowed = allowed.saturating_add(asked.elapsed());
                }
                Some(Event::Stopped(stop)) => return Ok(stop),
                Some(Event::Failed(failure)) => return Err(Cut::Failed(failure)),
                Some(Event::Overlong) => {
                    return refused(format!("sent a message of more than {} MiB", MAX_LINE_BYTES >> 20));
                }
                Some(Event::Stderr(piece)) => self.stderr.add(&piece),
                Some(Event::Exited(status)) => {
                    // A job that it left behind may hold its output open.
                    (self.status, allowed) = (status.ok(), allowed.min(began.elapsed() + LINGER));
                }
                Some(Event::Update(_) | Event::Cancelled) => {}
            }
        }
    }

    fn note(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(ContentChunk {
                content: ContentBlock::Text(more),
                message_id,
                ..
            }) => {
                if message_id.is_some() && message_id != self.message {
                    (self.message, self.is_between_messages) = (message_id, true);
                }
                if !more.text.trim().is_empty()
                    && std::mem::take(&mut self.is_between_messages)
                    && !self.text.is_empty()
                {
                    self.text += "\n\n";
                    self.last_message_at = self.text.len();
                }
                self.text += &more.text;
            }
            SessionUpdate::ToolCall(call) => {
                self.is_between_messages = true;
                self.calls.note(call.into());
            }
            SessionUpdate::ToolCallUpdate(change) => _ = self.calls.note(change),
            SessionUpdate::AgentThoughtChunk(_) => self.is_between_messages |= self.message.is_none(),
            SessionUpdate::AgentMessageChunk(_) | SessionUpdate::Plan(_) => {}
            _ => return,
        }
        self.has_begun = true;
    }

    /// Takes in the agent's diagnostics and its exit, for no longer than `time`.
    fn linger(&mut self, events: &Receiver<Event>, time: Duration, is_enough: impl Fn(&Watch) -> bool) {
        let began = Instant::now();
        while !is_enough(self) {
            match time.checked_sub(began.elapsed()).and_then(|left| events.recv_timeout(left).ok()) {
                Some(Event::Stderr(piece)) => self.stderr.add(&piece),
                Some(Event::Exited(status)) => self.status = status.ok(),
                Some(_) => {}
                None => return,
            }
        }
    }
}
