//! One run for each row of a file, with the results in the rows' order.
//!
//! The store notes each row that has ended, under the name of the output. So a batch that is run again goes on.

mod durable;
mod elsewhere;
mod ending;
mod history;
mod output;
mod sheet;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use algal::contract::admit::Graph;
use algal::store::Store;
use algal::{
    Arguments, Digest, Error, ErrorCode, Field, Host, Map, Outcome, Prepared, Program, Receipt, Result,
    Signature, Value, value,
};

pub use self::elsewhere::{Elsewhere, Remote};
pub use self::ending::{Ending, State};
use self::history::History;
pub use self::history::Rerun;
use self::output::Output;
use crate::crew::{Crew, Halt, Past, Progress, Tried, Turn, locked};
use crate::table::{Row, Table, Wanted};

/// What to run.
pub struct Batch<'a> {
    /// Its store keeps the receipts.
    pub host: &'a Host,
    /// What is run for each row.
    pub program: &'a Program,
    /// CSV, TSV or JSON lines. `-` is standard input.
    pub rows: &'a Path,
    /// A table if its name ends in `.csv` or `.tsv`, and else JSON lines.
    pub out: &'a Path,
    /// For the parameters that a row gives no value.
    pub arguments: Arguments,
    /// What becomes of the rows that ended before.
    pub rerun: Rerun,
    /// Who runs the rows, if the host does not.
    pub elsewhere: Option<&'a dyn Elsewhere>,
    /// Hears of each row that has no result, with its number and its line, in order.
    pub on_trouble: &'a (dyn Fn(u64, u64, &Ending) + Sync),
}

/// How a batch ended.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Its last progress. The rows that are not done are left for the next time.
    pub progress: Progress,
    /// Of the rows with no result, those that wait: for a person, or for anything else.
    pub waiting: u64,
    /// Why it stopped early.
    pub halt: Option<Halt>,
}

struct Job {
    row: Row,
    key: Digest,
    arguments: Arguments,
    /// How it ended or stopped before.
    earlier: Option<Ending>,
}

struct Running<'a> {
    batch: &'a Batch<'a>,
    crew: Crew,
    signature: Signature,
    table: Table,
    history: History,
    graph: Arc<Graph>,
    /// A program that can write or wait is not run from this, but as a process for each row.
    prepared: Option<Prepared>,
    output: Mutex<Output<'a>>,
}

impl Batch<'_> {
    /// Runs the rows that have not ended yet, and writes all that have.
    ///
    /// # Errors
    ///
    /// Before any call, if a column is missing or the program cannot run. Later, if a file or the store is at fault.
    pub fn run(&self, crew: &Crew) -> Result<Summary> {
        let Batch { host, program, .. } = *self;
        let signature = program.signature();
        let table = self.table(&signature)?;
        let graph = host.admit(program)?.0;
        let mut is_durable = durable::is_needed(&graph);
        // A process would wait for a model that the host lacks.
        let prepare =
            || if is_durable { host.without_writes().prepare(program) } else { host.prepare(program) };
        let prepared = self.elsewhere.is_none().then(prepare).transpose()?;
        is_durable |= prepared.as_ref().map_or(Ok(false), Prepared::may_ask_coding_agent)?;
        let crew = crew.fit_for(&prepared)?;
        let history = History::open(self, is_durable.then(|| self.inputs(&table, &signature)))?;
        host.keep_program(program)?;
        let output = Mutex::new(Output::create(self, &table, &signature, history.noted())?);
        let prepared = prepared.filter(|_| !is_durable);
        Running { batch: self, crew, signature, table, history, graph, prepared, output }.finish()
    }

    /// What a row's arguments depend on, apart from its cells.
    fn inputs(&self, table: &Table, signature: &Signature) -> Digest {
        let columns = signature.inputs.iter().zip(table.presence()).filter(|(_, is_there)| *is_there);
        let spelled = |(Field { target, schema, .. }, _): (&Field, _)| {
            (target.to_string(), ["type", "format"].iter().filter_map(|it| schema.get(it)).collect::<Value>())
        };
        value!([columns.map(spelled).collect::<Map>(), self.arguments.as_map()]).digest()
    }

    fn table(&self, signature: &Signature) -> Result<Table> {
        let wanted = signature.inputs.iter().map(|input| {
            let has_default = input.optional || self.arguments.has(&input.target);
            Wanted {
                name: input.name.clone(),
                schema: input.schema.clone(),
                is_required: !has_default,
                has_default,
                is_given: self.arguments.has(&input.target),
            }
        });
        let table = Table::open(self.rows, wanted.collect())?;
        if table.presence().any(|is_there| is_there) || table.header.is_empty() {
            return Ok(table);
        }
        let message = format!(
            "{}: no column has the name of a parameter, so every run would be the same",
            self.rows.display()
        );
        Err(Error::new(ErrorCode::InputMissing, message))
    }
}

