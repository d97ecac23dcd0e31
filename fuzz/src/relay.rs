//! The target that takes the payloads of a Temporal workflow, and feeds a relay with them as the workflow does.
//!
//! The first line is the workflow's input, in which `source` may stand for the parcel. Each other is something that
//! happens: `tools`, `lack`, `performed`, `decide`, `settle`, `mail` or `wait`. In those, `@request`, `@proposal`, `@key`
//! and `@mailbox` are the digests that the relay would take just then.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use algal::process::{Attributed, Decision, Settlement, Time, Wait};
use algal::relay::{Course, Errand, Letter, Parcel, Performed, Relay, Tools, label};
use algal::{Digest, Error, ErrorCode, Outcome, Program, Run, Value};
use algal_contract::json;
use serde::de::DeserializeOwned;

use crate::documents::mended;
use crate::scratch::host;

const MOST_LINES: usize = 24;
const MOST_OPENED: usize = 64;

/// Most inputs differ from another only after their first line.
static OPENED: Mutex<BTreeMap<Digest, Option<(Parcel, Program)>>> = Mutex::new(BTreeMap::new());

struct Keeper {
    relay: Relay,
    program: Program,
    jobs: usize,
    now: Time,
    until: Option<Time>,
    under_way: Vec<Errand>,
    /// What a worker will say when it is next asked.
    tools: Option<Tools>,
    lack: Option<String>,
    /// Whether an answer was recorded for another request or tool, as only a faulty worker's could be.
    is_misled: bool,
}

/// A panic would fail the same workflow task for ever. Besides that, a process always waits for something that can come,
/// a validator agrees with its handler, and the evidence verifies.
pub(crate) fn keep(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let mut lines = text.lines().take(MOST_LINES);
    let Some(mut keeper) = lines.next().and_then(|line| Keeper::start(line.as_bytes())) else { return };
    for line in lines {
        // What a worker will say must be known before it is asked.
        if !keeper.foretell(line) && keeper.advance() {
            keeper.happen(line);
        }
    }
    keeper.advance();
    keeper.check();
}

/// As Temporal's converter reads a payload.
fn decoded<T: DeserializeOwned>(value: Option<&Value>) -> Option<T> {
    serde_json::from_str(&value?.canonical()).ok()
}

fn open(start: &Value) -> Option<(Parcel, Program)> {
    let parcel = match start.get("source").and_then(Value::as_str) {
        Some(source) => {
            let host = host("").build().unwrap();
            Parcel::of(&host, &host.compile("p.algal", vec![("p.algal", source.to_owned())]).ok()?).ok()?
        }
        None => {
            let sent = start.get("program")?.as_map()?;
            let bundle = mended(sent.get("bundle")?.canonical().as_bytes())?;
            decoded(Some(&sent.with("bundle", bundle).into()))?
        }
    };
    let program = parcel.open(Vec::new());
    Some((parcel, program))
}

fn attributed<T>(update: &Value, what: T) -> Attributed<T> {
    Attributed { what, by: decoded(update.get("by")), note: decoded(update.get("note")) }
}

impl Keeper {
    fn start(line: &[u8]) -> Option<Keeper> {
        let start: Value = serde_json::from_slice(line).ok()?;
        let key = Value::from(start.as_map()?.without("args").without("jobs")).digest();
        let mut opened = OPENED.lock().unwrap();
        if opened.len() > MOST_OPENED {
            opened.clear();
        }
        let (parcel, program) = opened.entry(key).or_insert_with(|| open(&start)).clone()?;
        let arguments = start.get("args")?.as_map().cloned().unwrap_or_default();
        let (course, now) = (Course::new("p", &parcel.bundle, &arguments).ok()?, Time(1_800_000_000_000));
        let (relay, jobs) = (Relay::new(course, now), decoded::<usize>(start.get("jobs"))?.clamp(1, 64));
        let (until, under_way, tools, lack, is_misled) = Default::default();
        Some(Keeper { relay, program, jobs, now, until, under_way, tools, lack, is_misled })
    }

    fn foretell(&mut self, line: &str) -> bool {
        let news = json::parse(line).unwrap_or_default();
        let (tools, lack) = (decoded(news.get("tools")), decoded(news.get("lack")));
        let is_told = tools.is_some() || lack.is_some();
        (self.tools, self.lack) = (tools.or(self.tools.take()), lack.or(self.lack.take()));
        is_told
    }

    /// False once the workflow is over.
    fn advance(&mut self) -> bool {
        loop {
            let Ok(need) = self.relay.advance(self.now, self.jobs) else { return false };
            self.until = need.until;
            if self.relay.receipt().is_some() {
                return false;
            } else if need.tools {
                let lack = self.lack.take_if(|_| self.tools.is_none());
                let tools = self.tools.take().unwrap_or_else(|| self.declared());
                self.relay
                    .admit(lack.map_or(Ok(tools), |it| Err(Error::new(ErrorCode::IoFailed, it))), self.now);
            } else if self.send(need.calls) {
                break;
            }
        }
        let is_for_someone = matches!(self.relay.waits_for(), Some((Wait::Person | Wait::Mail, _)));
        let is_due = self.until.is_some_and(|it| it > self.now);
        assert!(is_for_someone || is_due || self.relay.unsettled().is_some() || !self.under_way.is_empty());
        true
    }

