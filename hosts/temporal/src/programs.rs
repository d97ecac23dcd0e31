//! The programs that this worker has compiled, which its workflows and activities share.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use algal::relay::Parcel;
use algal::{Digest, Program};

const MOST: usize = 64;
/// With a variable that begins so, a tool or an agent could approve its own work.
const CREDENTIALS: [&str; 4] =
    ["TEMPORAL_API_KEY", "TEMPORAL_CODEC_AUTH", "TEMPORAL_GRPC_META_", "TEMPORAL_TLS_CLIENT_KEY"];

/// A workflow is made from its input alone, so nothing can hand it this.
static COMPILED: Mutex<BTreeMap<Digest, Program>> = Mutex::new(BTreeMap::new());

/// The parcel's digest, and its program.
pub fn open(parcel: &Parcel) -> (Digest, Program) {
    let digest = Digest::of_bytes(&serde_json::to_vec(parcel).expect("it came as JSON"));
    let program = known(digest).unwrap_or_else(|| parcel.open(credentials()));
    let mut compiled = compiled();
    if compiled.len() >= MOST && !compiled.contains_key(&digest) {
        compiled.clear();
    }
    (digest, compiled.entry(digest).or_insert(program).clone())
}

pub fn known(digest: Digest) -> Option<Program> {
    compiled().get(&digest).cloned()
}

fn credentials() -> Vec<String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| CREDENTIALS.iter().any(|it| name.starts_with(it))).collect()
}

fn compiled() -> MutexGuard<'static, BTreeMap<Digest, Program>> {
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner)
}
