//! `algal import-mcp`.

use algal::{Host, Options};

use crate::exit::{Exit, Result};
use crate::host::Progress;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A server under [mcp] in the nearest algal.toml
    #[arg(value_name = "NAME")]
    server: String,
    /// The tools to declare, by the server's names [default: all]
    #[arg(value_name = "TOOL")]
    tools: Vec<String>,
    /// Leave out the program that makes the declarations a whole file
    #[arg(long)]
    no_program: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result {
        let host = Progress::default().follow(Host::builder(Options::discover(".")?)).build()?;
        let import = host.import_mcp(&self.server, &self.tools)?;
        import.omissions.iter().for_each(terminal::warn);
        terminal::print_source(if self.no_program { &import.declarations } else { &import.source })?;
        Ok(Exit::Success)
    }
}
