//! Sending model requests before their turn.
//!
//! The run itself stays sequential, and takes each answer only when it comes to that request. So the receipt is
//! the one that a run with no lookahead gives on the same answers.

pub(crate) mod relayed;
mod scout;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{mem, thread};

use algal_contract::admit::Graph;
use algal_contract::manifest::CellKind;
use algal_contract::receipt::Effect;
use algal_contract::{Digest, Error, ErrorCode, Map, Reason, Result, Text};
pub(crate) use scout::Scout;

use crate::effect::{Admission, Call};
use crate::schedule::Run;
use crate::{Activity, Request};

/// How a run comes by the answers that nothing has recorded.
pub(crate) enum Pace<'a> {
    OneAtATime,
    Ahead(Box<Lookahead>),
    /// This is no real run: it only finds out what the real one will ask.
    Scouting(Box<Scout<'a>>),
    /// Its calls are made elsewhere, and it stops at the first that has no answer.
    Relayed(Box<relayed::Relayed<'a>>),
}

pub(crate) struct Lookahead {
    graph: Arc<Graph>,
    args: Map,
    /// The effects that the run has recorded at each path.
    recorded: BTreeMap<Text, Vec<Effect>>,
    /// By the order of sending, the requests whose answers the run has not yet taken.
    sent: BTreeMap<usize, Sent>,
    total_sent: usize,
    replies: (Sender<Arrival>, Receiver<Arrival>),
}

type Arrival = (usize, thread::Result<Result<Effect>>);

/// A request, and how many effects come before it at its path.
struct Turn {
    request: Request,
    number: usize,
}

struct Sent {
    path: Text,
    number: usize,
    digest: Digest,
    cache_key: Option<Digest>,
    effect: Option<Effect>,
}

impl Pace<'_> {
    pub(crate) fn of(jobs: usize, graph: &Arc<Graph>, args: &Map) -> Self {
        if jobs < 2 || changes_its_store(graph) {
            return Pace::OneAtATime;
        }
        Pace::Ahead(Box::new(Lookahead::new(graph, args)))
    }

    pub(crate) fn note(&mut self, path: &Text, effect: &Effect) {
        let ahead = match self {
            Pace::Ahead(ahead) => ahead,
            Pace::Relayed(relayed) => &mut relayed.ahead,
            Pace::OneAtATime | Pace::Scouting(_) => return,
        };
        ahead.recorded.entry(path.clone()).or_default().push(effect.clone());
    }
}

/// A scout runs the program again from its start, which slots and spawned manifests would not bear.
fn changes_its_store(graph: &Graph) -> bool {
    graph.any_cell(&|cell, _| matches!(cell.kind, CellKind::Slot(_) | CellKind::Spawn))
}

impl Lookahead {
    fn new(graph: &Arc<Graph>, args: &Map) -> Lookahead {
        let (graph, args, replies) = (graph.clone(), args.clone(), mpsc::channel());
        Lookahead { graph, args, recorded: BTreeMap::new(), sent: BTreeMap::new(), total_sent: 0, replies }
    }

    fn in_flight(&self) -> usize {
        self.sent.values().filter(|sent| sent.effect.is_none()).count()
    }

    /// The requests that were sent for this turn. With `any_equal`, one that was sent for another will do.
    fn sent_for<'s>(&'s self, turn: &'s Turn, any_equal: bool) -> impl Iterator<Item = usize> + 's {
        let Turn { request, number } = turn;
        let fits = move |sent: &Sent| {
            sent.digest == request.digest
                && (any_equal || (sent.path == request.path && sent.number == *number))
        };
        self.sent.iter().filter(move |(_, sent)| fits(sent)).map(|(id, _)| *id)
    }

