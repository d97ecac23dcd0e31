//! From checked source to cells and edges.
//!
//! Every id, string and order here enters a digest. Nothing is optimised, and a faulty file still gets a plan,
//! so that its bounds can be shown; only a clean one is sealed into a manifest.

mod branch;
mod call;
mod model;
mod plan;
mod port;
mod pure;

use algal_contract::{Text, Value, value};

pub(crate) use plan::*;
pub(crate) use pure::closed_program;

use crate::check::{self, Checked};
use crate::db::{Db, File};
use crate::diagnostic::{Code, Finding, Phase};
use crate::hir::{self, BindingId, Effect, ExprId, ExprKind, Module, kebab};
use crate::types::{Declared, Type};

#[derive(Debug, Default)]
pub(crate) struct Lowered {
    pub(crate) plan: Plan,
    pub(crate) findings: Vec<Finding>,
}

#[salsa::tracked(no_eq)]
pub(crate) fn lower(db: &dyn Db, file: File) -> Lowered {
    let module = hir::module(db, file);
    let Some(program) = &module.program else { return Lowered::default() };
    let plan = Plan {
        key: format!("organism:{}", kebab(&program.name.text)),
        name: program.name.text.clone(),
        budgets: program.budget.values(),
        ..Plan::default()
    };
    let mut lowering = Lowering {
        db,
        file,
        module,
        checked: check::check(db, file),
        plan,
        producers: vec![None; module.bindings.len()],
        gate: None,
        findings: Vec::new(),
    };
    lowering.program(program);
    Lowered { plan: lowering.plan, findings: lowering.findings }
}

struct Lowering<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    checked: &'db Checked,
    plan: Plan,
    /// For each binding that has a cell or a port.
    producers: Vec<Option<Producer>>,
    /// What holds back the cells of the arm being lowered.
    gate: Option<Gate>,
    findings: Vec<Finding>,
}

#[derive(Clone)]
struct Gate {
    arm: ArmId,
    selector: Producer,
    port: Value,
    label: Text,
}

/// The id under which a value is lowered, and its title in the source map.
#[derive(Clone)]
struct Slot {
    id: Text,
    title: Text,
}

impl Slot {
    /// A helper cell of this value, with a title of its own.
    fn part(&self, suffix: &str, title: &str) -> Slot {
        Slot {
            id: format!("{}-{suffix}", self.id).into(), title: format!("{} › {title}", self.title).into()
        }
    }

    fn suffixed(&self, suffix: &str) -> Slot {
        Slot { id: format!("{}-{suffix}", self.id).into(), title: self.title.clone() }
    }
}

