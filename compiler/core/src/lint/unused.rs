//! Declarations that nothing uses.

use crate::bounds::{Measure, Meter, Path};
use crate::db::{Db, File};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{self, Effect, ExprKind, Let, Module};
use crate::lower::{self, Place, Plan};
use crate::order::is_ordered;

pub(super) fn declarations(db: &dyn Db, file: File) -> Vec<Finding> {
    let module = hir::module(db, file);
    let mut read = vec![false; module.bindings.len()];
    let mut called = vec![false; module.imports.len()];
    let mut tools_called = vec![false; module.tools.len()];
    for expr in &module.exprs {
        if let ExprKind::Name(binding) = expr.kind {
            read[binding.0] = true;
        }
    }
    for effect in module.effects() {
        match effect {
            Effect::Call { callee, .. } => {
                callee.import.into_iter().for_each(|import| called[import] = true);
                callee.tool.into_iter().for_each(|tool| tools_called[tool] = true);
            }
            Effect::Decide { .. }
            | Effect::Generate { .. }
            | Effect::Approve { .. }
            | Effect::Try { .. }
            | Effect::Loop { .. }
            | Effect::Repeat(_) => {}
        }
    }
    let mut findings = Vec::new();
    // Imports and records never reach the manifest, so removing one is safe.
    for (import, _) in module.imports.iter().zip(called).filter(|(_, called)| !called) {
        findings.extend(import.alias.as_ref().map(|alias| {
            Finding::new(
                Code::UnusedImport,
                alias.loc,
                format!("`{}` is imported but never called", alias.text),
            )
            .help("remove the import: it still counts toward the limit of 16 files")
            .fix("Remove the import", Change::Remove(import.loc))
        }));
    }
    findings.extend(module.records.iter().filter(|record| record.uses.is_empty()).map(|record| {
        Finding::new(
            Code::UnusedRecord,
            record.name.loc,
            format!("the record `{}` is never used", record.name.text),
        )
        .help("remove it: no other file can use it")
        .fix("Remove the record", Change::Remove(record.loc))
    }));
    findings.extend(module.tools.iter().zip(tools_called).filter(|(_, called)| !called).map(|(tool, _)| {
        Finding::new(
            Code::UnusedTool,
            tool.name.loc,
            format!("the tool `{}` is never called", tool.name.text),
        )
        .help("remove it: no other file can call it")
        .fix("Remove the tool", Change::Remove(tool.loc))
    }));
    let Some(program) = &module.program else { return findings };
    for parameter in program.parameters.iter().filter(|parameter| !read[parameter.binding.0]) {
        let name = &module[parameter.binding].name;
        let finding = Finding::new(
            Code::UnusedParameter,
            name.loc,
            format!("the parameter `{}` is never used", name.text),
        );
        findings.push(finding.help("use it or remove it: a model sees only what follows `using`"));
    }
    let unused = module.lets().filter(|statement| !read[statement.binding.0]);
    findings.extend(unused.filter_map(|statement| binding(db, file, module, statement)));
    findings
}

fn binding(db: &dyn Db, file: File, module: &Module, statement: &Let) -> Option<Finding> {
    let name = &module[statement.binding].name;
    if name.text.starts_with('_') {
        return None;
    }
    let finding = match model_calls(db, file, statement) {
        // A tool is often called for what it does, and not for what it gives.
        0 if is_ordered(db, file, statement) => return None,
        0 => Finding::new(Code::UnusedBinding, name.loc, format!("`{}` is never used", name.text)),
        calls => {
            let paid = Measure::AgentCalls.words(calls);
            Finding::new(
                Code::UnusedEffect,
                name.loc,
                format!("`{}` is never used, yet a run pays up to {paid} for it", name.text),
            )
        }
    };
    // Removing a binding renumbers the cells after it, which changes the digest.
    let help =
        format!("every binding runs, used or not: remove it, or call it `_{}` if that is meant", name.text);
    Some(finding.help(help).offer("Remove the binding", Change::Remove(statement.loc)))
}

fn model_calls(db: &dyn Db, file: File, statement: &Let) -> u64 {
    let within = |plan: &Plan| {
        let mut parts = Meter::new(db, file).cells(plan);
        for (cell, part) in plan.cells.iter().zip(&mut parts) {
            if !matches!(cell.mark.place, Place::Expr(expr) if statement.holds(expr)) {
                *part = Default::default();
            }
        }
        Path::dearest(plan, &parts, Measure::AgentCalls).total
    };
    lower::lower(db, file).plan.with_generated().into_iter().map(within).max().unwrap_or(0)
}
