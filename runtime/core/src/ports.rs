//! Holding values to the ports that they are given for.

use algal_contract::manifest::Ports;
use algal_contract::{Map, Reason, Result, Text};

pub(crate) fn check_ports(id: &str, ports: &Ports, values: &Map) -> Result<()> {
    for (name, port) in ports {
        if let Some(value) = values.get(name) {
            port.check(value, &format_args!("{id}.{name}"))?;
        }
    }
    Ok(())
}

pub(crate) fn check_outputs(id: &str, ports: &Ports, outputs: &Map) -> Result<()> {
    check_ports(id, ports, outputs)?;
    match undeclared(ports, outputs) {
        Some(port) => Err(Reason::UndeclaredOutput { cell: id, port }.into()),
        None => Ok(()),
    }
}

/// The first in canonical order, since that is the only order that a receipt keeps for replay.
pub(crate) fn undeclared<'a>(ports: &Ports, values: &'a Map) -> Option<&'a Text> {
    values.keys().find(|name| ports.get(name).is_none())
}