    fn declared(&self) -> Tools {
        let signatures = self.program.tools().iter().map(|it| (it.name.clone(), it.signature.to_value()));
        Tools { signatures: signatures.collect(), replaced: Vec::new() }
    }

    /// False if an obstacle has changed what is needed.
    fn send(&mut self, calls: Vec<Errand>) -> bool {
        let is_write = |errand: &Errand| errand.target().is_ok_and(|it| !it.is_repeatable);
        for errand in calls {
            if self.under_way.iter().any(|it| is_write(it) || is_write(&errand)) {
                break;
            } else if let Some(lack) = self.lack.take_if(|_| errand.target().is_err()) {
                self.relay.unrouted(&errand, &lack, self.now);
                return false;
            }
            assert!(
                self.under_way.len() < self.jobs && self.under_way.iter().all(|it| it.turn != errand.turn)
            );
            _ = (label(&self.program, &errand.turn.path), self.relay.letter(&errand));
            self.relay.sent(&errand);
            // An activity's input.
            let sent = serde_json::to_string(&errand).unwrap();
            self.under_way.push(serde_json::from_str(&sent).unwrap());
        }
        true
    }

    fn happen(&mut self, line: &str) {
        let chosen = json::parse(line).ok().and_then(|it| it.get("call")?.as_u64()).unwrap_or(0) as usize;
        let call = chosen.checked_rem(self.under_way.len());
        let marks = [
            ("@request", call.map(|at| self.under_way[at].turn.digest)),
            ("@proposal", self.relay.question().map(|it| it.proposal)),
            ("@key", self.relay.unsettled().map(|it| it.key)),
            ("@mailbox", self.relay.course().mailboxes().pop()),
        ];
        let line = marks.iter().fold(line.to_owned(), |line, (mark, digest)| {
            line.replace(mark, &digest.unwrap_or(Value::Null.digest()).to_string())
        });
        let Ok(event) = json::parse(line) else { return };
        if let Some((at, performed)) = call.zip(decoded(event.get("performed"))) {
            self.land(at, performed);
        }
        event.get("decide").and_then(|update| self.decide(update));
        event.get("settle").and_then(|update| self.settle(update));
        if let Some(letter) = decoded(event.get("mail")) {
            self.deliver(letter);
        }
        if let Some(wait) = event.get("wait") {
            let later = wait.as_u64().map(|ms| self.now.after(Duration::from_millis(ms % (1 << 36))));
            self.now = later.or(self.until).unwrap_or(self.now);
        }
    }

    fn land(&mut self, at: usize, performed: Performed) {
        let errand = self.under_way.remove(at);
        let is_stranger = |executor: &str| match errand.target() {
            Ok(tool) => tool.executor != executor,
            Err(_) => executor.starts_with("tool:"),
        };
        self.is_misled |= match &performed {
            Performed::Ended(effect) | Performed::Provisional { effect, .. } => {
                effect.request_digest != errand.turn.digest || is_stranger(&effect.executor)
            }
            Performed::Unknown { executor, .. } => is_stranger(executor),
            Performed::Obstructed { .. } => false,
        };
        self.relay.performed(&errand, performed, self.now);
    }

    fn decide(&mut self, update: &Value) -> Option<()> {
        let what = if decoded(update.get("approve"))? { Decision::Approve } else { Decision::Deny };
        let proposal = decoded(update.get("proposal"))?;
        let foreseen = self.relay.awaits(proposal, what, self.now);
        assert_eq!(self.relay.decide(proposal, &attributed(update, what), self.now), foreseen);
        assert_ne!(self.relay.awaits(proposal, what, self.now), Ok(true));
        Some(())
    }

    fn settle(&mut self, update: &Value) -> Option<()> {
        let what = match update.get("outcome")? {
            word if word.as_str() == Some("not-done") => Settlement::NotDone,
            word if word.as_str() == Some("failed") => Settlement::Failed,
            other => Settlement::Done(decoded(other.get("done"))?),
        };
        let (key, settlement) = (Some(decoded(update.get("key"))?), attributed(update, what));
        let foreseen = self.relay.check_settlement(key, &settlement, self.now);
        assert_eq!(self.relay.settle(key, &settlement, self.now), foreseen);
        Some(())
    }

    /// A signal cannot be refused, and a letter that nothing can receive must take no room.
    fn deliver(&mut self, letter: Letter) {
        let expects = |relay: &Relay| relay.expects(letter.mailbox, letter.key, letter.id());
        let before = expects(&self.relay);
        self.relay.deliver(letter.clone());
        let is_taken = before == Ok(true) && letter.check().is_ok();
        assert_eq!(expects(&self.relay), if is_taken { Ok(false) } else { before });
    }

    /// All that the workflow's result and its clients ask.
    fn check(&self) {
        let Keeper { relay, program, .. } = self;
        _ = (
            relay.head().to_value(),
            relay.unreceipted().count(),
            relay.question().map(|it| program.place(&it.path)),
        );
        if let Some(Ok(run)) = relay.receipt().map(|receipt| Run::new(program, receipt.clone())) {
            assert!(run.outcome() == Outcome::Complete || run.output::<Value>().is_err());
            _ = run.result();
        }
        let (receipt, evidence) = (relay.latest_receipt(), relay.export());
        if relay.head().record.generation > 0 && !self.is_misled {
            receipt.and(evidence).unwrap();
        }
    }
}
