//! The programs that this worker has compiled, which its workflows and activities share.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal::relay::Parcel;
use algal::{Digest, Program};

const MOST: usize = 64;
/// With one of these, a tool could approve its own work.
const CREDENTIALS: [&str; 3] = ["TEMPORAL_API_KEY", "TEMPORAL_TLS_CLIENT_KEY_DATA", "TEMPORAL_CODEC_AUTH"];

/// A workflow is made from its input alone, so nothing can hand it this.
static COMPILED: Mutex<BTreeMap<Digest, Program>> = Mutex::new(BTreeMap::new());

/// The parcel's digest, and its program.
pub fn open(parcel: &Parcel) -> (Digest, Program) {
    let digest = Digest::of_bytes(&serde_json::to_vec(parcel).expect("it came as JSON"));
    let program = known(digest).unwrap_or_else(|| parcel.open(&CREDENTIALS));
    let mut compiled = compiled();
    if compiled.len() >= MOST && !compiled.contains_key(&digest) {
        compiled.clear();
    }
    (digest, compiled.entry(digest).or_insert(program).clone())
}

pub fn known(digest: Digest) -> Option<Program> {
    compiled().get(&digest).cloned()
}

fn compiled() -> MutexGuard<'static, BTreeMap<Digest, Program>> {
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner)
}
