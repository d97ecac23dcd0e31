//! Who waits at which mailbox, kept so that finding those with mail does not look at the others.

use algal_contract::{Result, Text};
use algal_store::{Tx, params};

use super::delivery::unread;

/// Has a process wait at these handles, and at no others.
pub(crate) fn set(tx: &Tx, process: &str, handles: &[Text]) -> Result<()> {
    for handle in tx.cells::<String>("DELETE FROM waiters WHERE process = ? RETURNING handle", [process])? {
        stir(tx, &handle)?;
    }
    handles.iter().try_for_each(|handle| {
        tx.run("INSERT INTO waiters VALUES (?, ?)", [handle.as_str(), process]).and_then(|_| stir(tx, handle))
    })
}

/// Brings up to date whether the mailbox of this receive handle has both a message and someone to give it to.
pub(super) fn stir(tx: &Tx, handle: &str) -> Result<()> {
    let Some(mailbox) = tx.cell::<String>("SELECT mailbox FROM handles WHERE handle = ?", [handle])? else {
        return Ok(());
    };
    let is_awaited = tx.cell::<bool>("SELECT 1 FROM waiters WHERE handle = ?", [handle])?.is_some();
    let row = params![is_awaited && has_mail(tx, handle)?, mailbox];
    tx.run("UPDATE mailboxes SET is_stirred = ?1 WHERE name = ?2 AND is_stirred != ?1", row).map(drop)
}

/// Whether this is a live handle to receive with, and a message waits for it.
pub(crate) fn has_mail(tx: &Tx, handle: &str) -> Result<bool> {
    let sql = "SELECT mailbox FROM handles WHERE handle = ? AND NOT is_revoked AND handle GLOB 'cap:mailbox-receive:*'";
    tx.cell::<String>(sql, [handle])?.map_or(Ok(false), |mailbox| Ok(unread(tx, &mailbox)? > 0))
}

/// For each message, one process that waits for it and has not been put off. It stops soon after `enough`.
pub(crate) fn woken(tx: &Tx, enough: usize) -> Result<Vec<String>> {
    let stirred = "SELECT name, handle FROM mailboxes INDEXED BY stirred CROSS JOIN handles
        ON handle = CASE WHEN json_valid(body) THEN body ->> 'receive' END WHERE is_stirred AND NOT is_revoked";
    let first = "SELECT process FROM waiters CROSS JOIN processes ON name = process
        WHERE handle = ? AND tries = 0 ORDER BY process LIMIT ?";
    let mut woken = Vec::new();
    for (mailbox, handle) in tx.rows::<(String, String)>(stirred, [])? {
        woken.extend(tx.cells::<String>(first, params![handle, unread(tx, &mailbox)?])?);
        if woken.len() >= enough {
            break;
        }
    }
    Ok(woken)
}
