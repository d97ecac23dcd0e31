//! What asks at a path of a run, by the name that a test has for it.

use algal_compiler::Compiler;
use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{self, DecideForm, Effect, Module, kebab};
use algal_compiler::lower::{Body, Cell, Role};
use algal_compiler::origin::Origin;
use algal_compiler::testing::{alias, own_name};
use algal_compiler::types::Declared;
use algal_contract::Text;
use algal_contract::guide::Guide;

use super::locate::{Route, resolve};

/// A cell that asks a model, a person or a tool.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Asker {
    /// What follows `answer` or `calls.` in a test: `NAME`, or `alias.NAME` through an import.
    pub name: Text,
    /// The effect in the source.
    pub location: Location,
    /// What it asks for.
    pub asking: Asking,
    /// How often it asks before it gives up.
    pub attempts: u64,
}

/// What an [`Asker`] asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Asking {
    /// A value, by `generate`.
    Generate,
    /// One of these labels.
    Choice(Vec<Text>),
    /// A probability.
    Noul,
    /// A score.
    Score,
    /// An approval.
    Approve,
    /// A tool's result.
    Tool {
        /// The name and the port of each parameter.
        parameters: Vec<(Text, Text)>,
        /// The name and the port of each field of the result.
        fields: Vec<(Text, Text)>,
    },
}

pub(crate) fn asker(compiler: &Compiler, entry: &str, path: &str) -> Option<Asker> {
    asker_at(compiler.db(), compiler.file(entry)?, path)
}

pub(super) fn asker_at(db: &dyn Db, entry: File, path: &str) -> Option<Asker> {
    let Route { descents, end } = resolve(db, entry, path)?;
    let (file, cell) = (end.scope.file, end.cell);
    let module = hir::module(db, file);
    let callers = descents.iter().map(|descent| descent.caller);
    let aliases = callers.filter_map(|caller| alias(hir::module(db, caller.scope.file), caller.cell));
    let name: Vec<&str> = aliases.chain([own_name(module, cell)?]).map(Text::as_str).collect();
    Some(Asker {
        name: name.join(".").into(),
        location: Origin { file, loc: cell.mark.place.loc(module) }.location(db),
        asking: asking(module, cell)?,
        attempts: if let Body::Model { attempts, .. } = cell.body { attempts } else { 1 },
    })
}

pub(crate) fn guide(compiler: &Compiler, entry: &str, path: &str) -> Option<Guide> {
    let Route { descents, end } = resolve(compiler.db(), compiler.file(entry)?, path)?;
    let between_files = descents.iter().filter(|descent| descent.caller.scope.file != descent.child.file);
    let calls = between_files.map(|it| Some((it.caller.scope.file, it.caller.cell.mark.place.expr()?)));
    let calls: Vec<_> = calls.collect::<Option<_>>().unwrap_or_default();
    crate::guide::guide(compiler.db(), end.scope.file, end.cell.mark.place.expr()?, &calls)
}

fn asking(module: &Module, cell: &Cell) -> Option<Asking> {
    let with_port = |name: &Text| (name.clone(), kebab(name));
    if let Body::Tool { declaration, .. } = cell.body {
        let interface = module.tools[declaration].interface.as_ref()?;
        let Declared::Record(record) = &interface.result else { return None };
        return Some(Asking::Tool {
            parameters: interface.parameters.iter().map(|(name, _)| with_port(&name.text)).collect(),
            fields: record.fields.iter().map(|field| with_port(&field.name.text)).collect(),
        });
    }
    Some(match cell.effect(module)? {
        Effect::Generate { .. } if cell.mark.role == Role::Approve => Asking::Approve,
        Effect::Generate { .. } => Asking::Generate,
        Effect::Decide { form: DecideForm::Choice(choices), .. } => {
            Asking::Choice(choices.iter().map(|(label, _)| label.text.clone()).collect())
        }
        Effect::Decide { form: DecideForm::Score(_), .. } => Asking::Score,
        Effect::Decide { .. } => Asking::Noul,
        Effect::Approve { .. } => Asking::Approve,
        Effect::Call { .. } | Effect::Try { .. } | Effect::Loop { .. } | Effect::Repeat(_) => return None,
    })
}
