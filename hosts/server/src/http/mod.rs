//! The routes, and who may take each.

mod door;
mod guard;
mod mailboxes;
mod openapi;
mod pages;
mod processes;
mod runs;
mod wire;

use std::io;
use std::sync::Arc;

use algal::process::Mailboxes;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, delete, get, post};
use axum::{Extension, Router, middleware};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

pub use self::door::Door;
use self::wire::{Answer, Json};
use crate::access::Caller;
use crate::mcp::Tools;
use crate::pages::Pages;
use crate::refusal::{Refusal, Result};
use crate::service::Service;

pub(crate) async fn serve(door: Door, service: Arc<Service>, pages: Box<dyn Pages>) -> io::Result<()> {
    let Door { listener, tokens, hosts } = door;
    let seal = Mailboxes::random().map_err(io::Error::other)?;
    let site = Arc::new(wire::Site::new(service.clone(), pages, tokens, hosts, seal));
    door::admit(listener, router(site), service.stopping.clone(), service.idle()).await
}

fn router(site: wire::Shared) -> Router {
    let guarded = Router::new()
        .route(
            "/openapi.json",
            get(async |State(site): wire::At| Json(openapi::document(&site.service.catalog))),
        )
        .route("/mcp", any(mcp))
        .route("/v1/me", get(me))
        .route("/v1/programs", get(async |State(site): wire::At| Json(site.service.catalog.to_value())))
        .route("/v1/programs/{name}/runs", post(runs::run))
        .route("/v1/programs/{name}/processes", post(processes::start))
        .route("/v1/images", post(runs::keep_image))
        .route("/v1/runs", get(runs::list))
        .route("/v1/runs/{id}", get(runs::show))
        .route("/v1/processes", get(processes::list))
        .route("/v1/processes/{name}", get(processes::show))
        .route("/v1/processes/{name}/evidence", get(processes::evidence))
        .route("/v1/processes/{name}/decisions", post(processes::decide))
        .route("/v1/processes/{name}/settlements", post(processes::settle))
        .route("/v1/approvals", get(processes::pending))
        .route("/v1/events", get(processes::events))
        .route("/v1/mailboxes", get(mailboxes::list).post(mailboxes::create))
        .route("/v1/mailboxes/{name}/messages", get(mailboxes::oldest).post(mailboxes::send))
        .route("/v1/mailboxes/{name}/messages/{id}", delete(mailboxes::remove))
        .merge(pages::guarded())
        .fallback(async || Refusal::missing("there is no such route; /openapi.json lists them"))
        .layer(middleware::from_fn_with_state(site.clone(), guard::check_token));
    guarded
        .merge(pages::public())
        .layer(middleware::from_fn_with_state(site.clone(), guard::check_names))
        // A probe calls the machine by whatever name its own network has for it.
        .route("/healthz", get(async || Json(algal::value!({ "ok": true }))))
        .layer(middleware::map_response(wire::finish))
        .with_state(site)
}

async fn me(State(site): wire::At, Extension(caller): Extension<Caller>) -> Answer {
    Ok(Json(caller.to_value(&site.service.catalog.project())))
}

/// Each request stands alone, so no session outlives its token or fills the memory.
async fn mcp(
    State(site): wire::At,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<Response> {
    caller.check_may_run()?;
    let (head, body) = request.into_parts();
    let body = wire::bytes(body, wire::MOST_BYTES).await?;
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let tools = Tools(site.service.clone());
    let endpoint = StreamableHttpService::new(
        move || Ok(tools.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    Ok(endpoint.handle(Request::from_parts(head, axum::body::Body::from(body))).await.into_response())
}
