//! The processes in a store: creating them, finding them, and claiming one for a dispatch.

use algal_contract::manifest::CellKind;
use algal_contract::names::is_id;
use algal_contract::{Digest, Error, ErrorCode, Manifest, Map, Receipt, Result, Text, Value, value};
use algal_runtime::{DiskStore, Runtime, Shelf, Store};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::chain::{self, Chain, Verified};
use crate::document;
use crate::lock::Lock;
use crate::names::check_name;
use crate::record::{Record, Snapshot, Status};

const MAX_PROCESSES: usize = 1_024;
const HEAD: &str = "algal.process-head.v1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Head {
    record: Digest,
    #[serde(default, rename = "name")]
    _name: IgnoredAny,
}

/// The processes of one store.
#[derive(Clone)]
pub struct Processes {
    pub(crate) store: DiskStore,
}

/// The sole right to move one process on, until this is dropped or its holder dies.
pub struct Claim {
    pub(crate) processes: Processes,
    pub(crate) chain: Chain,
    _lock: Lock,
}

impl Processes {
    /// Nothing is read or written yet.
    pub fn new(store: DiskStore) -> Processes {
        Processes { store }
    }

    /// The first record of a process. It is the same whenever these are.
    ///
    /// # Errors
    ///
    /// For a bad name, an argument that fits no port, or anything past a limit.
    pub fn origin(name: &str, manifest: &Manifest, args: &Map, max_generations: u64) -> Result<Snapshot> {
        check_name("process", name)?;
        chain::check_manifest_size(manifest)?;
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
        Record::parse(&record.to_value()).map(Snapshot::of)
    }

    /// Makes a process of an [`origin`](Self::origin), whose program is stored. `notes` are kept for the host.
    ///
    /// # Errors
    ///
    /// `IO_FAILED` if the name has ever been used, `BUDGET_EXHAUSTED` if the store is full of processes.
    pub fn create(&self, origin: &Snapshot, notes: Option<&Value>) -> Result<()> {
        let name = &origin.record.name;
        let _creation = Lock::wait(&self.store, "processes")?;
        if self.head_digest(name)?.is_some() {
            return Err(Error::new(
                ErrorCode::IoFailed,
                format!("the process `{name}` exists, and a name is never used twice"),
            ));
        }
        if self.store.names("processes")?.iter().filter(|other| is_id(other) && *other != name).count()
            >= MAX_PROCESSES
        {
            return Err(Error::new(
                ErrorCode::BudgetExhausted,
                format!("a store holds at most {MAX_PROCESSES} processes"),
            ));
        }
        // The head is written last: until then there is no process, and the name is free.
        match notes {
            Some(notes) => self.store.write(&file(name, "notes.json"), notes)?,
            None => self.store.remove(&file(name, "notes.json"))?,
        }
        self.advance(origin)
    }

    /// What the host left when it created the process.
    pub fn notes(&self, name: &str) -> Result<Option<Value>> {
        check_name("process", name)?;
        self.store.read(&file(name, "notes.json"), |notes| Ok(notes.clone()))
    }

    /// The name of each process, in order. Some may never have been finished being created.
    pub fn names(&self) -> Result<Vec<Text>> {
        Ok(self.store.names("processes")?.into_iter().filter(|name| is_id(name)).map(Text::from).collect())
    }

    /// The newest record, checked only on its own.
    pub fn head(&self, name: &str) -> Result<Option<Snapshot>> {
        let Some(digest) = self.head_digest(name)? else { return Ok(None) };
        chain::record(&self.store, digest).and_then(|head| own(name, head)).map(Some).map_err(about(name))
    }

    /// Every record, oldest first, once the links between them have been checked.
    pub fn history(&self, name: &str) -> Result<Vec<Snapshot>> {
        Ok(self.chain(name)?.links.into_iter().map(|(snapshot, _)| snapshot).collect())
    }

    /// The newest record, once the whole chain has been checked.
    pub fn inspect(&self, name: &str) -> Result<Snapshot> {
        Ok(self.chain(name)?.head().clone())
    }

