//! The one way in which a process is changed.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal_contract::{Result, Text, Value};
use algal_store::{Database, Tx};

use crate::events;
use crate::standing::Standing;

type Change = Box<dyn FnOnce(&mut Page) -> Result<()> + Send>;

/// Writes for the holder of a claim. What the world has not yet heard of can wait, and go with the next commit.
pub(crate) struct Pen {
    pub(crate) store: Database,
    pub(crate) name: Text,
    state: Mutex<State>,
}

struct State {
    standing: Standing,
    staged: Vec<Change>,
    /// A commit has failed, and taken what was staged with it.
    fault: Option<algal_contract::Error>,
}

/// A process within a transaction.
pub(crate) struct Page<'a> {
    pub(crate) tx: &'a Tx<'a>,
    pub(crate) name: &'a str,
    pub(crate) standing: Standing,
}

impl Pen {
    pub(crate) fn new(store: &Database, name: &str, standing: Standing) -> Pen {
        let state = Mutex::new(State { standing, staged: Vec::new(), fault: None });
        Pen { store: store.clone(), name: name.into(), state }
    }

    /// As of the last commit.
    pub(crate) fn standing(&self) -> Standing {
        self.state().standing.clone()
    }

    pub(crate) fn stage(&self, change: impl FnOnce(&mut Page) -> Result<()> + Send + 'static) {
        self.state().staged.push(Box::new(change));
    }

    pub(crate) fn has_staged(&self) -> bool {
        !self.state().staged.is_empty()
    }

    /// Makes all that is staged durable, together with `change`.
    pub(crate) fn commit<T>(&self, change: impl FnOnce(&mut Page) -> Result<T>) -> Result<T> {
        let mut state = self.state();
        state.fault.clone().map_or(Ok(()), Err)?;
        let (staged, standing) = (mem::take(&mut state.staged), state.standing.clone());
        let committed = self.store.write(|tx| {
            let mut page = Page { tx, name: &self.name, standing };
            staged.into_iter().try_for_each(|change| change(&mut page))?;
            let changed = change(&mut page)?;
            page.standing.save(tx, &self.name).map(|()| (changed, page.standing))
        });
        let (changed, standing) = committed.inspect_err(|fault| state.fault = Some(fault.clone()))?;
        state.standing = standing;
        Ok(changed)
    }

    /// Forgets what is staged.
    pub(crate) fn discard(&self) {
        self.state().staged.clear();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Page<'_> {
    pub(crate) fn tell(&self, kind: &str, details: &Value) -> Result<()> {
        events::add(self.tx, self.name, kind, details)
    }
}
