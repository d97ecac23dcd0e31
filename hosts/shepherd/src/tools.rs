//! The tools that `program/facts.algal` declares.

use std::cell::Cell;
use std::time::Duration;

use algal::process::Time;
use algal::store::Database;
use algal::{Effect, HostBuilder, Reply, Result, ToolCall, Value, from_value, value};
use serde::Deserialize;

use crate::deliveries::Deliveries;
use crate::gh::Gh;
use crate::observe;
use crate::request::{GRANT, Request};

#[derive(Deserialize)]
struct Alarm {
    at: i64,
    quiet: i64,
    heard: u64,
}

/// Lets a host move shepherds on. `store` is the host's.
pub fn equip(host: HostBuilder, store: &Database) -> HostBuilder {
    let (for_polls, for_pauses) = (store.clone(), store.clone());
    let or_wait = |reply: Result<Reply>| {
        reply.unwrap_or_else(|fault| Reply::from(Err(fault)).not_taken(Duration::ZERO))
    };
    host.granted_tool(GRANT, "shepherd.observe.v1", Effect::Read, move |request, _| {
        or_wait(poll(&request, &for_polls))
    })
    .granted_tool(GRANT, "shepherd.pause.v1", Effect::Read, move |request, call| {
        or_wait(pause(&request, call, &for_pauses))
    })
}

fn poll(request: &Request, store: &Database) -> Result<Reply> {
    // A delivery that comes during the poll may tell of something that it has missed.
    let heard = Deliveries::of(&request.name, store).heard()?.count;
    let gh = Gh { request, quiet_until: Cell::new(None) };
    let evidence = observe::evidence(&gh).to_value()?;
    let quiet = gh.quiet_until.get().unwrap_or(Time(0));
    Ok(Reply::answer(value!({ "evidence": evidence, "at": Time::now().0, "quiet": quiet.0, "heard": heard })))
}

fn pause(request: &Request, call: &ToolCall, store: &Database) -> Result<Reply> {
    let alarm: Alarm = from_value(call.inputs.get("alarm").unwrap_or(&Value::Null))?;
    let news = Some(Deliveries::of(&request.name, store).heard()?).filter(|heard| heard.count > alarm.heard);
    let end = Time(if news.is_some() { alarm.quiet } else { alarm.at.max(alarm.quiet) });
    Ok(if end > Time::now() {
        Reply::sleep_until(end)
    } else {
        Reply::answer(Value::of_present([("delivery", news.map(|heard| heard.delivery.into()))]))
    })
}
