//! Finding out what a process needs next, from its answers alone. Nothing is called, so it is the same on any machine.

use std::mem;
use std::sync::Arc;

use algal_contract::admit::Graph;
use algal_contract::receipt::Effect;
use algal_contract::{Error, ErrorCode, Map, Receipt, Result, Text};

use super::{Lookahead, Pace, Sent, changes_its_store};
use crate::effect::Call;
use crate::effect::errand::{Errand, Turn};
use crate::effect::journal::Process;
use crate::replay::Replay;
use crate::schedule::{Run, Step, Stop};
use crate::{EffectKind, Executor, Overlay, Reply, Request, Runtime, Store, ToolCall};

/// How a call ended.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Which call.
    pub turn: Turn,
    /// Its record.
    pub effect: Effect,
}

/// What is known of a run whose calls are made elsewhere.
pub struct Known<'a> {
    /// The name of its process.
    pub name: &'a Text,
    /// `{INPUT-CELL: {PORT: value}}`.
    pub args: &'a Map,
    /// In any order. The run may never come to some.
    pub answers: Vec<&'a Answer>,
    /// The calls that have gone out, and have not ended.
    pub under_way: &'a [Turn],
    /// Whether to look for requests that may go out before their turn.
    pub looks_ahead: bool,
}

/// How far the answers take a run.
pub enum Foreseen {
    /// To its end, or to an answer that suspends it.
    Ended(Box<Receipt>),
    /// To the first of these calls, which may be under way. The others may go out beside it, in this order.
    Needs(Vec<Errand>),
}

pub(crate) struct Relayed<'a> {
    pub(super) ahead: Lookahead,
    looks_ahead: bool,
    needed: &'a mut Vec<Errand>,
}

impl Runtime {
    /// Runs an admitted manifest as far as its answers go. It needs only the signatures of tools, and writes nothing.
    ///
    /// # Errors
    ///
    /// As for [`Runtime::run`].
    pub fn foresee(&self, graph: &Arc<Graph>, store: &dyn Store, known: Known) -> Result<Foreseen> {
        let mut runtime = self.clone().with_sole_executor(Anyone);
        runtime = runtime.within(Process::unjournaled(known.name.clone(), Arc::default()));
        for name in self.services.signatures.keys() {
            // A run holds a write that was really made to stricter rules than a scripted one.
            let elsewhere = |_: &ToolCall| Err(Error::new(ErrorCode::Internal, "it is called elsewhere"));
            runtime.services.tools.insert(name.clone(), Arc::new(elsewhere));
        }
        let mut ahead = Lookahead::new(graph, known.args);
        let answered = known.answers.iter().map(|it| (&it.turn, Some(it.effect.clone())));
        answered
            .chain(known.under_way.iter().map(|it| (it, None)))
            .for_each(|(turn, effect)| ahead.know(turn, effect));
        let (mut needed, looks_ahead) = (Vec::new(), known.looks_ahead && !changes_its_store(graph));
        let mut store = Overlay::new(store);
        let pace = Pace::Relayed(Box::new(Relayed { ahead, looks_ahead, needed: &mut needed }));
        let run = Run::new(&runtime, graph.manifest(), &mut store, Replay::default(), pace);
        match run.finish(graph, known.args) {
            Err(_) if !needed.is_empty() => Ok(Foreseen::Needs(needed)),
            ended => ended.map(|receipt| Foreseen::Ended(Box::new(receipt))),
        }
    }
}

impl Lookahead {
    fn know(&mut self, Turn { path, number, digest }: &Turn, effect: Option<Effect>) {
        let sent = Sent { path: path.clone(), number: *number, digest: *digest, cache_key: None, effect };
        self.sent.insert(self.total_sent, sent);
        self.total_sent += 1;
    }
}

impl Run<'_> {
    /// The answer to this call. If there is none, the run stops, and leaves word of what it needs.
    pub(crate) fn relayed(&mut self, path: &Text, call: Call) -> Step<Effect> {
        self.ledger.check_room().map_err(Stop::Abort)?;
        let Pace::Relayed(mut relayed) = mem::replace(&mut self.pace, Pace::OneAtATime) else {
            unreachable!("only a relayed run asks")
        };
        let Relayed { ahead, looks_ahead, needed } = &mut *relayed;
        let number = ahead.recorded.get(path).map_or(0, Vec::len);
        let is_own = |it: &Sent| it.number == number && it.digest == call.digest() && it.path == *path;
        let own = ahead.sent.iter().find(|(_, it)| is_own(it)).map(|(id, it)| (*id, it.effect.clone()));
        if let Some((id, Some(effect))) = own {
            ahead.sent.remove(&id);
            self.pace = Pace::Relayed(relayed);
            return Ok(effect);
        }
        let process = self.runtime.services.process.as_ref().expect("it has been given one");
        let first = Errand::of(call, path, number, process);
        if own.is_none() {
            ahead.know(&first.turn, None);
        }
        needed.push(first);
        if *looks_ahead && matches!(call, Call::Model(request) if request.kind != EffectKind::Gate) {
            let later = self.scout(ahead).into_iter();
            needed.extend(
                later.map(|it| Errand::of(Call::Model(&it.request), &it.request.path, it.number, process)),
            );
        }
        Err(Stop::Abort(Error::new(ErrorCode::EffectSuspended, "an answer has not come")))
    }
}

/// Stands for every model, so that a scout goes past each request. Whoever sends them knows which may go early.
struct Anyone;

impl Executor for Anyone {
    fn id(&self) -> &str {
        "anyone"
    }

    fn execute(&self, _: &Request) -> Reply {
        Reply::error(ErrorCode::Internal, "it is asked elsewhere")
    }

    fn serves(&self, kind: EffectKind) -> bool {
        kind != EffectKind::Gate
    }

    fn is_concurrent(&self) -> bool {
        true
    }
}
