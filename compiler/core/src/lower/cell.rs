//! `expr` cells, and which expression language each one is in.

use std::mem::take;

use algal_contract::expr::Language;
use algal_contract::{Text, Value};

use super::pure::{Source, Translation};
use super::{Body, Lowering, Producer, Role, Slot, Wire, port};
use crate::diagnostic::{Code, Finding};
use crate::hir::ExprId;

impl<'db> Lowering<'db> {
    /// The program of an expression, and an edge for each name that it reads.
    pub(super) fn pure(&mut self, expr: ExprId) -> (Value, Vec<Wire>) {
        self.pure_then(expr, Translation::program)
    }

    /// The same for the label that a `match` on `subject` goes by.
    pub(super) fn pure_label(&mut self, subject: ExprId) -> (Value, Vec<Wire>) {
        self.pure_then(subject, Translation::label)
    }

    /// The same for a list of the conditions that the request `expr` ensures of `it`.
    pub(super) fn pure_conditions(&mut self, expr: ExprId) -> (Value, Vec<Wire>) {
        self.pure_then(expr, Translation::conditions)
    }

    fn pure_then(
        &mut self,
        expr: ExprId,
        translate: fn(&mut Translation<'db>, ExprId) -> Value,
    ) -> (Value, Vec<Wire>) {
        let source = Source { module: self.module, reprs: self.reprs, checked: self.checked };
        let marked = self.marks_arms.then_some(self.module);
        let start = |sorts_by_key| Translation::new(self.db, source, marked, sorts_by_key);
        let (mut translation, again) = (start(false), start(true));
        let mut program = translate(&mut translation, expr);
        let reads = translation.reads.iter().enumerate();
        let wires: Vec<Wire> = reads
            .filter_map(|(index, (binding, at))| self.read(*binding, *at, port::numbered(index)))
            .collect();
        if translation.has_sort && (self.has_room || self.language(&program, &wires) == Language::Extended) {
            program = translate(&mut { again }, expr);
        }
        if translation.copies_left == 0 {
            let message = "with each call counted as a copy of its function, this does not fit in one cell";
            let finding = Finding::new(Code::ExpressionTooLarge, self.module[expr].loc, message);
            self.findings.push(finding.help("call a function once, and name its value with `let`"));
            program = Value::Null;
        }
        self.may_outgrow |= translation.may_outgrow;
        (program, wires)
    }

    pub(super) fn expr_cell(
        &mut self,
        slot: &Slot,
        role: Role,
        at: ExprId,
        program: Value,
        output: Value,
        wires: Vec<Wire>,
    ) -> Producer {
        let json = port::is_json(&output);
        let has_outgrown = take(&mut self.may_outgrow) && excess(&program, Language::Shared).is_some();
        let language = if has_outgrown { Language::Extended } else { self.language(&program, &wires) };
        let cell = self.push_held(slot, role, at, Body::Expr { program, output, language }, wires);
        Producer { cell, port: Text::new_static("out"), json }
    }

    /// The extended one if the program has its operators, or reads a collection that may fit no other.
    fn language(&self, program: &Value, wires: &[Wire]) -> Language {
        let is_roomy = |wire: &Wire| match self.plan.cells.get(wire.from.cell).map(|cell| &cell.body) {
            Some(Body::Expr { language: Language::Extended, output, .. }) => port::may_be_collection(output),
            _ => false,
        };
        if wires.iter().any(is_roomy) { Language::Extended } else { Language::needed_by(program) }
    }
}

/// A limit of `language` that a program passes: its size, the most that is allowed, and the unit.
pub(crate) fn excess(program: &Value, language: Language) -> Option<(usize, usize, &'static str)> {
    let measures = program.measures();
    // The cheap measure counts quoted data too, so it only says when to look closer.
    let levels = if usize::from(measures.depth) < language.program_depth() { 0 } else { depth(program) };
    let sizes = [
        (measures.size, language.program_bytes(), "byte"),
        (measures.nodes as usize, language.program_nodes(), "node"),
        (levels, language.program_depth(), "level"),
    ];
    sizes.into_iter().find(|(size, most, _)| size > most)
}

/// The depth of a program as the expression language counts it.
fn depth(program: &Value) -> usize {
    let below = match program {
        Value::List(call) if call.first().and_then(Value::as_str) != Some("quote") => {
            call.iter().skip(1).map(depth).max()
        }
        Value::Map(fields) => fields.values().map(depth).max(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_) | Value::List(_) => None,
    };
    1 + below.unwrap_or(0)
}
