//! The tools that `program/facts.algal` declares.

use std::fs;
use std::time::Duration;

use algal::files::unwritable;
use algal::store::Database;
use algal::{Digest, Effect, HostBuilder, Reply, Result, ToolCall, Value, from_value, to_value, value};

use crate::checkout::check_out;
use crate::git::Git;
use crate::packet::Check;
use crate::setup::{GRANT, Setup};
use crate::{agent, checks, patch};

/// Lets a host move repairs on. `store` is the host's, and `tell` hears what is being done.
pub fn equip(
    host: HostBuilder,
    store: &Database,
    tell: impl Fn(&str) + Clone + Send + Sync + 'static,
) -> HostBuilder {
    let (for_checks, for_patches, tell_of_checks) = (store.clone(), store.clone(), tell.clone());
    let check =
        move |setup: Setup, call: &ToolCall| or_wait(check(&setup, call, &for_checks, &tell_of_checks));
    let collect = move |setup: Setup, _: &ToolCall| {
        or_wait(patch::collect(&setup, &for_patches).and_then(|it| Ok(value!({ "patch": to_value(&it)? }))))
    };
    let launch = move |setup: Setup, call: &ToolCall| {
        tell(&format!("the agent is working in {}", setup.agents_checkout().display()));
        let task = call.inputs.get("task").and_then(Value::as_str).unwrap_or_default();
        agent::launch(&setup, task, call.idempotency_key)
    };
    host.granted_tool(GRANT, "repair.check.v1", Effect::Read, check)
        .granted_tool(GRANT, "repair.prepare.v1", Effect::Read, |setup, _| or_wait(prepare(&setup)))
        .granted_tool(GRANT, "repair.agent.v1", Effect::Write, launch)
        .granted_tool(GRANT, "repair.collect.v1", Effect::Read, collect)
        .granted_tool(GRANT, "repair.tidy.v1", Effect::Read, |setup: Setup, _| {
            Reply::answer(value!({ "done": fs::remove_dir_all(setup.work).is_ok() }))
        })
}

/// A full disk or a repository that is away says nothing of the patch, so the process waits for another try.
fn or_wait(answer: Result<Value>) -> Reply {
    match answer {
        Ok(answer) => Reply::answer(answer),
        failed => Reply::from(failed).not_taken(Duration::ZERO),
    }
}

fn check(setup: &Setup, call: &ToolCall, store: &Database, tell: &impl Fn(&str)) -> Result<Value> {
    let digest: Option<Digest> = from_value(call.inputs.get("patch").unwrap_or(&Value::Null))?;
    let patch = digest.map(|digest| patch::kept(store, digest)).transpose()?;
    tell(&match patch {
        Some(_) => "running the checks on the patch".into(),
        None => format!("running the checks at {}", &setup.commit[..12]),
    });
    let checks = checks::run_all(setup, patch.as_deref())?;
    if patch.is_none() {
        forebodings(&checks).iter().for_each(|it| tell(it));
    }
    let head = Git::at(&setup.request.repo).commit("HEAD");
    Ok(Value::of_present([("checks", Some(to_value(&checks)?)), ("head", head.map(Value::from))]))
}

/// What the first run of the checks shows, while there is still time to stop the agent.
fn forebodings(checks: &[Check]) -> Vec<String> {
    let of_one = |check: &Check| match check.command.join(" ") {
        line if check.ending == "not-started" => Some(format!(
            "`{line}` cannot be started in a fresh checkout, which has no ignored file: {}",
            check.output
        )),
        line if check.before != check.after => Some(format!(
            "`{line}` changes {}, which git does not ignore; that rejects a patch",
            check.changed.join(", ")
        )),
        _ => None,
    };
    let already = "the checks already pass, so they cannot show that the task was done";
    let all_pass = checks.iter().all(|check| check.exit_code == Some(0));
    checks.iter().filter_map(of_one).chain(all_pass.then(|| already.into())).collect()
}

/// It is made aside, so that a checkout which is there is whole.
fn prepare(setup: &Setup) -> Result<Value> {
    let home = setup.work.join("agent");
    if !home.exists() {
        let draft = setup.scratch()?;
        check_out(setup, &setup.checkout_in(draft.path()), None)?;
        fs::rename(draft.keep(), &home).map_err(unwritable(&home))?;
    }
    Ok(value!({ "done": true }))
}
