//! What a worker does for a workflow, with the models and tools of its own folder.
#![expect(dead_code, reason = "`#[activities]` makes a constant for each, and workflows use the protocol's")]

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use algal::relay::{Errand, Letter, Performed, Tools};
use algal::{Digest, Error, ErrorCode, Host, Program, RunOptions};
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::client::Temporal;
use crate::programs;
use crate::protocol::activity::{self, OrLack};
use crate::protocol::{Call, Carried, Document, Routing, Way, spelled};

pub const HEARTBEAT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Activities {
    pub host: Host,
    pub temporal: Temporal,
    /// The task queue of each executor that has a rate.
    pub queues: BTreeMap<String, String>,
}

#[activities]
impl Activities {
    #[activity(definition = activity::Admit)]
    pub async fn admit(
        self: Arc<Self>,
        context: ActivityContext,
        program: Digest,
    ) -> Result<OrLack<Tools>, ActivityError> {
        let program = self.program(&context, program).await;
        Ok(spawn_blocking(move || self.host.relayed_tools(&program?)).await?.map_err(spelled))
    }

    #[activity(definition = activity::Route)]
    pub async fn route(
        self: Arc<Self>,
        context: ActivityContext,
        routing: Routing,
    ) -> Result<OrLack<Way>, ActivityError> {
        let (program, host) = (self.program(&context, routing.program).await, self.host.clone());
        let target = spawn_blocking(move || host.target(&program?, &routing.route)).await?;
        Ok(target
            .map(|target| Way { queue: self.queues.get(&*target.executor).cloned(), target })
            .map_err(spelled))
    }

    #[activity(definition = activity::Model)]
    pub async fn model(
        self: Arc<Self>,
        context: ActivityContext,
        call: Call,
    ) -> Result<Performed, ActivityError> {
        beating(&context, self.perform(&context, call)).await
    }

    #[activity(definition = activity::Read)]
    pub async fn read(
        self: Arc<Self>,
        context: ActivityContext,
        call: Call,
    ) -> Result<Performed, ActivityError> {
        beating(&context, self.perform(&context, call)).await
    }

    #[activity(definition = activity::Write)]
    pub async fn write(
        self: Arc<Self>,
        context: ActivityContext,
        call: Call,
    ) -> Result<Performed, ActivityError> {
        beating(&context, self.perform(&context, call)).await
    }

    #[activity(definition = activity::Mail)]
    pub async fn mail(
        self: Arc<Self>,
        context: ActivityContext,
        call: Call,
    ) -> Result<Performed, ActivityError> {
        let send = async {
            let errand = self.errand(&context, call.errand).await?;
            let letter = Letter::of(&errand)?;
            self.temporal.send(&letter).await.map(|()| letter.delivered(&errand))
        };
        Ok(beating(&context, send)
            .await
            .unwrap_or_else(|obstacle: Error| Performed::obstructed(obstacle.message)))
    }
}

impl Activities {
    async fn perform(
        &self,
        context: &ActivityContext,
        Call { program, repeatable, errand }: Call,
    ) -> Result<Performed, ActivityError> {
        let (program, errand) =
            match (self.program(context, program).await, self.errand(context, errand).await) {
                (Ok(program), Ok(errand)) => (program, errand),
                (Err(lack), _) | (_, Err(lack)) => return Ok(Performed::obstructed(lack.message)),
            };
        let (host, options) =
            (self.host.clone(), RunOptions { whole_answers: true, ..RunOptions::default() });
        Ok(spawn_blocking(move || host.perform(&program, &errand, repeatable, &options)).await?)
    }

    /// A call carries only its digest. The workflow's first event has the rest.
    async fn program(&self, context: &ActivityContext, digest: Digest) -> algal::Result<Program> {
        match programs::known(digest) {
            Some(program) => Ok(program),
            None => Ok(programs::open(&self.temporal.start_of(name(context)).await?.program).1),
        }
    }

    async fn errand(&self, context: &ActivityContext, carried: Carried) -> algal::Result<Errand> {
        let turn = match carried {
            Carried::Whole(errand) => return Ok(*errand),
            Carried::ByTurn(turn) => turn,
        };
        let found: Option<Errand> = self.temporal.read(name(context), Document::Errand(turn)).await?;
        found.ok_or_else(|| Error::new(ErrorCode::StoreMiss, "the process no longer needs this call"))
    }
}

fn name(context: &ActivityContext) -> &str {
    context.info().workflow_id.as_deref().unwrap_or_default()
}

async fn beating<T>(context: &ActivityContext, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        match timeout(HEARTBEAT, work.as_mut()).await {
            Ok(done) => return done,
            Err(_) => _ = context.record_heartbeat(()).await,
        }
    }
}
