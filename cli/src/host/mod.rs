//! The flags that describe a host, and the host that they describe.

mod allowance;
mod crew;
mod executors;
mod interrupt;
mod prices;
mod progress;
mod prompt;
pub(crate) mod traces;

use std::path::PathBuf;
use std::sync::Arc;

use algal::options::Overrides;
use algal::store::Database;
use algal::{Cancel, Event, Host, HostBuilder, Options, Outcome, Program, Remedy, Run, RunOptions};
use algal_contract::Result;
use algal_contract::admit::Graph;

pub(crate) use self::allowance::plainly;
pub(crate) use self::crew::{Gauge, tell_shortfall};
pub(crate) use self::executors::{EndpointFlags, ExecutorFlags};
pub(crate) use self::prices::PriceFlag;
pub(crate) use self::progress::Progress;
use self::prompt::Prompt;
use crate::exit::usage;
use crate::terminal;

/// No table of `algal.toml` can have this name, so the prompt takes the place of none.
const PROMPT: &str = "(terminal)";

#[derive(clap::Args, Default)]
pub(crate) struct ModulesFlag {
    /// A folder of child manifests, each named *.algal.json
    #[arg(long, value_name = "DIR", display_order = 51)]
    modules: Option<PathBuf>,
}

// What a manifest can name but does not hold.
#[derive(clap::Args, Default)]
pub(crate) struct HostFlags {
    #[command(flatten)]
    pub(crate) modules: ModulesFlag,
    /// A JSON map from transport name to a folder of bundles
    #[arg(long, value_name = "FILE", display_order = 52)]
    transports: Option<PathBuf>,
    /// A JSON registry of tools
    #[arg(long, value_name = "FILE", display_order = 53)]
    tools: Option<PathBuf>,
}

/// A host that can reach the world, and how the flags have it run.
pub(crate) struct Live {
    pub(crate) host: Host,
    pub(crate) options: RunOptions,
    pub(crate) progress: Progress,
}

impl From<ModulesFlag> for HostFlags {
    fn from(modules: ModulesFlag) -> HostFlags {
        HostFlags { modules, ..HostFlags::default() }
    }
}

impl HostFlags {
    /// For a command that calls no model or tool.
    pub(crate) fn offline(&self, store: &Database) -> Result<Host> {
        Ok(builder(Some(store), self.overrides(), &Progress::default()).follow_projects().build()?)
    }

    /// For calls that another machine asks for. It has no store, and no tool that comes with a grant.
    pub(crate) fn storeless(
        executors: &ExecutorFlags,
        hear: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Host> {
        let mut overrides = Overrides::default();
        executors.apply(&mut overrides)?;
        let host = builder(None, overrides, &Progress::default()).follow_projects().on_event(hear).build()?;
        check_endpoint(&host).map(|()| host)
    }

    /// For a process, which waits for an approval, or an editor, which is asked for it.
    pub(crate) fn live(&self, executors: &ExecutorFlags, store: &Database) -> Result<Live> {
        Live::new(self.overrides(), executors, store, |builder, _| builder.follow_projects())
    }

    /// For a plain run, which asks for an approval or a permission at the terminal.
    pub(crate) fn interactive(&self, executors: &ExecutorFlags, store: &Database) -> Result<Live> {
        let mut live = Live::new(self.overrides(), executors, store, |builder, progress| {
            match Prompt::at_terminal(progress) {
                Some(prompt) => builder.follow_projects().executor(PROMPT, prompt),
                None => builder.follow_projects(),
            }
        })?;
        if let Some(prompt) = Prompt::at_terminal(&live.progress) {
            live.host = live.host.with_permit(move |wish, request| prompt.permits(wish, request));
        }
        Ok(live)
    }

    pub(crate) fn overrides(&self) -> Overrides {
        let mut overrides = Overrides::default();
        overrides.modules = self.modules.modules.clone();
        overrides.transports = self.transports.clone();
        overrides.tools = self.tools.clone();
        overrides
    }
}

impl Live {
    /// For a command that makes one run, whose receipt Ctrl-C must not lose.
    pub(crate) fn suspendable(mut self) -> Live {
        self.options.cancel = Some(interrupt::suspend_first());
        self
    }

    /// Whether Ctrl-C has suspended this run.
    pub(crate) fn interrupted(&self, run: &Run) -> bool {
        run.outcome() == Outcome::Suspended && self.options.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }

    /// Unless `finish` has it follow projects, no `algal.toml` is looked for.
    pub(crate) fn new(
        mut overrides: Overrides,
        executors: &ExecutorFlags,
        store: &Database,
        finish: impl FnOnce(HostBuilder, &Progress) -> HostBuilder,
    ) -> Result<Live> {
        executors.apply(&mut overrides)?;
        let progress = Progress::showing_requests(executors.show_requests);
        let shown = progress.clone();
        let tell = move |text: &str| shown.aside(|| terminal::note(text));
        // So that a worker, or `process settle`, can move any process on.
        let host = algal_repair::equip(builder(Some(store), overrides, &progress), store, tell);
        let host = finish(algal_shepherd::equip(host, store), &progress).build()?;
        check_endpoint(&host)?;
        Ok(Live { host, options: executors.run_options(store)?, progress })
    }
}

/// Admits a manifest or a bundle with no store and no flags. For source, the compiler's word is taken.
pub(crate) fn check_alone(program: &Program) -> Result<Option<Arc<Graph>>> {
    if program.has_source() {
        return Ok(None);
    }
    let host = builder(None, Overrides::default(), &Progress::default()).follow_projects().build()?;
    Ok(Some(host.admit(program)?.0))
}

/// A mistake in the overriding endpoint is one in the flags.
pub(crate) fn check_endpoint(host: &Host) -> Result<()> {
    host.check_endpoint().map_err(|error| usage(error.message.trim_start_matches("usage: ")))
}

pub(crate) fn builder(store: Option<&Database>, overrides: Overrides, progress: &Progress) -> HostBuilder {
    let mut options = Options::default();
    options.overrides = overrides;
    store
        .into_iter()
        .cloned()
        .fold(progress.follow(traces::attach(Host::builder(options))).advice(advice), HostBuilder::store)
}

fn advice(remedy: Remedy) -> String {
    match remedy {
        Remedy::Tool => "add it to algal.toml, or name a registry that has it with --tools FILE".into(),
        Remedy::DeclaredTool => "add it to algal.toml, name a registry that has it with --tools FILE, \
             or script its answers with --responses FILE"
            .into(),
        Remedy::Approver => {
            "run at a terminal to give it, or use `algal process start`, which waits for it".into()
        }
        Remedy::Model(id) => format!(
            "name one in algal.toml or with --base-url and --model, or script the answer under `{id}` with --responses FILE"
        ),
        Remedy::Project => {
            "name its folder with --project DIR, on `tick` or another command for this one process".into()
        }
        Remedy::Withheld(flags) => format!("give {} again", flags.join(", ")),
    }
}
