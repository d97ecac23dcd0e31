//! `algal explain`.

use algal::store::Database;
use algal_contract::manifest::Edge;
use algal_contract::{Map, Value, value};

use super::succeed;
use crate::exit::Result;
use crate::host::HostFlags;
use crate::program::ProgramArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        let (graph, _) = self.host.offline(&store)?.admit(&self.program.load()?)?;
        let manifest = graph.manifest();
        let cells = graph.cells().map(|(cell, node)| {
            let ports = value!({ "kind": cell.kind.name(), "inputs": node.inputs.to_value(), "outputs": node.outputs.to_value() });
            (cell.id.clone(), ports)
        });
        succeed(&value!({
            "key": manifest.key(),
            "digest": manifest.digest(),
            "cells": cells.collect::<Map>(),
            "edges": manifest.edges().iter().map(edge).collect::<Value>(),
        }))
    }
}

fn edge(edge: &Edge) -> Value {
    Value::of_present([
        ("from", Some(edge.from.to_string().into())),
        ("to", Some(edge.to.to_string().into())),
        ("guard", edge.guard.as_ref().map(|guard| guard.to_value())),
        ("on", edge.on_fail.then(|| "fail".into())),
    ])
}
