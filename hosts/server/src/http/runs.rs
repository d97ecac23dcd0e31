//! The routes of plain runs, and of the images that they take.

use std::convert::Infallible;
use std::sync::Arc;

use algal::contract::image::MAX_BYTES;
use algal::{Listener, Value, client, value};
use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use tokio::sync::{mpsc, oneshot};

use super::wire::{self, Answer, At, Json};
use crate::access::Caller;
use crate::refusal::{Refusal, Result};
use crate::service::{CancelOnDrop, Search};

pub(super) async fn run(
    State(site): At,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    caller.check_may_run()?;
    let (service, client) = (&site.service, CancelOnDrop::default());
    let (served, slot, cancel) = (service.catalog.get(&name)?, service.slot()?, client.0.clone());
    if served.conduct.writes && wire::idempotency_key(&headers)?.is_some() {
        let route = format!("/v1/programs/{name}/processes");
        return Err(Refusal::invalid(format!(
            "a retry of this run would write again, whatever its Idempotency-Key; use {route}"
        )));
    }
    let given = wire::object(body).await?;
    let accepted = headers.get(header::ACCEPT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    if !accepted.to_lowercase().contains("text/event-stream") {
        let running = service.in_slot(slot, move |it| it.run(it.ready(&served, &given)?, cancel, None));
        return Ok(Json(running.await?).into_response());
    }
    // A run's limits bound its events, so a slow reader need not hold it up.
    let ((sender, events), (begin, begun)) = (mpsc::unbounded_channel(), oneshot::channel());
    let running = service.in_slot(slot, move |service| {
        let ready = service.ready(&served, &given)?;
        _ = begin.send(());
        let teller = sender.clone();
        let listener: Listener = Arc::new(move |event| {
            let Some(event) = client::event(event) else { return };
            _ = teller.send(frame(event.get("event").and_then(Value::as_str).unwrap_or_default(), &event));
        });
        _ = sender.send(match service.run(ready, cancel, Some(listener)) {
            Ok(run) => frame("result", &run),
            Err(refusal) => frame("error", &refusal.to_value()),
        });
        Ok(())
    });
    // What stops it from beginning still gets its own status.
    if begun.await.is_err() {
        running.await?;
    }
    let frames = stream::unfold((events, client), async |(mut events, client)| {
        Some((Ok::<_, Infallible>(events.recv().await?), (events, client)))
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(frames).keep_alive(KeepAlive::default())).into_response())
}

fn frame(name: &str, data: &Value) -> Event {
    Event::default().event(name).data(data.canonical())
}

pub(super) async fn keep_image(State(site): At, Extension(caller): Extension<Caller>, body: Body) -> Answer {
    caller.check_may_run()?;
    let busy = |_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many images are being sent at once");
    let _turn = site.uploads.try_acquire().map_err(busy)?;
    let bytes = wire::bytes(body, MAX_BYTES).await?;
    site.service.errand(move |it| Ok(Json(value!({ "image": it.host.image(&bytes)? })))).await
}

pub(super) async fn list(State(site): At, Query(search): Query<Search>) -> Answer {
    site.service.errand(move |it| it.runs(&search)).await.map(Json)
}

pub(super) async fn show(State(site): At, Path(id): Path<String>) -> Answer {
    site.service.errand(move |it| it.kept_run(&id)).await.map(Json)
}
