//! The routes that give HTML: the workbench, and the reports that it opens.

use std::time::Duration;

use algal::process::Time;
use algal::{Value, value};
use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde::{Deserialize, Serialize};

use super::wire::{self, Answer, At, Json, Shared};
use crate::access::is_same_secret;
use crate::pages::{Document, Shelf};
use crate::refusal::{Refusal, Result};
use crate::workbench::FILES;

const WORKBENCH_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";
/// A report has a policy of its own. This gives it an origin of its own too, far from the workbench's token.
const REPORT_POLICY: &str = "sandbox allow-scripts; frame-ancestors 'self'";
const LINK_LIFE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Process,
    Run,
    Evaluation,
    Application,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    kind: Kind,
    id: String,
}

/// A frame or a new tab can send no header, so this stands in for the token, for one page and a short time.
#[derive(Deserialize)]
struct Link {
    kind: Kind,
    id: String,
    until: i64,
    seal: String,
}

pub(super) fn public() -> Router<Shared> {
    Router::new()
        .route("/", get(async || file("index.html")))
        .route(
            "/workbench/palette.css",
            get(async |State(site): At| served("palette.css", site.pages.palette())),
        )
        .route("/workbench/{name}", get(async |Path(name): Path<String>| file(&name)))
        .route("/page", get(follow))
}

pub(super) fn guarded() -> Router<Shared> {
    let report = |kind| get(move |State(site): At, Path(id): Path<String>| page(site, Subject { kind, id }));
    let listing = |key, shelf| get(move |State(site): At| documents(site, key, shelf));
    Router::new()
        .route("/v1/links", post(link))
        .route("/v1/evaluations", listing("evaluations", Shelf::Evaluations))
        .route("/v1/applications", listing("applications", Shelf::Applications))
        .route("/v1/processes/{name}/report", report(Kind::Process))
        .route("/v1/runs/{id}/report", report(Kind::Run))
        .route("/v1/evaluations/{id}/report", report(Kind::Evaluation))
        .route("/v1/applications/{id}/report", report(Kind::Application))
}

fn file(name: &str) -> Result<Response> {
    let (_, text) = FILES
        .iter()
        .find(|(own, _)| *own == name)
        .ok_or_else(|| Refusal::missing("there is no such file"))?;
    Ok(served(name, text))
}

fn served(name: &str, text: &'static str) -> Response {
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_SECURITY_POLICY, WORKBENCH_POLICY)], text)
        .into_response()
}

async fn documents(site: Shared, key: &'static str, shelf: Shelf) -> Answer {
    let found = site.service.clone().errand(move |_| Ok(site.pages.documents(shelf)?)).await?;
    let listed = found.iter().map(|Document { id, title }| value!({ "id": id, "title": title }));
    Ok(Json(Value::of_present([(key, Some(listed.collect()))])))
}

async fn page(site: Shared, Subject { kind, id }: Subject) -> Result<Response> {
    let service = site.service.clone();
    let written = service.errand(move |service| {
        // Only what a listing has is ever read, so no id leads out of the project.
        let document = |shelf| {
            let found = site.pages.documents(shelf)?.into_iter().find(|it| it.id == id);
            let found = found.ok_or_else(|| Refusal::missing(format!("the project has no `{id}`")))?;
            Ok(site.pages.document(shelf, &found)?)
        };
        match kind {
            Kind::Process => Ok(site.pages.process(&service.open(&id)?)?),
            Kind::Run => {
                service.recorded(&id).and_then(|(program, receipt)| Ok(site.pages.run(&program, &receipt)?))
            }
            Kind::Evaluation => document(Shelf::Evaluations),
            Kind::Application => document(Shelf::Applications),
        }
    });
    Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(written.await?)).into_response())
}

async fn link(State(site): At, body: Body) -> Answer {
    let subject: Subject = wire::form(body).await?;
    let until = Time::now().0 + LINK_LIFE.as_millis() as i64;
    let kind = algal::to_value(&subject.kind)?;
    let query = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("kind", kind.as_str().unwrap_or_default())
        .append_pair("id", &subject.id)
        .append_pair("until", &until.to_string())
        .append_pair("seal", &seal(&site, &subject, until)?)
        .finish();
    Ok(Json(value!({ "url": format!("/page?{query}") })))
}

async fn follow(State(site): At, Query(link): Query<Link>) -> Result<Response> {
    let subject = Subject { kind: link.kind, id: link.id };
    if link.until < Time::now().0 || !is_same_secret(&seal(&site, &subject, link.until)?, &link.seal) {
        return Err(Refusal::forbidden(
            "this link is no longer good; open the page from the workbench again",
        ));
    }
    page(site, subject).await
}

/// The secret stands last in a closed list, so that no seal can be made from another.
fn seal(site: &Shared, subject: &Subject, until: i64) -> Result<String> {
    Ok(value!([algal::to_value(subject)?, until.to_string(), site.seal]).digest().hex().to_string())
}
