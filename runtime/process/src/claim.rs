//! The sole right to change a process: for one that exists, or for a new one.

use std::sync::Arc;
use std::time::Duration;

use algal_contract::manifest::CellKind;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Receipt, Result, Value, value};
use algal_runtime::durable::in_canonical_order;
use algal_runtime::{Shelf, Time};
use algal_store::{Lease, Tx};

use crate::approval::{Decision, Offer, Verdict};
use crate::chain::Chain;
use crate::events::Attributed;
use crate::mailbox::waiters;
use crate::names::check_name;
use crate::pen::{Page, Pen};
use crate::processes::{Processes, lease_name};
use crate::record::{Record, Snapshot, Status};
use crate::standing::{self, Standing, Wait};

/// Outlasts a worker that is only seeing whether there is anything to do.
const PATIENCE: Duration = Duration::from_millis(100);

/// The sole right to move one process on, until this is dropped or its holder dies.
pub struct Claim {
    pub(crate) processes: Processes,
    pub(crate) chain: Chain,
    pub(crate) manifest: Manifest,
    pub(crate) pen: Arc<Pen>,
    /// One that is staged, and that the store cannot show yet.
    pub(crate) decided: Option<(Digest, Decision)>,
    _lease: Lease,
}

/// A process to be.
pub struct Plan {
    pub(crate) origin: Snapshot,
    pub(crate) manifest: Manifest,
    is_limited: bool,
}

impl Plan {
    /// The first record is the same whenever these are. If `is_limited`, the process stops at `max_generations`;
    /// otherwise its last generation is then extended.
    ///
    /// # Errors
    ///
    /// For a bad name, an argument that fits no port, or anything past a limit.
    pub fn new(
        name: &str,
        manifest: &Manifest,
        args: &Map,
        max_generations: u64,
        is_limited: bool,
    ) -> Result<Plan> {
        check_name("process", name)?;
        check_args(manifest, args)?;
        let record = Record {
            name: name.into(),
            manifest_digest: manifest.digest(),
            args: args.clone(),
            max_generations,
            generation: 0,
            status: Status::Ready,
            wake: Vec::new(),
            previous: None,
            receipt: None,
            cause: None,
        };
        let origin = Snapshot::of(Record::parse(&in_canonical_order(&record.to_value()))?);
        // As it will come back from the store, since the written order of a manifest can change a run.
        let manifest = Manifest::parse(&in_canonical_order(&manifest.to_value()))?;
        Ok(Plan { origin, manifest, is_limited })
    }

    /// Whether this is the process, and it has not run.
    pub fn is(&self, head: &Snapshot) -> bool {
        self.origin == *head
    }
}

impl Processes {
    /// Claims a name for a process, which is stored with its `modules` by the claim's first commit.
    ///
    /// # Errors
    ///
    /// `IO_FAILED` if the name has ever been used.
    pub fn claim_new(
        &self,
        Plan { origin, manifest, is_limited }: Plan,
        modules: Vec<Manifest>,
    ) -> Result<Claim> {
        let name = origin.record.name.clone();
        let lease = self.lease(&name, PATIENCE)?.ok_or_else(|| busy(&name))?;
        self.store.read(|tx| check_unused(tx, &name))?;
        let standing = Standing {
            generations_left: is_limited.then_some(origin.record.max_generations as u32),
            waits_for: Some(Wait::Start),
            due_at: Some(Time::now()),
            ..Standing::new(origin.digest, origin.record.status.as_str())
        };
        let (pen, record, root) =
            (Pen::new(&self.store, &name, standing), origin.record.to_value(), manifest.clone());
        pen.stage(move |page| {
            page.tx.run("INSERT INTO names (name) VALUES (?)", [page.name])?;
            for manifest in modules.iter().chain([&root]) {
                page.tx.pin(Shelf::Manifests, &manifest.to_value())?;
            }
            page.tx.hold(page.name, Shelf::Values, &record)?;
            page.tx.hold_images_in(page.name, &record)?;
            page.tell("created", &value!({ "program": root.name() }))
        });
        let chain = Chain { links: vec![(origin, None)] };
        Ok(Claim { processes: self.clone(), chain, manifest, pen: pen.into(), decided: None, _lease: lease })
    }

    /// `None` while another holds the process.
    pub fn try_claim(&self, name: &str) -> Result<Option<Claim>> {
        self.claim_within(name, Duration::ZERO)
    }

    /// Like [`try_claim`](Self::try_claim), but a process that is held is `IO_FAILED`.
    pub fn claim(&self, name: &str) -> Result<Claim> {
        self.claim_within(name, PATIENCE)?.ok_or_else(|| busy(name))
    }

    /// Retires a process, even a damaged one: it is never dispatched again, and keeps its records.
    pub fn abandon(&self, name: &str) -> Result<()> {
        check_name("process", name)?;
        let is_lost = self.store.read(|tx| {
            Ok(standing::was_pruned(tx, name)? == Some(false) && Standing::find(tx, name)?.is_none())
        })?;
        let lost = is_lost.then(|| Standing::new(Value::Null.digest(), Status::Uncertain.as_str()));
        let abandon = |page: &mut Page| {
            if page.standing.is_abandoned {
                return Ok(());
            }
            let rest = page.standing.clone();
            page.standing =
                Standing { is_abandoned: true, since: Time::now(), waits_for: None, due_at: None, ..rest };
            waiters::set(page.tx, name, &[]).and_then(|()| page.tell("abandoned", &value!({})))
        };
        self.amend(name, lost, PATIENCE, abandon)?.ok_or_else(|| busy(name))
    }

