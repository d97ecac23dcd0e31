//! The states that led to one, each with what its change did.

use algal::{Digest, Result};
use serde::Serialize;

use crate::kernel::{Head, Kernel};
use crate::stored::{Consequence, Evaluation, Event};

/// One state, as a step in a history.
#[derive(Clone, Debug, Serialize)]
pub struct Moment {
    /// Its digest.
    pub head: Digest,
    /// Its number, from 0.
    pub sequence: u64,
    /// The digest of the one before.
    pub previous: Option<Digest>,
    /// When it was made.
    pub at: String,
    /// The operation key.
    pub key: String,
    /// The revision that is active in it.
    pub revision: Digest,
    /// What happened.
    pub event: Event,
    /// What that did.
    pub consequences: Vec<Consequence>,
    /// For a proposal, what was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Evaluation>,
}

impl Moment {
    pub(crate) fn of(kernel: &Kernel, Head { digest, state }: Head) -> Result<Moment> {
        Ok(Moment {
            evaluation: match state.change.event {
                Event::Propose { evaluation } => Some(kernel.get(evaluation)?),
                _ => None,
            },
            head: digest,
            sequence: state.sequence,
            previous: state.previous,
            at: state.change.at,
            key: state.change.key,
            revision: state.revision,
            event: state.change.event,
            consequences: state.consequences,
        })
    }
}

pub(crate) fn history(kernel: &Kernel, from: Digest, most: usize) -> Result<Vec<Moment>> {
    let (mut moments, mut next) = (Vec::new(), Some(from));
    while let Some(digest) = next.filter(|_| moments.len() < most) {
        let moment = Moment::of(kernel, kernel.head(digest)?)?;
        next = moment.previous;
        moments.push(moment);
    }
    Ok(moments)
}
