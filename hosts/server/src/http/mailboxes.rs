//! The routes of mailboxes.

use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::HeaderMap;

use super::wire::{self, Answer, At, Json};
use crate::access::Caller;
use crate::service::{Letter, NewMailbox};

pub(super) async fn list(State(site): At, Extension(caller): Extension<Caller>) -> Answer {
    site.service.errand(move |it| it.mailboxes(&caller)).await.map(Json)
}

pub(super) async fn create(State(site): At, Extension(caller): Extension<Caller>, body: Body) -> Answer {
    caller.check_may_approve()?;
    let new: NewMailbox = wire::form(body).await?;
    site.service.errand(move |it| it.create_mailbox(&new)).await.map(Json)
}

pub(super) async fn send(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    caller.check_may_approve()?;
    let (key, letter) = (wire::idempotency_key(&headers)?, wire::form::<Letter>(body).await?);
    site.service.errand(move |it| it.send(&caller, &name, &letter, key.as_deref())).await.map(Json)
}

pub(super) async fn oldest(State(site): At, Path(name): Path<String>) -> Answer {
    site.service.errand(move |it| it.oldest_message(&name)).await.map(Json)
}

pub(super) async fn remove(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path((name, id)): Path<(String, String)>,
) -> Answer {
    caller.check_may_approve()?;
    site.service.errand(move |it| it.remove_message(&name, &id)).await.map(Json)
}
