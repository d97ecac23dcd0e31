//! The programs as MCP tools. No tool decides, settles or sends mail, so an agent cannot approve its own work.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use algal::process::{Process, Wait};
use algal::{Value, client, value};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use crate::catalog::Served;
use crate::refusal::{Refusal, Result};
use crate::service::{CancelOnDrop, Naming, Service};

/// No program's name has a `-`.
const STATUS: &str = "process-status";
/// How long a call waits for a process to end or to wait, before it says that it is still running.
const PATIENCE: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub(crate) struct Tools(pub(crate) Arc<Service>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

pub(crate) async fn serve_stdio(service: Arc<Service>) -> io::Result<()> {
    let session = async {
        match Tools(service.clone()).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            Err(rmcp::service::ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    let drained = async {
        service.stopping.cancelled().await;
        service.idle().await;
        // For the last answers to be written.
        sleep(4 * GLANCE).await;
    };
    tokio::select! {
        ended = session => ended,
        () = drained => Ok(()),
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("algal", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let programs = self.0.catalog.all().map(|it| tool(it));
        Ok(ListToolsResult::with_all_items(programs.chain(self.has_processes().then(status_tool)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let served = self.0.catalog.get(&request.name).ok();
        if served.is_none() && !(request.name == STATUS && self.has_processes()) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        }
        let call = async {
            let given = algal::to_value(&request.arguments.unwrap_or_default())?;
            match served {
                Some(served) if served.conduct.waits => self.start(served, given).await,
                Some(served) => self.run(served, given).await,
                None => self.status(algal::from_value::<Named>(&given)?.name).await,
            }
        };
        let called = context.ct.run_until_cancelled(call).await;
        let called = called.unwrap_or_else(|| Err(Refusal::conflict("the call was cancelled")));
        Ok(called
            .unwrap_or_else(|refusal| CallToolResult::error(vec![ContentBlock::text(refusal.message)]))
            .into())
    }
}

impl Tools {
    fn has_processes(&self) -> bool {
        self.0.catalog.all().any(|it| it.conduct.waits)
    }

    async fn run(&self, served: Arc<Served>, given: Value) -> Result<CallToolResult> {
        let caller = CancelOnDrop::default();
        let cancel = caller.0.clone();
        let running =
            self.0.in_slot(self.0.slot()?, move |it| it.run(it.ready(&served, &given)?, cancel, None));
        // A receipt would fill a model's context. Its id leads to it.
        let run = without(&running.await?, "receipt");
        Ok(result(&run, run.get("outcome").and_then(Value::as_str) != Some("complete")))
    }

    async fn start(&self, served: Arc<Served>, given: Value) -> Result<CallToolResult> {
        let (process, _) = self.0.errand(move |it| it.start(&served, &given, Naming::Random)).await?;
        self.status(process.name().into()).await
    }

    async fn status(&self, name: String) -> Result<CallToolResult> {
        let until = Instant::now() + PATIENCE;
        loop {
            let (name, is_last) = (name.clone(), Instant::now() >= until || self.0.stopping.is_cancelled());
            let look = move |service: &Service| {
                let process = service.open(&name)?;
                if service.catalog.get(&process.program().name()).is_ok() {
                    service.adopt(&name);
                }
                let is_moving = process.was_running() || process.standing().waits_for == Some(Wait::Start);
                (is_last || !is_moving).then(|| for_agent(&process)).transpose()
            };
            if let Some(process) = self.0.errand(look).await? {
                return Ok(result(&process, process.get("failure").is_some()));
            }
            sleep(GLANCE).await;
        }
    }
}

/// An agent is told the question, and not the digest that a decision needs.
fn for_agent(process: &Process) -> Result<Value> {
    let described = client::process(process)?;
    let question = described.get("question").map(|it| without(it, "proposal"));
    let members = described.as_map().cloned().unwrap_or_default();
    Ok(question.into_iter().fold(members, |all, question| all.with("question", question)).into())
}

fn without(object: &Value, key: &str) -> Value {
    object.as_map().map(|it| it.without(key)).unwrap_or_default().into()
}

fn result(answer: &Value, has_failed: bool) -> CallToolResult {
    let answer = object(answer).into();
    if has_failed { CallToolResult::structured_error(answer) } else { CallToolResult::structured(answer) }
}

fn tool(served: &Served) -> Tool {
    let Served { signature, conduct, .. } = served;
    let own =
        served.description().map_or_else(|| format!("Runs the program `{}`.", signature.name), String::from);
    let (description, required) = match conduct.waits {
        true => (
            format!(
                "{own}\n\nThis starts a process, which may wait for a person, a message or a timer. Do not call it \
                 again for the same work: pass the `name` in its answer to `{STATUS}`."
            ),
            value!(["name", "status"]),
        ),
        false => (own, value!(["outcome"])),
    };
    let output = value!({ "type": "object", "properties": { "result": signature.output_schema() }, "required": required });
    Tool::new(signature.name.clone(), description, object(&signature.input_schema()))
        .with_raw_output_schema(object(&output).into())
        .with_annotations(ToolAnnotations::new().read_only(!conduct.writes && !conduct.waits))
}

fn status_tool() -> Tool {
    let description =
        "Says where a process stands: what it waits for, or its result. Only a person can approve it.";
    let input = value!({
        "type": "object", "properties": { "name": { "type": "string" } }, "required": ["name"],
        "additionalProperties": false,
    });
    Tool::new(STATUS, description, object(&input)).with_annotations(ToolAnnotations::new().read_only(true))
}

fn object(value: &Value) -> JsonObject {
    serde_json::from_str(&value.canonical()).unwrap_or_default()
}
