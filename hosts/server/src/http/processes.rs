//! The routes of processes and their approvals.

use algal::client;
use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;

use super::wire::{self, Answer, At, Json};
use crate::access::Caller;
use crate::refusal::Result;
use crate::service::{DecisionRequest, Naming, Search, SettlementRequest};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    name: Option<String>,
}

pub(super) async fn start(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path(program): Path<String>,
    Query(Start { name }): Query<Start>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse> {
    caller.check_may_run()?;
    let served = site.service.catalog.get(&program)?;
    let naming = match (name, wire::idempotency_key(&headers)?) {
        (Some(name), _) => Naming::Given(name),
        (None, Some(key)) => Naming::Keyed { caller: caller.name, key },
        (None, None) => Naming::Random,
    };
    let given = wire::object(body).await?;
    let starting = site.service.errand(move |service| {
        let (process, is_new) = service.start(&served, &given, naming)?;
        let status = if is_new { StatusCode::ACCEPTED } else { StatusCode::OK };
        let location = [(header::LOCATION, format!("/v1/processes/{}", process.name()))];
        Ok((status, location, Json(client::process(&process)?)))
    });
    starting.await
}

pub(super) async fn decide(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    body: Body,
) -> Answer {
    caller.check_may_approve()?;
    let (slot, request) = (site.service.slot_for_person()?, wire::form::<DecisionRequest>(body).await?);
    site.service.in_slot(slot, move |it| it.decide(&caller, &name, request)).await.map(Json)
}

pub(super) async fn settle(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    body: Body,
) -> Answer {
    caller.check_may_approve()?;
    let (slot, request) = (site.service.slot_for_person()?, wire::form::<SettlementRequest>(body).await?);
    site.service.in_slot(slot, move |it| it.settle(&caller, &name, request)).await.map(Json)
}

pub(super) async fn show(State(site): At, Path(name): Path<String>) -> Answer {
    site.service.errand(move |it| Ok(client::process(&it.open(&name)?)?)).await.map(Json)
}

pub(super) async fn evidence(State(site): At, Path(name): Path<String>) -> Answer {
    site.service.errand(move |it| it.evidence(&name)).await.map(Json)
}

pub(super) async fn list(State(site): At, Query(search): Query<Search>) -> Answer {
    site.service.errand(move |it| it.list(&search)).await.map(Json)
}

pub(super) async fn pending(State(site): At, Query(search): Query<Search>) -> Answer {
    site.service.errand(move |it| it.pending(&search)).await.map(Json)
}

pub(super) async fn events(State(site): At, Query(search): Query<Search>) -> Answer {
    site.service.errand(move |it| it.events(&search)).await.map(Json)
}
