//! Declarations that nothing uses.

use crate::bounds::{Measure, Meter, Path};
use crate::db::{Db, File};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{self, Effect, ExprKind, FunctionId, ImportedName, Let, Meaning, Module, Name};
use crate::lower::{self, Place, Plan};
use crate::order::is_ordered;
use crate::origin::Loc;
use crate::types::Declared;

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
    for callee in module.effects().flat_map(Effect::callees) {
        callee.import.into_iter().for_each(|import| called[import] = true);
        callee.tool.into_iter().for_each(|tool| tools_called[tool] = true);
    }
    let applied = |module: &Module| -> Vec<FunctionId> {
        module
            .exprs
            .iter()
            .filter_map(
                |it| if let ExprKind::Apply { function, .. } = it.kind { Some(function) } else { None },
            )
            .collect()
    };
    let applied =
        [applied(module), module.tests.iter().flat_map(|tests| applied(&tests.module)).collect()].concat();
    let mut findings = Vec::new();
    for import in &module.imports {
        let is_used = |imported: &ImportedName| match imported.meaning {
            Some((Meaning::Type(index), _)) => !module.types[index].uses.is_empty(),
            Some((Meaning::Tool(index), _)) => tools_called[index],
            Some((Meaning::Function(function), _)) => applied.contains(&function),
            None => true,
        };
        let names = import.names.as_deref().unwrap_or_default();
        findings.extend(names.iter().filter(|imported| !is_used(imported)).map(|imported| {
            let Name { text, loc } = imported.local();
            let change =
                if names.len() == 1 { Change::Remove(import.loc) } else { Change::RemoveEntry(imported.loc) };
            let finding =
                Finding::new(Code::UnusedImport, *loc, format!("`{text}` is imported but never used"));
            finding.help("remove it").fix(format!("Remove `{text}`"), change)
        }));
    }
    // An import never reaches the manifest, so removing one is safe.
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
    // A file with no program is there for others to import.
    if module.program.is_some() {
        let types =
            module.types.iter().filter(|item| !item.is_imported && item.uses.is_empty()).map(|item| {
                let what = if matches!(item.ty, Some(Declared::Union(_))) { "union" } else { "record" };
                unused(Code::UnusedRecord, what, &item.name, item.loc)
            });
        let tools =
            module.tools.iter().zip(tools_called).filter(|(tool, called)| !tool.is_imported && !called);
        let functions = (0..)
            .zip(&module.functions)
            .filter(|(index, _)| !applied.contains(&FunctionId { file, index: *index }));
        findings.extend(types);
        findings.extend(tools.map(|(tool, _)| unused(Code::UnusedTool, "tool", &tool.name, tool.loc)));
        findings.extend(functions.map(|(_, it)| unused(Code::UnusedFunction, "function", &it.name, it.loc)));
    }
    let of_functions = module.functions.iter().flat_map(|function| &function.parameters);
    for parameter in
        of_functions.filter(|it| !read[it.binding.0] && !module[it.binding].name.text.starts_with('_'))
    {
        let Name { text, loc } = &module[parameter.binding].name;
        let finding =
            Finding::new(Code::UnusedParameter, *loc, format!("the parameter `{text}` is never used"));
        findings.push(finding.help(format!("use it, remove it, or call it `_{text}`")));
    }
    for parameter in module
        .program
        .iter()
        .flat_map(|program| &program.parameters)
        .filter(|parameter| !read[parameter.binding.0])
    {
        let name = &module[parameter.binding].name;
        let finding = Finding::new(
            Code::UnusedParameter,
            name.loc,
            format!("the parameter `{}` is never used", name.text),
        );
        findings.push(finding.help("use it or remove it: a model sees only what follows `using`"));
    }
    let unread = module.lets().filter(|statement| !read[statement.binding.0]);
    findings.extend(unread.filter_map(|statement| binding(db, file, module, statement)));
    findings
}

// Another file may import it, so the fix is never applied unseen.
fn unused(code: Code, what: &str, name: &Name, whole: Loc) -> Finding {
    let verb = if code == Code::UnusedRecord { "used" } else { "called" };
    Finding::new(code, name.loc, format!("the {what} `{}` is never {verb}", name.text))
        .help("remove it or, if other files import it, move it to a file with no program")
        .offer(format!("Remove the {what}"), Change::Remove(whole))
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
