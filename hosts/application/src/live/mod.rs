//! An application in its folder and its store. This is the only part that reads the world, or runs anything in it.

mod commit;
mod proposal;
mod scopes;
mod steps;
mod work;

use std::path::{Path, PathBuf};

use algal::store::{Chain, Database, Store};
use algal::{Digest, Error, ErrorCode, Host, LoadError, Program, Result, RunOptions, Value, value};

pub use self::commit::{Changed, Operation};
pub use self::proposal::Candidate;
pub use self::steps::Series;
use crate::account::{self, Account, Explanation, Moment};
use crate::archive::{self, Audit};
use crate::folder::{self, Compiled, Definition, FILE_NAME};
use crate::kernel::{Head, Kernel, refuse};
use crate::stored::{Event, Memory, Revision, failure_slot};
use crate::transition;

/// A store holds one application, so that it is found even while its `application.toml` is being edited.
const CHAIN: &str = "application";

/// The application of one folder. Its programs come from the store, and only its tools and models from the folder's
/// `algal.toml`: editing a file changes nothing until that has been proposed and activated.
pub struct Application {
    folder: PathBuf,
    host: Host,
    options: RunOptions,
    store: Database,
    chain: Chain,
    kernel: Kernel<'static>,
}

/// Which record to withdraw, and why.
#[derive(Clone, Debug)]
pub struct Withdrawal<'a> {
    /// The name of a probe or a procedure, or the digest of a record or its start.
    pub record: &'a str,
    /// For the history.
    pub reason: &'a str,
}

impl Application {
    /// It reads and writes nothing yet. `options` are for each run.
    ///
    /// # Errors
    ///
    /// If the host has no store.
    pub fn at(folder: &Path, host: &Host, options: RunOptions) -> Result<Application> {
        let store = host.store()?;
        let objects = store.clone();
        let kernel = Kernel::new(move |shelf, digest| objects.get(shelf, digest))?;
        Ok(Application {
            folder: folder.into(),
            host: host.clone(),
            options,
            chain: store.chain(CHAIN),
            store,
            kernel,
        })
    }

    /// Makes the folder as it is now the first revision.
    pub fn start(&self, operation: &Operation) -> Result<Changed, LoadError> {
        let (edition, cases) = folder::read(&self.folder, &self.host)?;
        let revision = self.kernel.put_revision(&edition, &cases)?;
        Ok(self.begin(operation, revision)?)
    }

    /// Adds facts that no query reads, and that policies, views and probes may. They are records by relation.
    pub fn suppose(&self, operation: &Operation, facts: &Value) -> Result<Changed> {
        self.change(operation, value!({ "suppose": facts }), |_| Ok(Event::Suppose { facts: facts.clone() }))
    }

    /// Takes back an observation or a hypothesis. The history keeps it.
    pub fn withdraw(
        &self,
        operation: &Operation,
        Withdrawal { record, reason }: Withdrawal,
    ) -> Result<Changed> {
        self.change(operation, value!({ "withdraw": record, "reason": reason }), |head| {
            let records = self.kernel.get::<Memory>(head.state.memory)?.records;
            let is_its_result =
                |slot: &&String| slot.split(':').next() == Some(record) && **slot != failure_slot(record);
            let record = match Vec::from_iter(records.keys().filter(is_its_result).map(|slot| records[slot]))
                [..]
            {
                [] => by_prefix("record in the memory", record, records.into_values())?,
                [only] => only,
                _ => return refuse(format!("`{record}` has a record for each row; name one by its digest")),
            };
            Ok(Event::Withdraw { record, reason: reason.into() })
        })
    }

    /// Forgets the failures and withdrawals of a probe, a procedure or a policy, so that it is run again.
    pub fn retry(&self, operation: &Operation, name: &str) -> Result<Changed> {
        self.change(operation, value!({ "retry": name }), |_| Ok(Event::Retry { name: name.into() }))
    }

    /// Replays the evaluation that the last change recorded, and makes a revision that it accepted the active one. By
    /// default that is its candidate; an alternative is named by its digest, or the start of that.
    pub fn activate(&self, operation: &Operation, revision: Option<&str>) -> Result<Changed> {
        self.change(operation, value!({ "activate": revision.unwrap_or_default() }), |head| {
            let named =
                revision.map(|it| by_prefix("retained revision", it, head.state.retained.iter().copied()));
            Ok(Event::Activate { revision: transition::accepted(&self.kernel, head, named.transpose()?)?.1 })
        })
    }

    /// Makes the revision before the active one again. Nothing that has been done is undone.
    pub fn roll_back(&self, operation: &Operation) -> Result<Changed> {
        self.change(operation, value!({ "rollback": null }), |_| Ok(Event::Rollback {}))
    }

    /// The digest of the latest state or, with `at`, of the one with that number or digest.
    pub fn find(&self, at: Option<&str>) -> Result<Digest> {
        let mut head = self.head()?;
        let Some(at) = at else { return Ok(head.digest) };
        let (number, start) = (at.parse::<u64>().ok(), hex_start(at));
        loop {
            if number == Some(head.state.sequence)
                || start.is_some_and(|it| head.digest.hex().starts_with(it))
            {
                return Ok(head.digest);
            }
            let absent =
                || Error::new(ErrorCode::StoreMiss, format!("the application has no state `{at:.80}`"));
            head = self.kernel.head(head.state.previous.ok_or_else(absent)?)?;
        }
    }

