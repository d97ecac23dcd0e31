//! The command's side of a batch: it hands rows to the parent a page at a time, and follows each child.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use algal::process::Mailboxes;
use algal::relay::Parcel;
use algal::{Arguments, Error, ErrorCode, Host, Prices, Program, Result, Run, Spending, Value};
use algal_cli::kit;
use algal_foundry::batch::{Elsewhere, Remote};
use temporalio_client::errors::WorkflowUpdateError;
use temporalio_client::{WorkflowIdConflictPolicy, WorkflowStartOptions};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::parent::{BatchWorkflow, Opening, Row};
use crate::client::{Patience, Temporal, Watch, failed};
use crate::limits::{self, PAYLOAD_BYTES, size_of};
use crate::protocol::{Contract, Stage, Start, signal};

const ROWS_IN_A_PAGE: usize = 100;

type Order = (Row, oneshot::Sender<Result<()>>);

pub struct Sender {
    runtime: Handle,
    parent: Parent,
    orders: mpsc::UnboundedSender<Order>,
    program: Program,
    namespace: String,
    retention: Duration,
    prices: Prices,
    spent: Mutex<Spending>,
    told: kit::Notices,
}

#[derive(Clone)]
struct Parent {
    temporal: Temporal,
    id: String,
    opening: Opening,
}

impl Sender {
    pub fn new(runtime: &Handle, temporal: Temporal, host: &Host, program: &Program) -> Result<Sender> {
        // As in a local batch, the rows go side by side, and the requests of each in turn.
        let start = Start {
            contract: Contract::First,
            args: Value::Null,
            jobs: 1,
            program: Parcel::of(host, program)?,
        };
        let opening = Opening { start, task_seconds: limits::check(host, program)?.as_secs(), started: 0 };
        limits::check_payload("the program and its source", &opening)?;
        let (namespace, retention) = runtime.block_on(temporal.memory())?;
        // No process's name has a full stop.
        let id = format!("batch.{}.{}", program.name(), &Mailboxes::random()?.hex()[..16]);
        let (parent, (orders, taken)) = (Parent { temporal, id, opening }, mpsc::unbounded_channel());
        runtime.spawn(parent.clone().feed(taken));
        let (runtime, program, prices) = (runtime.clone(), program.clone(), host.prices(program)?);
        Ok(Sender {
            runtime,
            parent,
            orders,
            program,
            namespace,
            retention,
            prices,
            spent: Mutex::default(),
            told: kit::Notices::default(),
        })
    }

    /// An obstacle is for the workers to outlast, so the row is waited for.
    async fn remote(&self, name: &str) -> Result<Remote> {
        let temporal = &self.parent.temporal;
        let is_enough = |stage: &Stage| match stage {
            Stage::Waiting { what, reason } if what == "retry" => {
                self.tell(format!("rows wait: {reason}"));
                false
            }
            _ => true,
        };
        let watch =
            Watch { first_look: Duration::from_secs(1), is_enough: &is_enough, tell: &|it| self.tell(it) };
        let look = temporal.rest(name, watch).await?;
        Ok(match look.status.stage {
            Stage::Uncertain { .. } => Remote::Uncertain,
            Stage::Abandoned { .. } => Remote::Abandoned,
            _ => temporal
                .run(name, look, Some(&self.program))
                .await?
                .map_or(Remote::Uncertain, |it| Remote::Ran(Box::new(it))),
        })
    }

    fn tell(&self, news: String) {
        if self.told.is_news(&news) {
            kit::note(&news);
        }
    }

    fn count(&self, run: &Run) {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner) += self.prices.of(run.receipt());
    }
}

impl Elsewhere for Sender {
    fn follow(&self, name: &str) -> Result<Option<Remote>> {
        self.runtime.block_on(async {
            match self.parent.temporal.exists(name).await? {
                true => self.remote(name).await.map(Some),
                false => Ok(None),
            }
        })
    }

    fn start(&self, name: &str, arguments: &Arguments) -> Result<Remote> {
        let start = Start { args: arguments.as_map().into(), ..self.parent.opening.start.clone() };
        limits::check_payload("the program, its source and a row", &start)?;
        let (reply, replied) = oneshot::channel();
        _ = self.orders.send((Row { name: name.into(), args: start.args.clone() }, reply));
        let remote = self.runtime.block_on(async {
            replied.await.map_err(failed)??;
            self.remote(name).await
        });
        remote.inspect(|it| {
            if let Remote::Ran(run) = it {
                self.count(run)
            }
        })
    }

    fn identity(&self) -> &str {
        &self.namespace
    }

    fn memory(&self) -> Duration {
        self.retention
    }

    fn spent(&self) -> Spending {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn command(&self) -> &'static str {
        "algal-temporal"
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let handle = self.parent.temporal.client.get_workflow_handle::<BatchWorkflow>(&self.parent.id);
        _ = self.runtime.block_on(handle.signal(BatchWorkflow::close, signal(&()), Default::default()));
    }
}

impl Parent {
    /// One update is under way at a time, with as many rows as have gathered and as fit in one workflow task.
    async fn feed(self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let (mut waiting, own) = (Vec::<Order>::new(), size_of(&self.opening));
        while !waiting.is_empty() || orders.recv_many(&mut waiting, ROWS_IN_A_PAGE).await > 0 {
            let sums = waiting.iter().scan(0, |sum, (row, _)| {
                *sum += own + size_of(row);
                Some(*sum)
            });
            let fitting = sums.take_while(|sum| *sum <= PAYLOAD_BYTES).count().max(1);
            let (rows, replies): (Vec<_>, Vec<_>) = waiting.drain(..fitting).unzip();
            let handed = self.hand_over(rows).await;
            replies.into_iter().for_each(|reply| _ = reply.send(handed.clone()));
        }
    }

    async fn hand_over(&self, rows: Vec<Row>) -> Result<()> {
        let Temporal { client, queue } = &self.temporal;
        let mut patience = Patience::default();
        loop {
            let handle = client.get_workflow_handle::<BatchWorkflow>(&self.id);
            let update = handle.execute_update(BatchWorkflow::rows, rows.clone(), Default::default());
            match self.temporal.with_notice(update, &|it| kit::note(&it)).await {
                Ok(refusal) => return refusal.map_or(Ok(()), |it| Err(Error::new(ErrorCode::IoFailed, it))),
                Err(WorkflowUpdateError::NotFound(_)) => {
                    let options = WorkflowStartOptions::new(queue, &self.id)
                        .id_conflict_policy(WorkflowIdConflictPolicy::UseExisting);
                    if let Err(error) =
                        client.start_workflow(BatchWorkflow::run, self.opening.clone(), options.build()).await
                    {
                        patience.bear(error).await?;
                    }
                }
                Err(error) => patience.bear(error).await?,
            }
        }
    }
}
