//! `algal slots`.

use algal::store::{Database, Store};
use algal_contract::value;

use super::succeed;
use crate::exit::Result;

pub(crate) fn run(store: Database) -> Result {
    let mut slots = Vec::new();
    for name in store.slots()? {
        slots.extend(store.slot(&name)?.map(|value| value!({ "name": name, "value": value })));
    }
    succeed(&value!({ "slots": slots }))
}
