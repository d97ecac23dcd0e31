//! From resolved source to cells and edges. Ports and operators are picked by [`Repr`].
//!
//! Every id, string and order here enters a digest. Nothing is optimised, and a faulty file still gets a plan,
//! so that its bounds can be shown; only a clean one is sealed into a manifest.

mod agent;
mod block;
mod branch;
mod call;
mod cell;
mod child;
mod control;
mod dialogue;
mod model;
mod parameter;
mod plan;
mod port;
mod pure;
mod query;
mod steps;
mod tool;

use algal_contract::{Text, Value};

pub(crate) use cell::excess;
pub use model::questions;
pub use plan::*;
pub use port::{PortUse, declared_output};
pub use pure::{ARM_MARK, WRITTEN_RECORD, selected};
pub(crate) use pure::{Source, closed_program};
pub(crate) use query::function as query_function;
pub(crate) use tool::signature;

use self::dialogue::Request;
use crate::check::{self, Checked};
use crate::db::{Db, File};
use crate::diagnostic::{Code, Finding, Phase};
use crate::hir::{self, BindingId, Effect, ExprId, ExprKind, Module, answer_type, kebab};
use crate::operation;
use crate::repr::{self, Repr, Reprs};

#[derive(Debug, Default)]
pub struct Lowered {
    pub plan: Plan,
    pub(crate) findings: Vec<Finding>,
}

#[salsa::tracked(no_eq)]
pub fn lower(db: &dyn Db, file: File) -> Lowered {
    lowered(db, file, false)
}

/// Whether the result of `file` leaves on a `json` port. This is all that an importer reads of its plan.
#[salsa::tracked(returns(copy))]
fn result_on_json(db: &dyn Db, file: File) -> bool {
    lower(db, file).plan.result_on_json()
}

/// The plan of `file`, with each arm of a pure branch wrapped as `[ARM_MARK, its expression's number, program]`.
pub fn with_marked_arms(db: &dyn Db, file: File) -> Plan {
    lowered(db, file, true).plan
}

fn lowered(db: &dyn Db, file: File, marks_arms: bool) -> Lowered {
    let module = hir::module(db, file);
    let Some(program) = &module.program else { return Lowered::default() };
    let plan = Plan {
        // A key has 64 characters, and so may the relation that names a `.dl` file's program.
        key: format!("organism:{:.55}", kebab(&program.name.text)),
        name: program.name.text.clone(),

        ..Plan::default()
    };
    let mut lowering = Lowering {
        db,
        file,
        module,
        reprs: repr::reprs(db, file),
        checked: check::check(db, file),
        has_room: program.budget.gives_extended_room(),
        may_outgrow: false,
        plan,
        producers: vec![None; module.bindings.len()],
        captured: Vec::new(),
        gate: None,
        after: None,
        assertion: None,
        enclosing: Vec::new(),
        numbers: Numbers::default(),
        marks_arms,
        findings: Vec::new(),
    };
    lowering.program(program);
    Lowered { plan: lowering.plan, findings: lowering.findings }
}

struct Lowering<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    reprs: &'db Reprs,
    checked: &'db Checked,
    /// The program raises `max_context_bytes`.
    has_room: bool,
    /// The next `expr` cell holds a form that the shared language may have too little room for.
    may_outgrow: bool,
    /// The plan being built: the program's, or a generated child's. The next five fields belong to it.
    plan: Plan,
    /// For each binding that has a cell or a port.
    producers: Vec<Option<Producer>>,
    /// The outer names that it reads, with their ports.
    captured: Vec<(BindingId, Text)>,
    /// What holds back the cells of the arm being lowered.
    gate: Option<Gate>,
    /// The tool call or approval that the cells being lowered must wait for.
    after: Option<Producer>,
    /// The last `assert`, which all later cells wait for, if only by way of `after`.
    assertion: Option<Producer>,
    /// The producers of the plans around it, outermost first.
    enclosing: Vec<Vec<Option<Producer>>>,
    numbers: Numbers,
    marks_arms: bool,
    findings: Vec<Finding>,
}

/// Constructs are counted through the whole file, because scripted answers are keyed by bare cell id.
#[derive(Default)]
struct Numbers {
    branches: usize,
    locals: usize,
    tries: usize,
    loops: usize,
    tools: usize,
}

#[derive(Clone)]
struct Gate {
    arm: ArmId,
    selector: Producer,
    port: Value,
    /// What the selector must give. For a `catch`, any failure will do.
    label: Option<Text>,
}

/// The id under which a value is lowered, and the [`Mark`] of its cells.
#[derive(Clone)]
struct Slot {
    id: Text,
    title: Text,
    owner: Text,
    offer: Option<usize>,
}

impl Slot {
    /// A helper cell of this value, with a title of its own.
    fn part(&self, suffix: &str, title: &str) -> Slot {
        Slot { title: format!("{} › {title}", self.title).into(), ..self.suffixed(suffix) }
    }

    fn suffixed(&self, suffix: &str) -> Slot {
        Slot { id: format!("{}-{suffix}", self.id).into(), ..self.clone() }
    }

    fn mark(&self, role: Role, place: Place) -> Mark {
        Mark { role, place, title: self.title.clone(), owner: self.owner.clone(), offer: self.offer }
    }
}