    /// False for an early request that the allowance has no room for now.
    fn send(&mut self, Turn { request, number }: Turn, run: &Run, is_early: bool) -> Result<bool> {
        let (id, services, replies) = (self.total_sent, run.runtime.services.clone(), self.replies.0.clone());
        // Admitting on this thread gives the last of the money to the requests that the run comes to first.
        let is_live = services.kept_early(&request).is_none() && !services.is_stopping();
        let admission = is_live.then(|| services.admit(&request, is_early));
        if is_early && matches!(admission, Some(Admission::Refused(_))) {
            return Ok(false);
        }
        let (path, cache_key) = (request.path.clone(), run.cache_key(&request));
        let sent = Sent { path, number, digest: request.digest, cache_key, effect: None };
        let work = move || {
            let ask = || {
                let effect = services.perform_admitted(Call::Model(&request), admission)?.effect;
                let is_lasting = !effect.is_suspension() && !crate::effect::met_outage(&effect);
                let process = services.process.as_ref().filter(|_| is_early && is_lasting);
                process.map_or(Ok(()), |it| it.journal.keep_early(request.turn(), &effect)).map(|()| effect)
            };
            _ = replies.send((id, panic::catch_unwind(AssertUnwindSafe(ask))));
        };
        let started = thread::Builder::new().spawn(work);
        started
            .map_err(|error| Error::new(ErrorCode::Internal, format!("cannot start a thread: {error}")))?;
        self.sent.insert(id, sent);
        self.total_sent += 1;
        Ok(true)
    }

    /// Waits for one answer, and takes in any others that have come.
    fn receive(&mut self) -> Result<()> {
        for (id, outcome) in self.replies.1.recv().into_iter().chain(self.replies.1.try_iter()) {
            match outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)) {
                Ok(effect) => _ = self.sent.entry(id).and_modify(|sent| sent.effect = Some(effect)),
                Err(error) => {
                    self.sent.remove(&id);
                    return Err(error);
                }
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// Waits for the requests that the run never came to, so that none goes unreported. `is_kept` if a journal has
    /// their answers for a later dispatch.
    pub(crate) fn collect_unused(&mut self, is_kept: bool) {
        let Pace::Ahead(mut ahead) = mem::replace(&mut self.pace, Pace::OneAtATime) else { return };
        while ahead.in_flight() > 0 && ahead.receive().is_ok() {}
        let last_error = self.ledger.effects.last().and_then(|effect| effect.result.as_ref().err());
        let was_stopped = self.runtime.services.is_cancelled()
            || last_error.and_then(Reason::of) == Some(Reason::AllowanceSpent);
        for Sent { path, cache_key, effect, .. } in ahead.sent.values() {
            let Some(effect) = effect else { continue };
            // A receipt cannot hold it, but the resumed run can find it there, and checks it then.
            if let Some(key) = cache_key.filter(|_| effect.result.is_ok() && was_stopped) {
                self.keep(key, path, effect);
            }
            if !is_kept {
                self.runtime.services.tell(Activity::Unused { path, effect });
            }
        }
    }

    /// The answer to the request that the run has come to. While it waits, later requests are sent.
    pub(crate) fn wait_looking_ahead(&self, ahead: &mut Lookahead, request: &Request) -> Result<Effect> {
        let (services, jobs) = (&self.runtime.services, self.runtime.jobs);
        let number = ahead.recorded.get(&request.path).map_or(0, Vec::len);
        let turn = || Turn { request: request.clone(), number };
        let any_equal = self.cache_key(request).is_some();
        loop {
            let (own, free) = (ahead.sent_for(&turn(), any_equal).next(), jobs - ahead.in_flight());
            match own {
                Some(id) if ahead.sent[&id].effect.is_some() => {
                    return Ok(ahead
                        .sent
                        .remove(&id)
                        .and_then(|sent| sent.effect)
                        .expect("it has just been seen"));
                }
                None if free > 0 => {
                    ahead.send(turn(), self, false)?;
                    continue;
                }
                Some(_) if free > 0 && !services.is_stopping() => {
                    for later in self.scout(ahead).into_iter().take(free) {
                        if !ahead.send(later, self, true)? {
                            break;
                        }
                    }
                }
                _ => {}
            }
            ahead.receive()?;
        }
    }
}