    /// All that one state holds and implies. It looks at no scope, so it is the same whenever it is asked for, but for
    /// how its processes stand.
    pub fn account(&self, state: Digest) -> Result<Account> {
        let mut account = account::of(&self.kernel, &self.kernel.head(state)?)?;
        for work in &mut account.work {
            work.progress = self.progress(&work.intent)?;
        }
        Ok(account)
    }

    /// Why a goal or a procedure stands as it does in one state.
    pub fn why(&self, state: Digest, name: &str) -> Result<Explanation> {
        Ok(account::explain(&self.kernel, &self.kernel.head(state)?, Some(name))?.remove(0))
    }

    /// The same for each goal, and then each procedure.
    pub fn explanations(&self, state: Digest) -> Result<Vec<Explanation>> {
        account::explain(&self.kernel, &self.kernel.head(state)?, None)
    }

    /// A state and those before it, the newest first.
    pub fn history(&self, state: Digest, most: usize) -> Result<Vec<Moment>> {
        account::history(&self.kernel, state, most)
    }

    /// The whole history up to a state, as a document that [`verify`](crate::verify) checks.
    pub fn export(&self, state: Digest) -> Result<String> {
        archive::export(state, |shelf, digest| self.store.get(shelf, digest))
    }

    /// Checks the whole history where it is stored.
    pub fn audit(&self) -> Result<Audit> {
        archive::audit(self.head()?.digest, |shelf, digest| self.store.get(shelf, digest))
    }

    /// The path and the text of each file of a revision that the folder does not have just so.
    pub fn differences(&self, revision: Digest) -> Result<Vec<(String, String)>> {
        let files = self.kernel.get::<Revision>(revision)?.files.into_iter();
        Ok(files
            .filter(|(path, text)| folder::text_in(&self.folder, path).as_deref() != Some(text))
            .collect())
    }

    /// Where the files of a state's revision are in the folder, with its cases and what its scopes name.
    pub fn files(&self, state: Digest) -> Result<Vec<PathBuf>> {
        let edition = self.kernel.edition(self.kernel.head(state)?.state.revision)?;
        let cases = edition.definition.evaluation.cases.values().map(|path| &**path);
        let own = edition.files.keys().map(String::as_str).chain(cases).map(|path| self.folder.join(path));
        Ok(own.chain(self.watched(state)?).collect())
    }

    /// The files and folders that the scopes of a state's revision name.
    pub fn watched(&self, state: Digest) -> Result<Vec<PathBuf>> {
        let edition = self.kernel.edition(self.kernel.head(state)?.state.revision)?;
        Ok(edition
            .definition
            .scopes
            .values()
            .flat_map(|it| &it.files)
            .map(|path| self.folder.join(path))
            .collect())
    }

    /// The fact that a literal such as `runner("make")` states, as [`suppose`](Self::suppose) takes it.
    pub fn fact(&self, literal: &str) -> Result<Value, LoadError> {
        let edition = self.kernel.edition(self.head()?.state.revision)?;
        Ok(edition.schema.read(&algal::memory::Goal::parse(literal)?.to_value()).or_else(refuse)?)
    }

    fn head(&self) -> Result<Head> {
        let folder = self.folder.display();
        let Some(digest) = self.chain.head()? else {
            let why = match self.folder.join(FILE_NAME).is_file() {
                true => format!("the application in {folder} has not been started"),
                false => format!("{folder} has no {FILE_NAME}"),
            };
            return Err(Error::new(ErrorCode::StoreMiss, why));
        };
        let head = self.kernel.head(digest)?;
        // Or one application would run with the tools of another.
        let stored = self.kernel.edition(head.state.revision)?.definition.name.clone();
        match folder::text_in(&self.folder, FILE_NAME).map(|text| Definition::parse(&text)) {
            None => refuse(format!("{folder} has no {FILE_NAME}")),
            Some(Ok(Definition { name, .. })) if name != stored => {
                refuse(format!("the store holds the application `{stored}`, and {folder} is `{name}`"))
            }
            Some(_) => Ok(head),
        }
    }

    /// A stored program, under the folder's `algal.toml`.
    fn housed(&self, compiled: &Compiled) -> Result<Program> {
        Ok(compiled.program.housed_in(&self.folder)?)
    }
}

/// Enough of a digest to tell it from a number or a name.
fn hex_start(text: &str) -> Option<&str> {
    Some(text.trim_start_matches("sha256:"))
        .filter(|it| it.len() >= 8 && it.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn by_prefix(noun: &str, text: &str, all: impl Iterator<Item = Digest>) -> Result<Digest> {
    match Vec::from_iter(all.filter(|it| hex_start(text).is_some_and(|start| it.hex().starts_with(start))))[..]
    {
        [only] => Ok(only),
        [] => Err(Error::new(ErrorCode::StoreMiss, format!("there is no {noun} for `{text:.80}`"))),
        _ => refuse(format!("more than one {noun} starts with `{text}`")),
    }
}