    /// Records why a process that was due could not be dispatched, so that it is left alone for a while.
    pub fn put_off(&self, name: &str, reason: &str) -> Result<()> {
        let put_off = |page: &mut Page| {
            let is_live = page.standing.due_at.is_some() || page.standing.waits_for == Some(Wait::Mail);
            if is_live && page.standing.put_off(reason, Duration::ZERO) {
                page.tell("waiting", &value!({ "for": Wait::Retry.as_str(), "reason": reason }))?;
            }
            Ok(())
        };
        self.amend(name, None, Duration::ZERO, put_off).map(drop)
    }

    /// Changes its row, and reads none of its records. `None` while another holds it.
    fn amend(
        &self,
        name: &str,
        known: Option<Standing>,
        patience: Duration,
        change: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<Option<()>> {
        let standing = || known.clone().map_or_else(|| self.look(name, |_, standing| Ok(standing)), Ok);
        standing()?;
        let Some(_lease) = self.lease(name, patience)? else { return Ok(None) };
        Pen::new(&self.store, name, standing()?).commit(change).map(Some)
    }

    fn claim_within(&self, name: &str, patience: Duration) -> Result<Option<Claim>> {
        // A lease would create the store.
        self.look(name, |_, _| Ok(()))?;
        let Some(lease) = self.lease(name, patience)? else { return Ok(None) };
        let (standing, chain) = self.load(name)?;
        let (manifest, pen) =
            (self.manifest(&chain.head().record)?, Pen::new(&self.store, name, standing).into());
        Ok(Some(Claim { processes: self.clone(), chain, manifest, pen, decided: None, _lease: lease }))
    }

    fn lease(&self, name: &str, patience: Duration) -> Result<Option<Lease>> {
        self.store.lease(&lease_name(name), patience)
    }
}

impl Claim {
    /// The newest record.
    pub fn head(&self) -> &Snapshot {
        self.chain.head()
    }

    /// Its row.
    pub fn standing(&self) -> Standing {
        self.pen.standing()
    }

    /// The root manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The latest receipt.
    pub fn receipt(&self) -> Option<&Receipt> {
        self.chain.latest_receipt()
    }

    /// Leaves these with the process for the host, from the next commit on.
    pub fn leave_notes(&self, notes: Value) {
        self.pen.stage(move |page| {
            page.tx.hold(page.name, Shelf::Values, &notes).map(|digest| page.standing.notes = Some(digest))
        });
    }

    /// Whether the process still waits for this decision. If not, it was made and used before.
    ///
    /// # Errors
    ///
    /// `CAPABILITY_DENIED` for the opposite of an earlier decision, or a proposal that has expired or never waited.
    pub fn awaits(&self, proposal: Digest, decision: Decision) -> Result<bool> {
        let record = &self.head().record;
        let (question, earlier) =
            (self.processes.question(record)?, self.processes.verdict(&record.name, proposal)?);
        // Only the holder of the claim decides or expires it, so one of the two happens.
        Offer { proposal, decision, now: Time::now() }.is_awaited(record, question.as_ref(), earlier)
    }

    /// Stages a decision that the process [awaits](Self::awaits). The dispatch uses it, and commits it with itself.
    pub fn decide(&mut self, proposal: Digest, decision: &Attributed<Decision>) {
        self.decided = Some((proposal, decision.what));
        Verdict::Decided(decision.what).stage(&self.pen, proposal, decision.members());
    }

    /// Commits what has been staged, with no dispatch.
    pub fn save(&self) -> Result<()> {
        self.pen.commit(|_| Ok(()))
    }

    pub(crate) fn check_not_abandoned(&self) -> Result<()> {
        let message = || format!("the process `{}` has been abandoned", self.pen.name);
        (!self.standing().is_abandoned)
            .then_some(())
            .ok_or_else(|| Error::new(ErrorCode::IoFailed, message()))
    }
}

/// Two tables know each name, so that damage to one does not let a process start again and repeat its writes.
fn check_unused(tx: &Tx, name: &str) -> Result<()> {
    let fate = match (standing::was_pruned(tx, name)?, Standing::find(tx, name)?) {
        (None, None) => return Ok(()),
        (Some(true), _) => "has been pruned",
        _ => "exists",
    };
    Err(Error::new(
        ErrorCode::IoFailed,
        format!("the process `{name}` {fate}, and a name is never used twice"),
    ))
}

fn busy(name: &str) -> Error {
    Error::new(
        ErrorCode::IoFailed,
        format!("the process `{name}` is busy: another command is dispatching it"),
    )
}

fn check_args(manifest: &Manifest, args: &Map) -> Result<()> {
    for (id, ports) in args.iter() {
        let cell = manifest.position(id).map(|index| &manifest.cells()[index].kind);
        let undeclared =
            |what: String| Error::new(ErrorCode::InputMissing, format!("the program has no input {what}"));
        let Some(CellKind::Input { outputs }) = cell else { return Err(undeclared(format!("cell `{id}`"))) };
        for (name, value) in ports.as_map().into_iter().flat_map(Map::iter) {
            let port = outputs.get(name).ok_or_else(|| undeclared(format!("`{id}.{name}`")))?;
            port.check(value, &format_args!("{id}.{name}"))?;
        }
    }
    Ok(())
}
