//! `algal check`.

use algal::store::Database;
use algal_contract::{Value, value};

use super::succeed;
use crate::exit::Result;
use crate::extensions;
use crate::host::HostFlags;
use crate::program::{ProgramArgs, StrictFlag};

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
    pub(crate) fn run(self, store: Database) -> Result {
        let program = self.program.load_as(self.strict.dialect())?;
        // For source, the compiler's word is taken.
        let graph =
            if program.has_source() { None } else { Some(self.host.offline(&store)?.admit(&program)?.0) };
        let used = extensions::of_program(&program, graph.as_deref());
        extensions::note(program.path().display(), &used);
        let manifest = program.manifest();
        let cells = manifest.cells().iter().map(|cell| value!({ "id": &cell.id, "kind": cell.kind.name() }));
        let source = program.compiled().zip(program.compilation()).map(|((files, _), compiled)| {
            value!({
                "entry": &files.entry,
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
            ("extensions", (!used.is_empty()).then(|| used.into_iter().collect())),
        ]))
    }
}
