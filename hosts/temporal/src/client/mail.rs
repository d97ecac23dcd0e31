//! Mail as signals.

use algal::relay::Letter;
use algal::{Error, ErrorCode, Result};

use super::{Temporal, answered, failed};
use crate::process::ProcessWorkflow;
use crate::protocol::{MAILBOXES, signal, unspelled};

/// Of the processes that have had one mailbox, so many of the latest are asked whether they have a letter already.
const MOST_ASKED: usize = 16;

impl Temporal {
    /// Delivers it to the running process that has its mailbox, unless one that had that mailbox has it already.
    pub async fn send(&self, letter: &Letter) -> Result<()> {
        let has_it = format!("{} = '{}'", MAILBOXES.name(), letter.mailbox);
        for name in
            self.search(&format!("ExecutionStatus != 'Running' AND {has_it}")).await?.iter().take(MOST_ASKED)
        {
            if self.replay(name).await?.relay.expects(letter.mailbox, letter.key, letter.id()) == Ok(false) {
                return Ok(());
            }
        }
        let refuse = |why: &str| Err(Error::new(ErrorCode::CapabilityDenied, why));
        match &self.search(&format!("ExecutionStatus = 'Running' AND {has_it}")).await?[..] {
            [] => refuse("no running process receives from this mailbox"),
            [name] => self.send_to(name, letter).await,
            several => refuse(&format!(
                "several processes receive from this mailbox; name one: {}",
                several.join(", ")
            )),
        }
    }

    pub async fn send_to(&self, name: &str, letter: &Letter) -> Result<()> {
        letter.check()?;
        let handle = self.process(name);
        let query = handle.query(
            ProcessWorkflow::expects,
            [letter.mailbox, letter.key, letter.id()],
            Default::default(),
        );
        if answered(name, query).await?.map_err(|it: String| unspelled(&it))? {
            handle.signal(ProcessWorkflow::mail, signal(letter), Default::default()).await.map_err(failed)?;
        }
        Ok(())
    }
}
