//! `algal check`.

use algal_contract::{Value, value};
use algal_runtime::DiskStore;

use super::succeed;
use crate::exit::Result;
use crate::host::HostFlags;
use crate::program::{ProgramArgs, Source, StrictFlag};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    strict: StrictFlag,
    #[command(flatten)]
    host: HostFlags,
}

impl Args {
    pub(crate) fn run(self, store: DiskStore) -> Result {
        let mut program = self.program.load_as(self.strict.dialect())?;
        self.host.check(&mut program, &store)?;
        let manifest = &program.manifest;
        let cells = manifest.cells().iter().map(|cell| value!({ "id": &cell.id, "kind": cell.kind.name() }));
        let source = program.source.as_ref().map(|Source { compiled, warnings }| {
            value!({
                "entry": &warnings.entry,
                "files": compiled.files.len(),
                "maxAgentCalls": compiled.bounds.agent_calls,
                "requiredDepth": compiled.bounds.depth,
            })
        });
        succeed(&Value::of_present([
            ("ok", Some(true.into())),
            ("key", Some(manifest.key().into())),
            ("digest", Some(manifest.digest().into())),
            ("cells", Some(cells.collect())),
            ("edges", Some(manifest.edges().len().into())),
            ("source", source),
        ]))
    }
}
