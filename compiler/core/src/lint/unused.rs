//! Declarations that nothing uses.

use crate::bounds::{Measure, Meter};
use crate::db::{Db, File};
use crate::diagnostic::{Change, Code, Finding};
use crate::hir::{self, Effect, ExprKind, FunctionId, ImportedName, Let, Meaning, Module, Name, Parameter};
use crate::lower::{self, Cell};
use crate::order::is_ordered;
use crate::origin::Loc;
use crate::types::Declared;

pub(super) fn declarations(db: &dyn Db, file: File) -> Vec<Finding> {
    let module = hir::module(db, file);
    let uses = Uses::in_module(module);
    let mut findings = imports(module, &uses);
    // A file with no program is there for others to import.
    if module.program.is_some() {
        findings.extend(items(file, module, &uses));
    }
    findings.extend(parameters(module, &uses));
    let unread = module.lets().filter(|statement| !uses.bindings[statement.binding.0]);
    findings.extend(unread.filter_map(|statement| binding(db, file, module, statement)));
    findings
}

/// What a module reads or calls. The flags are in the order of the module's own lists.
struct Uses {
    bindings: Vec<bool>,
    programs: Vec<bool>,
    tools: Vec<bool>,
    /// A call in a test counts too.
    functions: Vec<FunctionId>,
}

impl Uses {
    fn in_module(module: &Module) -> Uses {
        let mut uses = Uses {
            bindings: vec![false; module.bindings.len()],
            programs: vec![false; module.imports.len()],
            tools: vec![false; module.tools.len()],
            functions: Vec::new(),
        };
        for expr in &module.exprs {
            if let ExprKind::Name(binding) = expr.kind {
                uses.bindings[binding.0] = true;
            }
        }
        for callee in module.effects().flat_map(Effect::callees) {
            callee.import.into_iter().for_each(|import| uses.programs[import] = true);
            callee.tool.into_iter().for_each(|tool| uses.tools[tool] = true);
        }
        for expr in module.exprs.iter().chain(module.tests.iter().flat_map(|tests| &tests.module.exprs)) {
            if let ExprKind::Apply { function, .. } = expr.kind {
                uses.functions.push(function);
            }
        }
        uses
    }
}

/// An import never reaches the manifest, so removing one is safe.
fn imports(module: &Module, uses: &Uses) -> Vec<Finding> {
    let is_used = |imported: &ImportedName| match imported.meaning {
        Some((Meaning::Type(index), _)) => !module.types[index].uses.is_empty(),
        Some((Meaning::Tool(index), _)) => uses.tools[index],
        Some((Meaning::Function(function), _)) => uses.functions.contains(&function),
        None => true,
    };
    let mut findings = Vec::new();
    for (import, is_called) in module.imports.iter().zip(&uses.programs) {
        let names = import.names.as_deref().unwrap_or_default();
        for imported in names.iter().filter(|imported| !is_used(imported)) {
            let Name { text, loc } = imported.local();
            let change =
                if names.len() == 1 { Change::Remove(import.loc) } else { Change::RemoveEntry(imported.loc) };
            let finding =
                Finding::new(Code::UnusedImport, *loc, format!("`{text}` is imported but never used"));
            findings.push(finding.help("remove it").fix(format!("Remove `{text}`"), change));
        }
        if let Some(Name { text, loc }) = import.alias.as_ref().filter(|_| !is_called) {
            let finding =
                Finding::new(Code::UnusedImport, *loc, format!("`{text}` is imported but never called"))
                    .help("remove the import: it still counts toward the limit of 16 files");
            findings.push(finding.fix("Remove the import", Change::Remove(import.loc)));
        }
    }
    findings
}

/// The types, tools and functions that the file declares.
fn items(file: File, module: &Module, uses: &Uses) -> impl Iterator<Item = Finding> {
    let types = module.types.iter().filter(|item| !item.is_imported && item.uses.is_empty()).map(|item| {
        let what = if matches!(item.ty, Some(Declared::Union(_))) { "union" } else { "record" };
        unused(Code::UnusedRecord, what, &item.name, item.loc)
    });
    let tools = (module.tools.iter().zip(&uses.tools))
        .filter(|(tool, is_called)| !tool.is_imported && !**is_called)
        .map(|(tool, _)| unused(Code::UnusedTool, "tool", &tool.name, tool.loc));
    let functions = (module.functions.iter().enumerate())
        .filter(move |(index, _)| !uses.functions.contains(&FunctionId { file, index: *index }))
        .map(|(_, function)| unused(Code::UnusedFunction, "function", &function.name, function.loc));
    types.chain(tools).chain(functions)
}

fn parameters(module: &Module, uses: &Uses) -> Vec<Finding> {
    let unread = |it: &Parameter| (!uses.bindings[it.binding.0]).then(|| &module[it.binding].name);
    let finding = |Name { text, loc }: &Name| {
        Finding::new(Code::UnusedParameter, *loc, format!("the parameter `{text}` is never used"))
    };
    let of_functions = (module.functions.iter().flat_map(|function| &function.parameters))
        .filter_map(unread)
        .filter(|name| !name.text.starts_with('_'))
        .map(|name| finding(name).help(format!("use it, remove it, or call it `_{}`", name.text)));
    let of_program = (module.program.iter().flat_map(|program| &program.parameters))
        .filter_map(unread)
        .map(|name| finding(name).help("use it or remove it: a model sees only what follows `using`"));
    of_functions.chain(of_program).collect()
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
    let is_inside = |cell: &Cell| cell.mark.place.expr().is_some_and(|expr| statement.holds(expr));
    let plans = lower::lower(db, file).plan.with_generated();
    plans.into_iter().map(|plan| Meter::new(db, file).most(plan, is_inside).agent_calls).max().unwrap_or(0)
}
