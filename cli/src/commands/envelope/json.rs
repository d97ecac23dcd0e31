//! `algal.authority-envelope.v1`.

use std::collections::BTreeSet;

use algal_contract::manifest::SlotMode;
use algal_contract::{Value, value};
use algal_runtime::envelope::{Authority, Bound, Capability, SATURATED};

use super::Report;

pub(super) fn report(report: &Report) -> Value {
    let Report { envelope, authority } = report;
    let (root, modules) = (report.root(), report.modules());
    let size = envelope.occurrences()[0].graph.expansion();
    let module_rows = modules.iter().map(|(&digest, (manifest, occurrences))| {
        value!({ "manifestDigest": digest, "key": manifest.key(), "name": manifest.name(), "occurrences": *occurrences })
    });
    let occurrences = envelope.occurrences().iter().map(|at| {
        let digest = at.graph.manifest().digest();
        value!({ "path": &at.path, "depth": at.depth, "manifestDigest": digest, "maxInvocations": at.max_runs })
    });
    let functions =
        authority.functions.iter().map(|(name, cells)| value!({ "name": name, "cells": paths(cells) }));
    let tools = (authority.tools.iter()).map(
        |(name, (effect, cells))| value!({ "name": name, "effect": effect.name(), "cells": paths(cells) }),
    );
    let slots = authority.slots.iter().map(|(name, uses)| {
        let cells =
            |wanted| uses.iter().filter(|(mode, _)| *mode == wanted).map(|(_, path)| path).collect::<Value>();
        value!({ "name": name, "readers": cells(SlotMode::Read), "writers": cells(SlotMode::Write) })
    });
    value!({
        "contract": "algal.authority-envelope.v1",
        "basis": "static-structure",
        "root": { "digest": root.digest(), "key": root.key(), "name": root.name() },
        "budgets": root.budgets().to_value(),
        "counts": {
            "modules": modules.len(),
            "occurrences": size.manifests,
            "cells": size.cells,
            "edges": size.edges,
            "maxDepth": size.depth,
        },
        "closure": {
            "closed": !report.is_open(),
            "cells": paths(&authority.spawns),
            "mintable": classes(authority, |class| !class.producers.is_empty()),
            "consumable": classes(authority, |class| !class.consumers.is_empty()),
        },
        "capabilities": capabilities(authority),
        "functions": functions.collect::<Value>(),
        "tools": tools.collect::<Value>(),
        "slots": slots.collect::<Value>(),
        "modules": module_rows.collect::<Value>(),
        "occurrences": occurrences.collect::<Value>(),
        "work": {
            "steps": bound(envelope.steps(), report.is_open()),
            "agentCalls": bound(envelope.agent_calls(), report.is_open()),
            "units": bound(envelope.units(), report.is_open()),
            "activationCeiling": envelope.activation_ceiling(),
        },
    })
}

fn capabilities(authority: &Authority) -> Value {
    let rows = authority.capabilities.iter().map(|(class, capability)| {
        value!({
            "class": class,
            "verdict": authority.verdict(class).as_str(),
            "producers": paths(&capability.producers),
            "consumers": paths(&capability.consumers),
        })
    });
    rows.collect()
}

fn classes(authority: &Authority, wanted: fn(&Capability) -> bool) -> Value {
    authority
        .capabilities
        .iter()
        .filter(|(_, capability)| wanted(capability))
        .map(|(class, _)| class)
        .collect()
}

fn paths(cells: &BTreeSet<String>) -> Value {
    cells.iter().collect()
}

fn bound(bound: Bound, open: bool) -> Value {
    Value::of_present([
        ("structural", Some(bound.structural.into())),
        ("bound", Some(bound.capped().into())),
        ("saturated", (bound.structural == SATURATED).then(|| true.into())),
        ("open", open.then(|| true.into())),
    ])
}