    /// The latest receipt as of a record. A process that has not finished a run has none.
    pub fn receipt(&self, record: &Record) -> Result<Option<Receipt>> {
        record
            .receipt
            .map(|address| chain::receipt(&self.store, address))
            .transpose()
            .map_err(about(&record.name))
    }

    /// The root manifest.
    pub fn manifest(&self, record: &Record) -> Result<Manifest> {
        chain::manifest(&self.store, record)
    }

    /// Checks the chain, and replays every receipt with no executor or tool.
    pub fn verify(&self, name: &str, runtime: &Runtime) -> Result<Verified> {
        self.chain(name)?.verify(runtime, &self.store).map_err(about(name))
    }

    /// `None` while another dispatch holds the process.
    pub fn try_claim(&self, name: &str) -> Result<Option<Claim>> {
        self.head_digest(name)?.ok_or_else(|| unknown(name))?;
        let Some(lock) = Lock::attempt(&self.store, &format!("process-{name}"))? else { return Ok(None) };
        Ok(Some(Claim { processes: self.clone(), chain: self.chain(name)?, _lock: lock }))
    }

    /// Like [`try_claim`](Self::try_claim), but a process that is held is `IO_FAILED`.
    pub fn claim(&self, name: &str) -> Result<Claim> {
        let message = || format!("the process `{name}` is busy: another command is dispatching it");
        self.try_claim(name)?.ok_or_else(|| Error::new(ErrorCode::IoFailed, message()))
    }

    /// Whether some command holds a claim on it just now.
    pub fn is_claimed(&self, name: &str) -> bool {
        is_id(name) && Lock::is_held(&self.store, &format!("process-{name}"))
    }

    /// Whether it has been retired.
    pub fn is_abandoned(&self, name: &str) -> Result<bool> {
        check_name("process", name)?;
        Ok(self.store.read(&file(name, "abandoned.json"), |_| Ok(()))?.is_some())
    }

    pub(crate) fn chain(&self, name: &str) -> Result<Chain> {
        let chain = Chain::load(&self.store, self.head_digest(name)?.ok_or_else(|| unknown(name))?)
            .map_err(about(name))?;
        own(name, chain.head().clone()).map(|_| chain)
    }

    /// Stores a record, and only then makes it the head.
    pub(crate) fn advance(&self, Snapshot { digest, record }: &Snapshot) -> Result<()> {
        self.store.clone().put(Shelf::Values, &record.to_value())?;
        self.store.write(
            &file(&record.name, "head.json"),
            &value!({ "contract": HEAD, "name": &record.name, "record": *digest }),
        )
    }

    fn head_digest(&self, name: &str) -> Result<Option<Digest>> {
        check_name("process", name)?;
        self.store.read(&file(name, "head.json"), |head| {
            document::read(head, HEAD).map(|Head { record, .. }| record)
        })
    }
}

impl Claim {
    /// The newest record.
    pub fn head(&self) -> &Snapshot {
        self.chain.head()
    }

    /// The latest receipt.
    pub fn receipt(&self) -> Option<&Receipt> {
        self.chain.latest_receipt()
    }

    /// Retires the process: it is never dispatched again, and keeps its records.
    pub fn abandon(&self) -> Result<()> {
        let marker = value!({ "contract": "algal.process-abandonment.v1", "record": self.head().digest });
        self.processes.store.write(&file(&self.head().record.name, "abandoned.json"), &marker)
    }
}

pub(crate) fn file(name: &str, below: &str) -> String {
    format!("processes/{name}/{below}")
}

fn unknown(name: &str) -> Error {
    Error::new(ErrorCode::StoreMiss, format!("there is no process `{name}` in this store"))
}

fn about(name: &str) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.code, format!("process `{name}`: {}", error.message))
}

fn own(name: &str, head: Snapshot) -> Result<Snapshot> {
    let message = || format!("the head of `{name}` is a record of `{}`", head.record.name);
    if head.record.name == name { Ok(head) } else { Err(Error::new(ErrorCode::ReceiptMismatch, message())) }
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
