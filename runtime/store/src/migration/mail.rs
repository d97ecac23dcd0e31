//! Mailboxes, their handles and their messages.

use algal_contract::{Result, value};
use rusqlite::params;

use super::{OldStore, text};
use crate::{Address, Tx};

impl OldStore {
    pub(super) fn import_mail(&self, tx: &Tx) -> Result<()> {
        for (_, path) in self.by_digest("capabilities") {
            let record = self.json(path)?;
            let is_revoked = record.get("revoked") != Some(&value!(false));
            let row = params![text(&record, "handle"), text(&record, "mailbox"), is_revoked];
            // One that is damaged leads nowhere, as before.
            tx.run("INSERT OR IGNORE INTO handles SELECT ?1, ?2, ?3 WHERE ?1 != ''", row)?;
        }
        for name in self.folders("mailboxes") {
            let config = format!("mailboxes/{name}/config.json");
            let has_mail = self.below(&format!("mailboxes/{name}/pending")).next().is_some();
            if self.has(&config) {
                tx.run(
                    "INSERT INTO mailboxes VALUES (?, ?, ?)",
                    params![name, self.raw(&config)?, has_mail],
                )?;
            }
            self.import_messages(tx, name)?;
        }
        Ok(())
    }

    /// Only the files' times tell in which order they came. A message with no mark is a send that never finished.
    fn import_messages(&self, tx: &Tx, name: &str) -> Result<()> {
        let path = |folder: &str, key: algal_contract::Digest| {
            format!("mailboxes/{name}/{folder}/{}.json", key.hex())
        };
        let marked = ["pending", "consumed"].map(|folder| format!("mailboxes/{name}/{folder}"));
        let mut keys =
            Vec::from_iter(marked.iter().flat_map(|folder| self.by_digest(folder)).map(|(key, _)| key));
        keys.sort_by_cached_key(|key| (self.written_at(&path("messages", *key)), *key));
        keys.dedup();
        for key in keys {
            let message = self.json(&path("messages", key))?;
            // The reference marks a message as consumed first, and answers only once the other mark has gone.
            let body =
                self.has(&path("pending", key)).then(|| message.get("value").cloned().unwrap_or_default());
            let row = params![name, Address(key), text(&message, "id"), body.map(|it| it.canonical())];
            tx.run("INSERT INTO messages (mailbox, key, id, body) VALUES (?, ?, ?, ?)", row)?;
        }
        Ok(())
    }
}
