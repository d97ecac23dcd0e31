//! A receipt beside its source: what each cell was given, what it was told, and how to point at it.

use std::ops::Bound;

use algal_compiler::db::{Db, File};
use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{self, ExprId, Module};
use algal_compiler::lower::{Producer, Wire};
use algal_compiler::origin::{Loc, Origin};
use algal_compiler::source_map::clip;
use algal_contract::receipt::{CellRecord, Effect, EventKind};
use algal_contract::{Error, Map, Reason, Receipt, Text, Value};

use super::locate::{Scope, Stop};
use super::phrase::{Phrase, phrase};

const QUOTED_SOURCE_UNITS: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) entry: File,
    pub(super) receipt: &'a Receipt,
}

/// One cell of a run.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub(super) run: Run<'a>,
    pub(super) stop: Stop<'a>,
    /// The file whose expressions it points at.
    pub(super) file: File,
    pub(super) module: &'a Module,
}

/// The path and position of each event of one kind.
pub(super) fn events(receipt: &Receipt, kind: EventKind) -> impl Iterator<Item = (&Text, usize)> {
    let events = receipt.events.iter().enumerate().filter(move |(_, event)| event.kind == kind);
    events.filter_map(|(at, event)| Some((event.path.as_ref()?, at)))
}

/// The records of the cells inside the one at `path`.
pub(super) fn below<'a>(
    receipt: &'a Receipt,
    path: &str,
) -> impl Iterator<Item = (&'a Text, &'a CellRecord)> + use<'a> {
    let prefix = format!("{path}/");
    let after = receipt.cells.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    after.take_while(move |(inner, _)| inner.starts_with(&prefix))
}

impl<'a> Run<'a> {
    pub(super) fn scene(self, stop: Stop<'a>) -> Scene<'a> {
        Scene { run: self, stop, file: stop.scope.file, module: hir::module(self.db, stop.scope.file) }
    }

    /// Each attempt, with the path of the cell that made it.
    pub(super) fn attempts(self) -> impl Iterator<Item = (&'a str, &'a Effect)> {
        let events = self.receipt.events.iter().filter(|event| event.kind == EventKind::Effect);
        let paired = events.zip(&self.receipt.effects);
        paired
            .filter(|(event, effect)| event.digest == Some(effect.request_digest))
            .filter_map(|(event, effect)| Some((event.path.as_deref()?, effect)))
    }

    /// A failure's message, with whatever it quotes of the run set apart.
    pub(super) fn message(self, error: &Error) -> Phrase {
        let message = &error.message;
        let reported = self.receipt.effects.iter().any(|effect| effect.result.as_ref().err() == Some(error));
        let is_the_runtimes =
            matches!(Reason::of(error), Some(Reason::NoExecutor | Reason::AnswerNotScripted { .. }));
        if reported && !is_the_runtimes {
            return Phrase::quoting(message);
        }
        match error.quoted_value() {
            Some(at) => {
                phrase![&message[..at.start], Phrase::quoting(&message[at.clone()]), &message[at.end..]]
            }
            None => message.as_str().into(),
        }
    }
}

impl Scope<'_> {
    pub(super) fn path(self, id: &str) -> String {
        if self.prefix.is_empty() { id.to_owned() } else { format!("{}/{id}", self.prefix) }
    }
}

impl<'a> Scene<'a> {
    /// The same cell, to point at a function that was copied into it from `file`.
    pub(super) fn reading(self, file: File) -> Scene<'a> {
        Scene { file, module: hir::module(self.run.db, file), ..self }
    }

    /// The value that a port of a cell beside this one gave.
    pub(super) fn produced(self, from: &Producer) -> Option<&'a Value> {
        let scope = self.stop.scope;
        self.run.receipt.output(&scope.path(&scope.plan.cells[from.cell].id), &from.port)
    }

    pub(super) fn wire(self, port: &str) -> Option<&'a Wire> {
        self.stop.cell.wires.iter().find(|wire| wire.port == port)
    }

    pub(super) fn input(self, port: &str) -> Option<&'a Value> {
        self.produced(&self.wire(port)?.from)
    }

    /// All that the cell was given, by port.
    pub(super) fn inputs(self) -> Map {
        let delivered = self.stop.cell.wires.iter().filter_map(|wire| {
            let is = |flag| wire.declared.as_ref().is_some_and(|port| port.get(flag).is_some());
            // At most one edge reaches a `many` port: the arm that ran, or an output of a tool.
            let value = match self.produced(&wire.from).cloned() {
                arrived if is("many") && (arrived.is_some() || is("optional")) => {
                    arrived.into_iter().collect()
                }
                arrived => arrived?,
            };
            Some((wire.port.clone(), value))
        });
        delivered.collect()
    }

    pub(super) fn attempts(self) -> impl Iterator<Item = &'a Effect> {
        let path = self.stop.scope.path(&self.stop.cell.id);
        self.run.attempts().filter(move |(at, _)| *at == path).map(|(_, effect)| effect)
    }

    /// The expression that the cell belongs to.
    pub(super) fn expr(self) -> Option<ExprId> {
        self.stop.cell.mark.place.expr()
    }

    pub(super) fn effect(self) -> Option<&'a hir::Effect> {
        self.module[self.expr()?].kind.as_effect()
    }

    pub(super) fn dialogue(self) -> Option<&'a hir::Dialogue> {
        if let hir::Effect::Generate { dialogue, .. } = self.effect()? { Some(dialogue) } else { None }
    }

    /// What the source calls one of the model calls of this cell's request.
    pub(super) fn turn_word(self) -> &'static str {
        if self.dialogue().is_some_and(|it| it.agent.is_some()) { "turn" } else { "attempt" }
    }

    /// How many of those its loop and its last request make together.
    pub(super) fn most_turns(self) -> u64 {
        let Some(hir::Effect::Generate { dialogue, dispatch, .. }) = self.effect() else { return 1 };
        dialogue.rounds(dispatch) + 1
    }

    /// The expression that was written for the argument on `port`.
    pub(super) fn argument(self, port: &str) -> Option<ExprId> {
        self.stop.scope.plan.cells[self.wire(port)?.from.cell].mark.place.expr()
    }

    pub(super) fn location(self) -> Location {
        // The cells of an agent's tool stand at its name in `tools`.
        let cell = self.stop.cell;
        let offered = cell.mark.offer.and_then(|_| cell.callee(self.module));
        self.locate(offered.map_or_else(|| cell.mark.place.loc(self.module), |callee| callee.name.loc))
    }

    pub(super) fn locate(self, loc: Loc) -> Location {
        Origin { file: self.file, loc }.location(self.run.db)
    }

    pub(super) fn place(self, expr: ExprId) -> Location {
        self.locate(self.module[expr].loc)
    }

    /// An expression as written, on one short line and in backticks.
    pub(super) fn quote(self, expr: ExprId) -> String {
        let text = &self.file.text(self.run.db)[self.place(expr).range];
        format!("`{}`", clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), QUOTED_SOURCE_UNITS))
    }
}
