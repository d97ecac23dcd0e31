//! `algal doctor`.

use algal::{Host, Options, Probe};
use algal_contract::{Map, Value, manifest, receipt, value};

use crate::exit::{Exit, Result, usage};
use crate::host::{self, EndpointFlags, Progress};
use crate::terminal::{self, Format, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check the endpoints of the nearest algal.toml. No token is spent, and no command is started
    #[arg(long)]
    probe: bool,
    /// How to write the report
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    endpoint: EndpointFlags,
}

/// An executor's name, whether it works if that was tried, and what was seen.
type Finding = (String, Option<bool>, String);

impl Args {
    pub(crate) fn run(self) -> Result {
        // Platforms go by their names in Node.js, as in the reference.
        let platform = match std::env::consts::OS {
            "macos" => "darwin",
            "windows" => "win32",
            other => other,
        };
        let (version, findings) = (env!("CARGO_PKG_VERSION"), self.findings()?);
        let row = |(name, ok, detail): &Finding| value!({ "name": name, "ok": ok.map_or(Value::Null, Value::from), "detail": detail });
        let line = |(name, ok, detail): &Finding| {
            let word = ok.map_or("not tried", |ok| if ok { "ok" } else { "FAILED" });
            mask_line(&format!("{name}: {word}: {detail}")) + "\n"
        };
        match self.format {
            Format::Json => terminal::print_json(&Value::from(Map::of_present([
                ("runtime", Some(receipt::RUNTIME_NAME.into())),
                ("version", Some(version.into())),
                ("native", Some(true.into())),
                ("platform", Some(platform.into())),
                ("wireContract", Some(manifest::CONTRACT.into())),
                ("executors", (!findings.is_empty()).then(|| findings.iter().map(row).collect())),
            ]))),
            Format::Text => {
                let lines: String = findings.iter().map(line).collect();
                terminal::print_text(&format!(
                    "algal {version} on {platform}, for {}\n{lines}",
                    manifest::CONTRACT
                ))
            }
        }?;
        Ok(Exit::answer(findings.iter().all(|(_, ok, _)| *ok != Some(false))))
    }

    fn findings(&self) -> Result<Vec<Finding>> {
        let mut options = if self.probe { Options::discover(".")? } else { Options::default() };
        options.overrides.executor = self.endpoint.options()?;
        let host = Progress::default().follow(Host::builder(options)).build()?;
        host::check_endpoint(&host)?;
        let probes = host.probe()?;
        if self.probe && probes.is_empty() {
            return Err(
                usage("there is nothing to probe: no algal.toml here or above has `[executors]`").into()
            );
        }
        let finding = |Probe { name, result, .. }| match result {
            Some(Ok(seen)) => (name, Some(true), seen),
            Some(Err(error)) => (name, Some(false), error.message),
            None => (name, None, "it is a command, which only a run starts".into()),
        };
        Ok(probes.into_iter().map(finding).collect())
    }
}
