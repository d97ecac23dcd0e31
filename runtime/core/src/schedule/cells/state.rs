//! The cells that touch the store: `input`, `const`, `store`, `load` and `slot`.

use std::fmt::Display;

use algal_contract::manifest::limits::VALUE_BYTES;
use algal_contract::manifest::{Cell, CellKind, PortType, SlotCell, SlotMode};
use algal_contract::receipt::{CellRecord, SlotAccess, SlotUse, Status};
use algal_contract::{Digest, Error, ErrorCode, Reason, Result, Value, tariff};

use super::{Activation, committed, produced};
use crate::schedule::{Run, Step, Stop, fail};
use crate::{Shelf, Store};

impl Run<'_> {
    /// An `input` or `const` cell, given the value for each port by index and name.
    pub(super) fn source<'v>(
        &mut self,
        at: &Activation,
        value_of: impl Fn(usize, &str) -> Option<&'v Value>,
    ) -> Step<CellRecord> {
        let mut outputs = Vec::with_capacity(at.node.outputs.len());
        for (index, (name, port)) in at.node.outputs.iter().enumerate() {
            let Some(value) = value_of(index, name) else { continue };
            let place = format_args!("{}.{name}", at.id());
            port.check(value, &place)?;
            if matches!(port.ty, PortType::Ref) {
                self.resolve(at, value, &place)?;
            }
            outputs.push((name.clone(), value.clone()));
        }
        Ok(committed(outputs.into()))
    }

    pub(super) fn store_value(&mut self, at: &Activation) -> Step<CellRecord> {
        let data = at.input("data");
        let digest = self.write_store(at, |store| store.put(Shelf::Values, data))?;
        self.stored.insert(digest);
        self.ledger.charge(tariff::bytes(data.size()));
        Ok(produced("ref", digest.into()))
    }

    pub(super) fn load_value(&mut self, at: &Activation) -> Step<CellRecord> {
        let data = self.resolve(at, at.input("ref"), at.id())?;
        let size = data.size();
        if size > VALUE_BYTES {
            let message = format!("{}: payload {size}B exceeds maxBlobBytes {VALUE_BYTES}B", at.id());
            return fail(ErrorCode::BudgetExhausted, message);
        }
        self.ledger.charge(tariff::bytes(size));
        Ok(produced("data", data))
    }

    /// The stored value for a token that has passed a `ref` port.
    ///
    /// A store only grows, so a miss that a receipt records stays a miss on replay even if the value has
    /// arrived since. The exception is a value that this run has already stored: no honest run missed that.
    fn resolve(&self, at: &Activation, token: &Value, place: &dyn Display) -> Step<Value> {
        let digest = token.as_str().and_then(Digest::parse).ok_or_else(|| at.unresolved())?;
        let miss = || Error::from(Reason::ValueMissing { place: &place.to_string(), digest });
        let found = self.store.get(Shelf::Values, digest).map_err(Stop::Abort)?;
        let was_missing = self.replay.failure(at.path).is_some_and(|recorded| *recorded == miss());
        Ok(found.filter(|_| !was_missing || self.stored.contains(&digest)).ok_or_else(miss)?)
    }

    pub(super) fn slot(&mut self, at: &Activation, slot: &SlotCell) -> Step<CellRecord> {
        let data = match slot.mode {
            SlotMode::Read => self.read_slot(at, slot)?,
            SlotMode::Write => self.write_slot(at, slot)?,
        };
        Ok(produced("data", data))
    }

    fn read_slot(&self, at: &Activation, slot: &SlotCell) -> Step<Value> {
        let current = match self.replay.cell(at.path) {
            Some(record) => record.output("data").filter(|_| record.status == Status::Committed).cloned(),
            None if self.replay.is_offline() => None,
            None => self.store.slot(&slot.name).map_err(Stop::Abort)?,
        };
        // A receipt does not keep an oversized value, so replay could not reproduce its failure.
        if let Some(size) = current.as_ref().map(Value::size).filter(|&size| size > VALUE_BYTES)
            && self.replay.cell(at.path).is_none()
        {
            let message =
                format!("slot \"{}\" holds {size}B, more than the {VALUE_BYTES}B of a port", slot.name);
            return Err(Stop::Abort(Error::new(ErrorCode::BudgetExhausted, message)));
        }
        current.or_else(|| slot.default.clone()).ok_or_else(|| {
            let message =
                format!("slot cell \"{}\": slot \"{}\" is empty and declares no default", at.id(), slot.name);
            Error::new(ErrorCode::InputMissing, message).into()
        })
    }

    fn write_slot(&mut self, at: &Activation, slot: &SlotCell) -> Step<Value> {
        let data = at.input("data");
        let done_before = self.replay.cell(at.path).is_some_and(|record| record.status == Status::Committed);
        if !done_before {
            self.write_store(at, |store| store.set_slot(&slot.name, data))?;
        }
        self.ledger.charge(tariff::bytes(data.size()));
        Ok(data.clone())
    }

    /// A store that fails ends the run. Once there has been an effect that no journal holds, it ends with a
    /// receipt, whose word a replay takes.
    pub(super) fn write_store<T>(
        &mut self,
        at: &Activation,
        write: impl FnOnce(&mut dyn Store) -> Result<T>,
    ) -> Step<T> {
        let recorded = self.replay.ending_at(at.path).filter(|error| error.code == ErrorCode::IoFailed);
        let fault = match recorded.cloned().map_or_else(|| write(self.store), Err) {
            Ok(written) => return Ok(written),
            Err(fault) => fault,
        };
        if self.ledger.effects.is_empty() || (recorded.is_none() && self.runtime.services.process.is_some()) {
            return Err(Stop::Abort(fault));
        }
        self.is_halted = true;
        fail(ErrorCode::IoFailed, fault.message)
    }
}

/// What the record of a `slot` cell says about its slot, however the cell ended.
pub(crate) fn slot_use(cell: &Cell) -> Option<SlotUse> {
    let CellKind::Slot(slot) = &cell.kind else { return None };
    let mode = match slot.mode {
        SlotMode::Read => SlotAccess::Read,
        SlotMode::Write => SlotAccess::Write,
    };
    Some(SlotUse { name: slot.name.clone(), mode })
}
