//! `algal.demo-crash-report.v1`: killing a child inside a tool, and seeing what recovery does.

use std::path::Path;

use algal::process::Status;
use algal_contract::receipt::Outcome;
use algal_contract::{Result, Value, value};

use super::{Proof, at, child};
use crate::commands::demo::crash::{MAILBOXES, NAME};
use crate::commands::demo::folder::{EVIDENCE, Folder};

impl Proof {
    /// `mode` is how the tool is declared: `read` or `write`.
    pub(super) fn crash(&mut self, mode: &str) -> Result<Value> {
        let folder = Folder::at(Path::new(&self.folder.file(&format!("{mode}-crash"))))?;
        let start = ["demo", "crash", &folder.path, mode];
        let ((intent, before), was_killed) = child::kill_when_stalled(&start, || {
            let stalled = folder.process(NAME)?;
            Ok((stalled.head().digest, stalled.journal()?))
        })?;
        let is_in = |journal: &Value, entry: u8, state: &str| {
            at(journal, &format!("effects.{entry}.record.state")) == state.into()
        };
        self.check(
            format!("a child is killed with one send done and a {mode} under way"),
            was_killed && is_in(&before, 0, "completed") && is_in(&before, 1, "started"),
        );

        let ticks = at(&child::run(&["process", "schedule", "--dir", &folder.file("store")])?, "ticks");
        self.check("  the scheduler leaves it alone", ticks.as_u64() == Some(0));

        let refusal = child::attempt(&[&start[..], &["--recover", &intent.to_string()]].concat())?.err();
        let refusal = refusal.as_ref().map_or(Value::Null, spelled);
        let process = folder.process(NAME)?;
        let (head, after) = (process.head(), process.journal()?);
        let [prefix, pending] = MAILBOXES.map(|name| messages(&folder, name));
        let sent = (prefix?, pending?);
        let is_kept = |path: &str| at(&after, path) == at(&before, path);
        let (recovery, held) = if mode == "read" {
            let is_repeated = is_in(&after, 1, "completed")
                && at(&after, "effects.1.record.attempt").as_u64() == Some(1)
                && is_kept("effects.1.record.idempotencyKey");
            let is_complete = head.record.status == Status::Ran(Outcome::Complete);
            (
                "recovery reuses the send, repeats the read, and completes",
                is_complete && is_repeated && is_kept("effects.0") && sent == (1, 0),
            )
        } else {
            let is_blocked = at(&refusal, "code") == BLOCKED.into();
            (
                "recovery is refused, and the write is not sent again",
                is_blocked && head.digest == intent && after == before && sent == (1, 1),
            )
        };
        self.check(format!("  {recovery}"), held);

        folder.write(EVIDENCE, &process.export()?.canonical())?;
        let verification = child::run(&["demo", "verify", &folder.file(EVIDENCE)])?;
        self.check(
            format!("  its evidence verifies as {}", head.record.status),
            at(&verification, "digest") == head.digest.into(),
        );
        Ok(value!({
            "contract": "algal.demo-crash-report.v1", "fixture": "A built-in test tool stalled; no model was called.",
            "mode": mode, "killedIntent": intent, "status": head.record.status.as_str(),
            "recovery": if held { recovery } else { "recovery did not go as it should" },
            "refusal": refusal, "journalBefore": before, "journalAfter": after, "verification": verification,
            "ownedChildKilledAndJoined": was_killed,
            "counters": { "prefixPublications": sent.0, "pendingWritePublications": sent.1, "scheduledTicks": ticks },
        }))
    }
}

/// A proof's word for a refusal to repeat a write. It is no code of the contract, and enters no receipt.
const BLOCKED: &str = "RECOVERY_BLOCKED";

fn spelled(refusal: &Value) -> Value {
    let message = at(refusal, "message");
    let is_blocked = message.as_str().is_some_and(|text| text.contains("recovery is blocked"));
    value!({ "code": if is_blocked { BLOCKED.into() } else { at(refusal, "error") }, "message": message })
}

fn messages(folder: &Folder, name: &str) -> Result<usize> {
    let mailboxes = folder.mailboxes();
    mailboxes
        .list()?
        .iter()
        .filter(|mailbox| mailbox.name == name)
        .map(|mailbox| mailboxes.waiting(mailbox))
        .sum()
}
