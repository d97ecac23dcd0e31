//! The names by which a test speaks of effects and tools.

use std::collections::BTreeSet;

use algal_contract::Text;

use crate::check;
use crate::db::{Db, File};
use crate::diagnostic::words::{listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, Module, Name};
use crate::lower::{self, Body, Cell, Target};
use crate::origin::Origin;

/// What a test calls this cell within its file, if it asks a model, a person or a tool.
pub fn own_name<'a>(module: &'a Module, cell: &'a Cell) -> Option<&'a Text> {
    match cell.body {
        Body::Model { .. } => Some(&cell.mark.owner),
        Body::Tool { declaration, .. } => Some(&module.tools[declaration].name.text),
        Body::Input(_) | Body::Expr { .. } | Body::Child { .. } | Body::Constant(_) | Body::Query => None,
    }
}

/// The name of the import that `cell` runs.
pub fn alias<'a>(module: &'a Module, cell: &Cell) -> Option<&'a Text> {
    let runs_file = matches!(cell.body, Body::Child { target: Target::File(_), .. });
    cell.callee(module).filter(|_| runs_file).map(|callee| &callee.name.text)
}

/// The names that one file offers.
#[derive(Default)]
struct Level<'a> {
    own: BTreeSet<&'a Text>,
    imports: Vec<(&'a Text, File)>,
}

fn level(db: &dyn Db, file: File) -> Level<'_> {
    let module = hir::module(db, file);
    let mut level = Level::default();
    for cell in lower::lower(db, file).plan.all_cells() {
        level.own.extend(own_name(module, cell));
        if let (Body::Child { target: Target::File(target), .. }, Some(alias)) =
            (&cell.body, alias(module, cell))
            && !level.imports.contains(&(alias, *target))
        {
            level.imports.push((alias, *target));
        }
    }
    level
}

/// Every dotted name that can ask in a run of `file`. A file's own come before those of its imports.
pub(super) fn all(db: &dyn Db, file: File) -> Vec<Text> {
    // Admission allows far fewer cells, but imports that fan out are looked at before it.
    const MOST: usize = 4_096;
    let mut names = Vec::new();
    let mut pending = vec![(String::new(), file)];
    for _ in 0..MOST {
        let Some((prefix, file)) = pending.pop() else { break };
        let Level { own, imports } = level(db, file);
        names.extend(own.iter().map(|name| Text::from(format!("{prefix}{name}"))));
        pending.extend(imports.iter().rev().map(|(alias, target)| (format!("{prefix}{alias}."), *target)));
    }
    names
}

/// How many names of `path` lead to an effect, and what is wrong with it. Unless it must be `whole`, it may stop
/// at an import.
pub(super) fn resolve(db: &dyn Db, entry: File, path: &[&Name], whole: bool) -> (usize, Option<Finding>) {
    let mut file = entry;
    for (index, name) in path.iter().enumerate() {
        let level = level(db, file);
        let (is_own, is_last) = (level.own.contains(&name.text), index + 1 == path.len());
        let import = level.imports.iter().find(|(alias, _)| **alias == name.text).map(|(_, target)| *target);
        let finding = match import {
            _ if is_own && is_last => break,
            Some(target) if !is_last || !whole => {
                file = target;
                continue;
            }
            _ if !is_sound(db, file) => None,
            Some(target) => Some(only_an_import(db, path, target)),
            None if is_own => {
                let message = format!("`{}` is not an imported program, so no name can follow it", name.text);
                let help = match whole {
                    true => format!("write `answer {} with …`", dotted(&path[..=index])),
                    false => format!(
                        "it is a list of attempts: `calls.{}[0]` is the first",
                        dotted(&path[..=index])
                    ),
                };
                Some(Finding::new(Code::UnknownTarget, path[index + 1].loc, message).help(help))
            }
            None => Some(unknown(db, file, &level, &path[..index], name)),
        };
        return (index + 1, finding);
    }
    (path.len(), None)
}

/// Whether the plan of `file` has all its effects.
fn is_sound(db: &dyn Db, file: File) -> bool {
    let is_linked = |import| crate::imports::linked(db, file, import).is_some();
    let module = hir::module(db, file);
    module.program.is_some()
        && hir::syntax_errors(db, file).is_empty()
        && module.findings.iter().chain(&check::check(db, file).findings).all(|finding| finding.strict_only)
        && (0..module.imports.len()).all(is_linked)
}

fn dotted(path: &[&Name]) -> String {
    path.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join(".")
}

fn choices(db: &dyn Db, file: File, before: &[&Name]) -> String {
    let prefix = if before.is_empty() { String::new() } else { dotted(before) + "." };
    match &all(db, file)[..] {
        [] => "that program has no effect and calls no tool, so nothing in it needs an answer".to_owned(),
        [only] => format!("the only name is `{prefix}{only}`"),
        names => format!("the names are {}", listed(names.iter().map(|name| format!("{prefix}{name}")))),
    }
}

fn only_an_import(db: &dyn Db, path: &[&Name], target: File) -> Finding {
    let message = format!("`{}` is a program: a test answers the effects in it", dotted(path));
    Finding::new(Code::UnknownTarget, path[path.len() - 1].loc, message).help(choices(db, target, path))
}

fn unknown(db: &dyn Db, file: File, level: &Level, before: &[&Name], name: &Name) -> Finding {
    let module = hir::module(db, file);
    let known = module.bindings.iter().map(|binding| &binding.name).find(|bound| bound.text == name.text);
    let place = if before.is_empty() { String::new() } else { format!(" in `{}`", dotted(before)) };
    let message = format!("no effect or tool{place} goes by the name `{}`", name.text);
    let finding = Finding::new(Code::UnknownTarget, name.loc, message);
    if let Some(bound) = known {
        let label = "this is not the nearest `let` around a `generate`, `agent`, `decide` or `approve`";
        return finding.label(Origin { file, loc: bound.loc }, label).help(choices(db, file, before));
    }
    let candidates = level.own.iter().chain(level.imports.iter().map(|(alias, _)| alias));
    finding.suggest(nearest(&name.text, candidates), || choices(db, file, before))
}
