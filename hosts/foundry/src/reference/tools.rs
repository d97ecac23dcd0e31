//! The signatures of the tools that source declares. Neither a manifest nor a report holds them, and a replay needs
//! them, so they are kept in a slot that is named after the report.

use std::collections::BTreeMap;

use algal::store::Store;
use algal::{Digest, Host, Program, Result, Value, files};

use super::closed::Members;
use crate::eval::with_tools;

/// For each manifest, by its digest.
#[derive(Default)]
pub(super) struct DeclaredTools(BTreeMap<String, Members>);

impl DeclaredTools {
    pub(super) fn add(&mut self, host: &Host, program: &Program) -> Result<()> {
        let signatures = host.tool_signatures(program)?;
        let declared = program.tools().iter().filter_map(|tool| signatures.get_key_value(&tool.name));
        let declared: Members = declared.map(|(name, it)| (name.to_string(), it.to_value())).collect();
        self.0.extend((!declared.is_empty()).then(|| (program.digest().to_string(), declared)));
        Ok(())
    }

    /// `report` is the digest of a foundry's report, or of a search's result.
    pub(super) fn keep(&self, host: &Host, report: Digest) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        host.store()?.set_slot(&slot(report), &algal::report::document(&self.0))
    }

    pub(super) fn kept(host: &Host, report: Digest) -> Result<DeclaredTools> {
        let (name, read) = (slot(report), |kept: Value| algal::from_value(&kept));
        let kept = host.store()?.slot(&name)?.map(read).transpose();
        Ok(DeclaredTools(kept.map_err(files::about(format_args!("slot `{name}`")))?.unwrap_or_default()))
    }

    /// The same program, able to replay its runs.
    pub(super) fn give_to(&self, program: Program) -> Result<Program> {
        let declared = self.0.get(&program.digest().to_string());
        with_tools(program, declared.unwrap_or(&Members::new()))
    }
}

fn slot(report: Digest) -> String {
    format!("foundry-tools-{:.32}", report.to_string().trim_start_matches("sha256:"))
}
