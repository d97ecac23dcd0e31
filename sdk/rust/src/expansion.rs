//! Compiled source with every call followed: its files, its modules, and which file each call reaches.

use std::collections::BTreeMap;

use algal_analysis::{Questions, Site};
use algal_compiler::Compiler;
use algal_contract::admit::Graph;
use algal_contract::{Digest, Error, ErrorCode, Result, Text, Value, value};
use algal_project::Root;
use algal_runtime::envelope::{Envelope, Occurrence};
use serde::{Deserialize, Serialize};

use crate::program::Program;

pub(crate) struct Expansion<'a> {
    pub(crate) root: &'a Root,
    /// The entry file's key.
    pub(crate) entry: &'a str,
    pub(crate) analysis: Analysis,
    /// Every file that was read, called or not, by key.
    pub(crate) units: BTreeMap<Text, Unit>,
    pub(crate) envelope: Envelope,
    compiler: Compiler,
}

pub(crate) struct Unit {
    pub(crate) source_digest: Digest,
    /// A file of declarations has none.
    pub(crate) manifest_digest: Option<Digest>,
}

/// An occurrence, and what stands for it in the source.
pub(crate) struct Call<'a> {
    pub(crate) at: &'a Occurrence,
    /// The file that compiles to its manifest. One that the compiler generated has none.
    pub(crate) source: Option<Text>,
    /// The expression that makes the call.
    pub(crate) site: Option<Site>,
}

impl<'a> Expansion<'a> {
    pub(crate) fn of(program: &'a Program) -> Result<Expansion<'a>> {
        let message = || format!("{} is not a .algal file", program.path.display());
        let source = program.compiled().zip(program.compilation());
        let ((findings, compiler), compiled) =
            source.ok_or_else(|| Error::new(ErrorCode::ParseFailed, message()))?;
        let unit = |key: &Text| {
            let source_digest = Digest::of_bytes(compiler.text(key).unwrap_or_default().as_bytes());
            (
                key.clone(),
                Unit {
                    source_digest,
                    manifest_digest: compiler.source_map(key).map(|map| map.manifest_digest),
                },
            )
        };
        let graph = program.admit_alone()?;
        Ok(Expansion {
            root: &findings.root,
            entry: &findings.entry,
            analysis: Analysis {
                max_agent_calls: compiled.bounds.agent_calls,
                required_depth: compiled.bounds.depth,
            },
            units: compiled.files.iter().map(unit).collect(),
            envelope: Envelope::of(&graph),
            compiler,
        })
    }

    /// The root manifest's digest.
    pub(crate) fn digest(&self) -> Digest {
        self.envelope.occurrences()[0].graph.manifest().digest()
    }

    /// The root and everything that it calls, each once.
    pub(crate) fn modules(&self) -> BTreeMap<Digest, &Graph> {
        self.envelope.occurrences().iter().map(|at| (at.graph.manifest().digest(), &*at.graph)).collect()
    }

    /// One for each of the envelope's occurrences, in their order.
    pub(crate) fn calls(&self) -> Vec<Call<'_>> {
        let occurrences = self.envelope.occurrences();
        let mut prefixes: Vec<String> = Vec::with_capacity(occurrences.len());
        for at in occurrences {
            prefixes.push(at.caller.as_ref().map_or_else(String::new, |caller| {
                let first = iteration_letter(caller.kind).map(|letter| format!("{letter}0/"));
                format!("{}{}/{}", prefixes[caller.occurrence], caller.id, first.unwrap_or_default())
            }));
        }
        occurrences.iter().zip(prefixes).map(|(at, prefix)| self.call(at, &prefix)).collect()
    }

    /// Two files can compile to one digest, so the file is found by following a path into the first run.
    fn call<'p>(&self, at: &'p Occurrence, prefix: &str) -> Call<'p> {
        let manifest = at.graph.manifest();
        let inside = manifest.cells().first().map(|cell| format!("{prefix}{}", cell.id));
        let Some(mut located) = inside.and_then(|path| self.compiler.locate(self.entry, &path)) else {
            return Call { at, source: None, site: None };
        };
        let compiles_to_it = |key: &Text| {
            self.units.get(key).is_some_and(|unit| unit.manifest_digest == Some(manifest.digest()))
        };
        Call {
            at,
            source: located.site.map(|site| site.source).filter(compiles_to_it),
            site: located.frames.pop().and_then(|frame| frame.caller),
        }
    }
}

/// What a round's or an item's number follows in the paths below a cell of this kind.
pub(crate) fn iteration_letter(kind: &str) -> Option<char> {
    match kind {
        "each" => Some('i'),
        "repeat" => Some('r'),
        _ => None,
    }
}

/// The names and types that a caller sees.
pub(crate) fn interface(graph: &Graph) -> Value {
    value!({ "inputs": graph.inputs().ports.to_value(), "outputs": graph.outputs().ports.to_value() })
}

/// The bounds that a lock and a report of dependencies state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "{maxAgentCalls, requiredDepth}")]
#[non_exhaustive]
pub struct Analysis {
    /// The most model calls.
    pub max_agent_calls: u64,
    /// How deep calls nest.
    pub required_depth: u64,
}
