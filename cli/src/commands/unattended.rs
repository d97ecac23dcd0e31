//! What `worker`, `serve` and `mcp` share: a host that runs until a signal, and logs each dispatch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use algal::process::{ProcessOptions, Status, Time, Wait};
use algal::store::Database;
use algal::{Allowance, Cancel, Event, Host};
use algal_contract::{Error, ErrorCode, Value};
use algal_server::Moved;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::process::{Connection, Output};
use crate::exit::Result;
use crate::host::Live;
use crate::report::{request, spending};
use crate::{process, terminal};

const GLANCE: Duration = Duration::from_millis(10);

/// A host that nobody sits at.
pub(super) struct Unattended {
    pub(super) host: Host,
    pub(super) options: ProcessOptions,
    pub(super) allowance: Allowance,
}

impl Unattended {
    pub(super) fn new(connection: Connection, store: &Database) -> Result<Unattended> {
        let Connection { host, executors, max_recoveries, .. } = connection;
        let shows_requests = executors.show_requests;
        // A spinner serves one run, and leaves at once on Ctrl-C.
        let Live { host, options: mut run, .. } =
            Live::new(host.overrides(), &executors, store, |builder, _| {
                builder.follow_projects().on_event(move |event| hear(event, shows_requests))
            })?;
        run.whole_answers = true;
        let allowance = run.allowance.get_or_insert_with(Allowance::default).clone();
        Ok(Unattended {
            host,
            options: ProcessOptions { run, max_recoveries, ..ProcessOptions::default() },
            allowance,
        })
    }

    /// `work` is given what a signal cancels, and what logs a dispatch to `output`.
    pub(super) fn until_stopped(
        &self,
        output: Option<&Output>,
        work: impl FnOnce(&Cancel, &(dyn Fn(Moved) + Sync)) -> algal::Result<()>,
    ) -> Result<()> {
        let is_signalled =
            catch_signals().map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?;
        let stop = Cancel::new();
        thread::scope(|scope| {
            scope.spawn(|| {
                while stop.sleep(GLANCE).is_ok() {
                    if is_signalled.load(Ordering::Relaxed) {
                        stop.cancel();
                        terminal::note(
                            "stopping once the calls under way have finished; a second signal stops at once",
                        );
                    }
                }
            });
            let worked = work(&stop, &|moved| report(moved, output));
            stop.cancel();
            worked
        })?;
        spending::tell(self.allowance.spent());
        Ok(())
    }
}

fn catch_signals() -> std::io::Result<Arc<AtomicBool>> {
    let is_signalled = Arc::default();
    for signal in [SIGTERM, SIGINT] {
        flag::register_conditional_default(signal, Arc::clone(&is_signalled))?;
        flag::register(signal, Arc::clone(&is_signalled))?;
    }
    Ok(is_signalled)
}

pub(crate) fn hear(event: Event, shows_requests: bool) {
    match event {
        Event::Notice(text) => terminal::note(text),
        Event::Warning(text) => terminal::warn(text),
        Event::Call(algal::Activity::Sent { path, target, headers, body }) if shows_requests => {
            terminal::note(request::sent(path, target, headers, body));
        }
        _ => {}
    }
}

/// A log that cannot be written must not stop the work.
fn report(moved: Moved, output: Option<&Output>) {
    let process = match moved {
        Ok(process) => process,
        Err(error) if error.name.is_empty() => return terminal::warn(error),
        Err(error) => return process::pass_over(error),
    };
    let Some(output) = output else { return };
    let (standing, failure) = (process.standing(), process::failure(&process));
    let reason = failure
        .or_else(|| standing.reason.clone())
        .filter(|_| process.status() != Status::Ran(algal::Outcome::Complete));
    let waits_for = standing.waits_for.map(|wait| wait.as_str());
    let (now, record) = (Time::now(), &process.head().record);
    let json = Value::of_present([
        ("at", Some(now.to_string().into())),
        ("for", waits_for.map(Value::from)),
        ("generation", Some(record.generation.into())),
        ("process", Some(process.name().into())),
        ("reason", reason.as_ref().map(Value::from)),
        ("spent", process.spent().money.map(|_| algal::report::document(&process.spent()))),
        ("status", Some(record.status.as_str().into())),
    ]);
    let text = || {
        let waiting = standing.waits_for.map_or("", |wait| match wait {
            Wait::Person => " for a person",
            Wait::Mail => " for a message",
            Wait::Time => " for a timer",
            _ => " for another try",
        });
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let spent = process.spent().cost().map(|cost| format!(" (spent {cost})")).unwrap_or_default();
        Ok(terminal::mask_line(&format!(
            "{now}  {}  {}{waiting}{reason}{spent}",
            process.name(),
            record.status
        )) + "\n")
    };
    _ = output.print(&json, text);
}
