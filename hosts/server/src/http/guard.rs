//! What a request must show before it reaches a route.

use axum::extract::{Request, State};
use axum::http::{HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use url::{Host, Url};

use super::wire::At;
use crate::refusal::{Refusal, Result};

/// Keeps other sites' pages out, even one whose name has been pointed at this machine.
pub(super) async fn check_names(State(site): At, request: Request, next: Next) -> Result<Response> {
    let is_listed = |url: &Url| url.host_str().is_some_and(|name| site.hosts.iter().any(|it| it == name));
    let authority = text(&request, header::HOST).unwrap_or_default();
    let called = Url::parse(&format!("http://{authority}")).ok();
    // An address in figures cannot be pointed elsewhere.
    if !called.is_some_and(|it| is_listed(&it) || matches!(it.host(), Some(Host::Ipv4(_) | Host::Ipv6(_)))) {
        return Err(Refusal::forbidden(format!(
            "this server does not answer to the host `{authority}`; see --allow-host"
        )));
    }
    if let Some(origin) = text(&request, header::ORIGIN) {
        let is_own = origin.split_once("://").is_some_and(|(_, own)| own.eq_ignore_ascii_case(authority));
        // A proxy may put another Host in place of the public one. On `localhost`, each port is another's site.
        let is_public = Url::parse(origin).is_ok_and(|it| {
            is_listed(&it) && it.scheme() == "https" && it.domain().is_some_and(|it| it != "localhost")
        });
        if !is_own && !is_public {
            return Err(Refusal::forbidden(format!("a page of `{origin}` may not call this server")));
        }
    }
    Ok(next.run(request).await)
}

pub(super) async fn check_token(State(site): At, mut request: Request, next: Next) -> Result<Response> {
    let refuse = |message| Refusal::new(StatusCode::UNAUTHORIZED, message);
    let given = text(&request, header::AUTHORIZATION).and_then(|it| it.split_once(' '));
    let (_, token) = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| refuse("this needs the header `Authorization: Bearer TOKEN`"))?;
    let caller =
        site.tokens.holder(token.trim()).ok_or_else(|| refuse("this is not one of the server's tokens"))?;
    request.extensions_mut().insert(caller.clone());
    Ok(next.run(request).await)
}

/// One that is not ASCII is there, and matches nothing.
fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|it| it.to_str().unwrap_or_default())
}