impl Lowering<'_> {
    fn program(&mut self, program: &hir::Program) {
        self.parameters(program);
        for (index, statement) in program.body.lets.iter().enumerate() {
            let name = &self.module[statement.binding].name.text;
            let slot = Slot { id: format!("b{}-{}", index + 1, kebab(name)).into(), title: name.clone() };
            self.producers[statement.binding.0] = Some(self.value(statement.value, &slot));
        }
        let slot = Slot { id: "result".into(), title: "return".into() };
        let result = self.checked_value(program.body.result, &slot, &program.result.ty);
        self.plan.outputs.push(("result", result));
    }

    fn parameters(&mut self, program: &hir::Program) {
        let mut ports = Vec::new();
        for parameter in &program.parameters {
            let name = kebab(&self.module[parameter.binding].name.text);
            let port = port::declared(&parameter.annotation.ty);
            self.producers[parameter.binding.0] =
                Some(Producer { cell: 0, port: name.clone(), json: port::is_json(&port) });
            ports.push((name, port));
        }
        if !ports.is_empty() {
            let slot = Slot { id: "input".into(), title: "parameters".into() };
            self.push(&slot, Role::Input, Place::Other(program.header), Body::Input(ports), Vec::new());
        }
    }

    /// Lowers a value into one or more cells, of which the last has the slot's id.
    fn value(&mut self, expr: ExprId, slot: &Slot) -> Producer {
        match &self.module[expr].kind {
            ExprKind::Effect(effect) => self.effect(expr, effect, slot),
            _ => self.expression(expr, slot, port::output(&self.checked[expr])),
        }
    }

    /// Lowers a value so that its last cell enforces the schema of `ty`, if it has one.
    fn checked_value(&mut self, expr: ExprId, slot: &Slot, ty: &Declared) -> Producer {
        if !ty.has_schema() {
            return self.value(expr, slot);
        }
        let output = port::declared_output(ty);
        let ExprKind::Effect(effect) = &self.module[expr].kind else {
            return self.expression(expr, slot, output);
        };
        if self
            .declared_result(effect)
            .is_some_and(|result| result.has_schema() && port::declared_output(result) == output)
        {
            return self.value(expr, slot);
        }
        let from = self.value(expr, &slot.suffixed("value"));
        let wire = Wire::new(from, "value-1", port::json());
        self.expr_cell(slot, Role::ResultCheck, expr, value!(["get", "value-1"]), output, vec![wire])
    }

    /// Lowers a pure expression or a branch with effects, whose last cell has this output.
    fn expression(&mut self, expr: ExprId, slot: &Slot, output: Value) -> Producer {
        if self.module[expr].effectful {
            return self.branch(expr, slot, output);
        }
        let (program, wires) = self.pure(expr);
        self.expr_cell(slot, Role::Expression, expr, program, output, wires)
    }

    fn effect(&mut self, expr: ExprId, effect: &Effect, slot: &Slot) -> Producer {
        match effect {
            Effect::Decide { question, context, form } => self.decide(expr, slot, question, *context, form),
            Effect::Generate { instruction, context, output } => {
                let output = output.as_ref().map_or(&Declared::TEXT, |output| &output.ty);
                self.generate(expr, slot, *instruction, *context, output)
            }
            Effect::Call { callee, arguments, over } => {
                self.call(expr, slot, callee, *arguments, over.as_ref())
            }
        }
    }

    /// An edge from the binding that the name `at` reads.
    fn read(&mut self, binding: BindingId, at: ExprId, port: impl Into<Text>) -> Option<Wire> {
        let from = self.producers[binding.0].clone()?;
        let declared = self.port_for(&self.checked[binding], from.json, at);
        Some(Wire::new(from, port, declared))
    }

    /// The input port for a value of this type. The reference ignores `from_json`, and then fails its own admission.
    fn port_for(&mut self, ty: &Type, from_json: bool, at: ExprId) -> Value {
        if !from_json || !ty.is_textual() {
            return port::reading(ty);
        }
        let message = "the reference compiler cannot read text that has bounds or a format";
        let finding = Finding::new(Code::ConstrainedText, self.module[at].loc, message)
            .help("such text travels on a `json` port: put it in a record, ask for plain `text`, or leave strict mode");
        self.findings.push(Finding { strict_only: true, ..finding.during(Phase::Admit) });
        port::json()
    }

    fn expr_cell(
        &mut self,
        slot: &Slot,
        role: Role,
        at: ExprId,
        program: Value,
        output: Value,
        wires: Vec<Wire>,
    ) -> Producer {
        let json = port::is_json(&output);
        let cell = self.push_gated(slot, role, at, Body::Expr { program, output }, wires);
        Producer { cell, port: Text::new_static("out"), json }
    }

    /// Adds a cell that runs only if the arm it lies in is chosen.
    fn push_gated(&mut self, slot: &Slot, role: Role, at: ExprId, body: Body, mut wires: Vec<Wire>) -> usize {
        if let Some(gate) = self.gate.clone() {
            wires.push(Wire {
                guard: Some(gate.label),
                ..Wire::new(gate.selector, "source-control-1", gate.port)
            });
        }
        self.push(slot, role, Place::Expr(at), body, wires)
    }

    fn push(&mut self, slot: &Slot, role: Role, place: Place, body: Body, wires: Vec<Wire>) -> usize {
        let mark = Mark { role, place, title: slot.title.clone() };
        let arm = self.gate.as_ref().map(|gate| gate.arm);
        self.plan.cells.push(Cell { id: slot.id.clone(), body, wires, arm, mark });
        self.plan.cells.len() - 1
    }
}

impl Wire {
    fn new(from: Producer, port: impl Into<Text>, declared: Value) -> Wire {
        Wire { from, port: port.into(), declared: Some(declared), guard: None }
    }

    /// An edge into a port of a child's interface.
    fn inherited(from: Producer, port: impl Into<Text>) -> Wire {
        Wire { from, port: port.into(), declared: None, guard: None }
    }
}
