//! A process that someone else keeps, and whose calls are made by any of several hosts, as on Temporal.

use std::collections::BTreeMap;
use std::path::Path;

use algal_compiler::{Compiler, Dialect};
use algal_contract::manifest::PortType;
use algal_contract::{Bundle, Result, Text, Value};
pub use algal_process::relay::*;
use algal_project::Root;
use algal_runtime::MemoryStore;
use serde::{Deserialize, Serialize};

use crate::host::{Host, RunOptions};
use crate::program::{Arguments, Program, readable_signatures};

/// A program as it is sent. It names no path on the sender's machine, and no tool's command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parcel {
    /// What is run, whatever a later compiler makes of the source.
    pub bundle: Bundle,
    /// The key and the text of each file, the entry first. They give places, and tell a model more of its answer.
    sources: Vec<(String, String)>,
    /// The ports of tools, for a host whose options leave them to the program.
    declared: BTreeMap<Text, Value>,
}

impl Parcel {
    /// `host` gives the modules that a manifest names.
    pub fn of(host: &Host, program: &Program) -> Result<Parcel> {
        let declared = program.tools().iter().map(|it| (it.name.clone(), it.signature.to_value())).collect();
        let bundle = match host.store() {
            Ok(store) => host.link(program)?.bundle(&store),
            Err(_) => host.link(program)?.bundle(&MemoryStore::new()),
        };
        Ok(Parcel { bundle: bundle?, sources: program.sources(), declared })
    }

    /// The program, as if it stood in the working folder. So it runs under that folder's `algal.toml`, and no other.
    /// No command inherits the variables that hold the keeper's `credentials`.
    pub fn open(&self, credentials: Vec<String>) -> Program {
        let compile = |(entry, _): &(String, String)| {
            Program::compile(
                Root::new(""),
                entry.clone(),
                Compiler::new(self.sources.clone()),
                Dialect::Extended,
                None,
            )
            .ok()
        };
        let compiled =
            self.sources.first().and_then(compile).filter(|it| it.digest() == self.bundle.root().digest());
        let program = compiled.unwrap_or_else(|| self.bundle.clone().into());
        let path = format!("{}.algal", program.name());
        Program {
            remembered_tools: readable_signatures(&self.declared),
            barred_variables: credentials,
            ..program.at(Path::new(&path))
        }
    }
}

/// Gives the process a mailbox of its own for each receive handle that is left out.
pub fn add_mailboxes(process: &str, program: &Program, arguments: &mut Arguments) {
    for parameter in arguments.missing(program) {
        if matches!(&parameter.port.ty, PortType::Cap(class) if class == "mailbox-receive")
            && !parameter.port.many
        {
            arguments.set(&parameter.target, own_mailbox(process, &parameter.name).into());
        }
    }
}

/// What the source calls the cell at `path`, with its place.
pub fn label(program: &Program, path: &str) -> String {
    let place = program.place(path).map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{}{place}", program.script_key(path))
}

impl Host {
    /// The tools that it has for a program.
    ///
    /// # Errors
    ///
    /// If it lacks one, or the program declares one otherwise.
    pub fn relayed_tools(&self, program: &Program) -> Result<Tools> {
        self.admit_on(&self.offline(program)?, program)?;
        let signatures = self.tool_signatures(program)?.into_iter().map(|(name, it)| (name, it.to_value()));
        Ok(Tools { signatures: signatures.collect(), replaced: self.replaced_built_ins(program)? })
    }

    /// The executor that would get a request of this program.
    pub fn target(&self, program: &Program, route: &Route) -> Result<Target> {
        self.live(program, &RunOptions::default(), None)?.target(route)
    }

    /// Makes one try at a call, as [`Runtime::perform`](crate::Runtime::perform) does.
    pub fn perform(
        &self,
        program: &Program,
        errand: &Errand,
        repeatable: bool,
        options: &RunOptions,
    ) -> Performed {
        match self.live(program, options, None) {
            Ok(runtime) => bounded(runtime.perform(errand, repeatable)),
            Err(lack) => Performed::obstructed(lack.message),
        }
    }
}