impl Lowering<'_> {
    fn program(&mut self, program: &hir::Program) {
        let slot = Slot {
            id: "result".into(),
            title: "return".into(),
            owner: program.name.text.clone(),
            offer: None,
        };
        self.parameters(program, &Slot { id: "input".into(), title: "parameters".into(), ..slot.clone() });
        let result = match &self.module.query {
            Some(query) => self.query(program, query, &slot),
            None => self.block(&program.body, None, |this| this.result(program, &slot)),
        };
        self.plan.outputs.push(("result", result));
    }

    /// Lowers a value into one or more cells, of which the last has the slot's id.
    fn value(&mut self, expr: ExprId, slot: &Slot) -> Producer {
        match self.has_late_omission(expr) {
            true => self.check_after(expr, slot, port::output(&self.reprs[expr])),
            false => self.plain_value(expr, slot),
        }
    }

    /// The same, but with any nulls that the value of an effect has yet to shed.
    fn plain_value(&mut self, expr: ExprId, slot: &Slot) -> Producer {
        match &self.module[expr].kind {
            ExprKind::Effect(effect) => self.effect(expr, effect, slot),
            ExprKind::Block(block) if self.module[expr].effectful => {
                self.block(block, Some(slot), |this| this.value(block.result, slot))
            }
            operation!() | ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Block(_) => {
                self.expression(expr, slot, port::output(&self.reprs[expr]))
            }
        }
    }

    /// Lowers a pure expression or a branch with effects, whose last cell has this output.
    fn expression(&mut self, expr: ExprId, slot: &Slot, output: Value) -> Producer {
        if self.module[expr].effectful {
            return self.branch(expr, slot, output);
        }
        let (program, wires) = self.pure(expr);
        let role = if matches!(self.module[expr].kind, ExprKind::Assert { .. }) {
            Role::Assert
        } else {
            Role::Expression
        };
        self.expr_cell(slot, role, expr, program, output, wires)
    }

    fn effect(&mut self, expr: ExprId, effect: &Effect, slot: &Slot) -> Producer {
        match effect {
            Effect::Decide { question, context, form, dispatch } => {
                self.decide(expr, slot, (question, *context, form), dispatch)
            }
            Effect::Generate { instruction, context, output, dialogue, dispatch } => {
                let answer = answer_type(output.as_ref());
                self.generate(&Request { expr, slot, answer, dialogue, dispatch }, *instruction, *context)
            }
            Effect::Approve { question, context, within, dispatch } => {
                self.approve(expr, slot, (question, *context, *within), dispatch)
            }
            Effect::Call { callee, arguments, over } => match callee.tool {
                Some(declaration) => self.tool_call(expr, slot, callee, declaration, *arguments),
                None => self.call(expr, slot, callee, *arguments, over.as_ref()),
            },
            Effect::Try { body, error, fallback } => {
                self.try_catch(expr, slot, (*body, *error, *fallback), None)
            }
            Effect::Loop { item, over, body } => self.inline_each(expr, slot, *item, over, *body),
            Effect::Repeat(repeat) => self.repeat(expr, slot, repeat),
        }
    }

    /// An edge from the binding that the name `at` reads.
    fn read(&mut self, binding: BindingId, at: ExprId, port: impl Into<Text>) -> Option<Wire> {
        let from = self.producer(binding)?;
        let declared = self.port_for(&self.reprs[binding], from.json, at);
        Some(Wire::new(from, port, declared))
    }

    /// The input port for a value of this type. The reference ignores `from_json`, and then fails its own admission.
    fn port_for(&mut self, ty: &Repr, from_json: bool, at: ExprId) -> Value {
        if !from_json || !ty.is_textual() {
            return port::reading(ty);
        }
        let message = "the reference compiler cannot read text that has bounds or a format";
        let finding = Finding::new(Code::ConstrainedText, self.module[at].loc, message)
            .help("such text travels on a `json` port: put it in a record, ask for plain `text`, or leave strict mode");
        self.findings.push(Finding { strict_only: true, ..finding.during(Phase::Admit) });
        port::json()
    }

    /// The edges that keep a cell from running in an arm that is not chosen, or before its turn.
    fn holds(&self) -> impl Iterator<Item = Wire> + use<> {
        let gate = self
            .gate
            .clone()
            .map(|gate| Wire { guard: gate.label, ..Wire::new(gate.selector, port::ARM, gate.port) });
        let earlier = self.after.clone().or_else(|| self.assertion.clone());
        gate.into_iter().chain(earlier.map(|earlier| Wire::new(earlier, port::TURN, port::json())))
    }

    fn push_held(&mut self, slot: &Slot, role: Role, at: ExprId, body: Body, mut wires: Vec<Wire>) -> usize {
        wires.extend(self.holds());
        self.push(slot, role, Place::Expr(at), body, wires)
    }

    fn push(&mut self, slot: &Slot, role: Role, place: Place, body: Body, wires: Vec<Wire>) -> usize {
        let arm = self.gate.as_ref().map(|gate| gate.arm);
        self.plan.cells.push(Cell { id: slot.id.clone(), body, wires, arm, mark: slot.mark(role, place) });
        self.plan.cells.len() - 1
    }
}

impl Wire {
    fn new(from: Producer, port: impl Into<Text>, declared: Value) -> Wire {
        Wire { declared: Some(declared), ..Wire::inherited(from, port) }
    }

    /// An edge into a port that collects whatever comes.
    fn if_given(from: &Producer, port: &'static str) -> Wire {
        Wire::new(from.clone(), port, port::if_given())
    }

    /// The same, for the failure of `from`.
    fn if_failed(from: &Producer, port: &'static str) -> Wire {
        Wire { on_failure: true, ..Wire::if_given(from, port) }
    }

    /// An edge into a port that a child's interface or a tool's signature declares.
    fn inherited(from: Producer, port: impl Into<Text>) -> Wire {
        Wire { from, port: port.into(), declared: None, guard: None, on_failure: false }
    }
}