impl Running<'_> {
    fn finish(self) -> Result<Summary> {
        let (mut rows, mut seen) = (self.table.rows()?, HashMap::new());
        let mut next = |may_wait: bool| {
            while !(may_wait && locked(&self.output).is_far_behind()) {
                let Some(row) = rows.next().transpose()? else { break };
                if let Some(job) = self.job(row, &mut seen)? {
                    return Ok(Some(job));
                }
            }
            Ok(None)
        };
        let halt = self.crew.work(|| next(true), |job, turn| self.attempt(job, turn));
        // Rows further down may have ended before, and belong in the output all the same.
        let rest = (|| {
            locked(&self.output).stop_waiting()?;
            while next(false)?.is_some() {
                locked(&self.output).stop_waiting()?;
            }
            locked(&self.output).close()
        })();
        let (halt, (progress, waiting)) = (halt?, rest?);
        let spent = self.batch.elsewhere.map_or_else(|| self.crew.spent(), Elsewhere::spent);
        Ok(Summary { progress: Progress { spent, ..progress }, waiting, halt })
    }

    /// `None` for a row that needs no run. `seen` counts the rows with equal arguments, which are told apart by that
    /// and not by their place, so that a file may be sorted or added to.
    fn job(&self, row: Row, seen: &mut HashMap<u64, u32>) -> Result<Option<Job>> {
        let arguments = match self.arguments(&row) {
            Ok(arguments) => arguments,
            Err(error) => return self.put(&row, &Ending::refused(error), false).map(|()| None),
        };
        let digest = Value::from(arguments.as_map()).digest();
        let before = seen.entry(u64::from_str_radix(&digest.hex()[..16], 16).unwrap_or(0)).or_default();
        let key = value!([digest, u64::from(std::mem::replace(before, *before + 1))]).digest();
        let earlier = self.history.ending(key)?;
        locked(&self.output).expect(&row, earlier.as_ref());
        match &earlier {
            Some(ending) if ending.stands(self.batch.rerun) => self.put(&row, ending, true).map(|()| None),
            _ => Ok(Some(Job { row, key, arguments, earlier })),
        }
    }

    fn arguments(&self, row: &Row) -> Result<Arguments> {
        let Batch { host, program, arguments, .. } = self.batch;
        let mut arguments = arguments.clone();
        for (input, value) in self.signature.inputs.iter().zip(self.table.values(row, host)?) {
            match value {
                Some(value) => arguments.set(&input.target, value),
                None if input.optional || arguments.has(&input.target) => {}
                None => {
                    return Err(Error::new(ErrorCode::InputMissing, format!("it has no `{}`", input.name)));
                }
            }
        }
        crate::result::check_arguments(&arguments, program).map(|()| arguments)
    }

    fn attempt(&self, job: &mut Job, turn: &Turn) -> Result<Tried> {
        let name = || self.history.process_name(job.key);
        let (ending, receipt) = match (self.batch.elsewhere, &self.prepared) {
            (Some(elsewhere), _) => {
                let writes = |receipt: Option<&Receipt>| durable::writes(&self.graph, receipt);
                elsewhere::attempt(
                    elsewhere,
                    &self.history,
                    &name(),
                    &job.arguments,
                    job.earlier.as_ref(),
                    &writes,
                )?
            }
            (None, Some(prepared)) => self.run_plainly(prepared, job, turn)?,
            (None, None) => durable::attempt(self.batch, &name(), &job.arguments, turn)?,
        };
        let is_stopped = ending.outcome == State::Suspended && turn.was_stopped();
        // A failure stays on record until a retry has ended.
        let keeps_failure = is_stopped && job.earlier.as_ref().is_some_and(Ending::has_failed);
        let ending = match receipt.filter(|_| !keeps_failure) {
            Some(receipt) => self.history.keep(job.key, &receipt, ending)?,
            None => ending,
        };
        if !is_stopped {
            return self.put(&job.row, &ending, false).map(|()| Tried::Done);
        }
        let past = match &job.earlier {
            None => Past::Nothing,
            Some(_) if self.batch.rerun == Rerun::RetryFailed => Past::Retried,
            Some(_) => Past::Stopped,
        };
        if !keeps_failure {
            job.earlier = Some(ending);
        }
        Ok(Tried::Stopped(past))
    }

    fn run_plainly(&self, prepared: &Prepared, job: &Job, turn: &Turn) -> Result<(Ending, Option<Receipt>)> {
        let suspended =
            job.earlier.as_ref().filter(|it| it.outcome == State::Suspended).and_then(|it| it.receipt);
        let stored =
            suspended.map(|address| self.batch.host.store()?.receipt(address)).transpose()?.flatten();
        let run = match stored.filter(|it| {
            it.outcome == Outcome::Suspended && it.manifest_digest == prepared.program().digest()
        }) {
            Some(checkpoint) => prepared.resume(&checkpoint, &turn.options)?,
            None => prepared.run(job.arguments.clone(), &turn.options)?,
        };
        Ok((Ending::of(&run), Some(run.into_receipt())))
    }

    fn put(&self, row: &Row, ending: &Ending, is_reused: bool) -> Result<()> {
        let mut output = locked(&self.output);
        output.put(row, ending, is_reused)?;
        self.crew.tell(output.progress());
        Ok(())
    }
}
