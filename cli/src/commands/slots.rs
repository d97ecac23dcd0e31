//! `algal slots`.

use algal::store::{DiskStore, Store};
use algal_contract::value;

use super::succeed;
use crate::exit::Result;

pub(crate) fn run(store: DiskStore) -> Result {
    let mut slots = Vec::new();
    for name in store.slots()? {
        slots.extend(store.slot(&name)?.map(|value| value!({ "name": name, "value": value })));
    }
    succeed(&value!({ "slots": slots }))
}
