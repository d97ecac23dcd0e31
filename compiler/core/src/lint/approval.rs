//! Writes that happen whatever a person has answered.
//!
//! An approval is open from its `approve` until it steers a branch or a loop with effects, or a write depends on it: by
//! standing after an `assert` of it, or by being given it. Any other write while it is open would survive a denial.

use std::collections::BTreeSet;

use crate::db::{Db, File};
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, Block, Callee, Effect, ExprId, ExprKind, Held, Module};
use crate::origin::Origin;
use crate::{imports, operation, order};

/// The numbers of expressions that ask a person.
type Approvals = BTreeSet<usize>;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Conduct {
    pub(super) findings: Vec<Finding>,
    /// It ends with an approval that no write of its own has heeded, and that its result depends on.
    hands_on_approval: bool,
}

#[salsa::tracked]
pub(super) fn conduct(db: &dyn Db, file: File) -> Conduct {
    let module = hir::module(db, file);
    let Some(program) = &module.program else { return Conduct::default() };
    let mut flow = Flow {
        db,
        file,
        module,
        bindings: vec![Approvals::new(); module.bindings.len()],
        steering: Approvals::new(),
        open: Approvals::new(),
        asserted: Approvals::new(),
        conduct: Conduct::default(),
    };
    let result = flow.block(&program.body);
    let hands_on_approval = flow.open.iter().any(|it| result.contains(it) && !flow.asserted.contains(it));
    Conduct { hands_on_approval, ..flow.conduct }
}

struct Flow<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    /// Those that the value of each binding depends on.
    bindings: Vec<Approvals>,
    /// Those that decide whether this place is reached, as the condition of a branch or a loop.
    steering: Approvals,
    /// Those that decide it because an `assert` would have failed the run.
    asserted: Approvals,
    open: Approvals,
    conduct: Conduct,
}

impl Flow<'_> {
    fn block(&mut self, block: &Block) -> Approvals {
        for statement in &block.lets {
            self.bindings[statement.binding.0] = self.value(statement.value);
        }
        self.value(block.result)
    }

    /// Follows an expression, and gives the approvals that its value depends on.
    fn value(&mut self, id: ExprId) -> Approvals {
        let kind = &self.module[id].kind;
        if let ExprKind::Block(block) = kind {
            return self.block(block);
        }
        let (mut sources, mut inner) = (Approvals::new(), Vec::new());
        kind.for_each_child(|part, held| match held {
            Held::AsOperand => sources.extend(self.value(part)),
            Held::AsValue => inner.push(part),
        });
        if let ExprKind::Name(binding) = kind {
            sources.clone_from(&self.bindings[binding.0]);
        } else if let ExprKind::Assert { .. } = kind {
            self.asserted.extend(sources.union(&self.steering));
        }
        match kind {
            ExprKind::Effect(Effect::Approve { .. }) => self.ask(id, &mut sources),
            ExprKind::Effect(effect @ (Effect::Call { .. } | Effect::Generate { .. })) => {
                order::unasked_callees(effect).for_each(|callee| self.call(id, callee, &mut sources));
            }
            ExprKind::Effect(Effect::Try { body, fallback, .. }) => {
                // A failure in it ends only that block.
                let before = self.asserted.clone();
                sources.extend(self.value(*body));
                let caught = std::mem::replace(&mut self.asserted, before);
                sources.extend(caught.difference(&self.asserted));
                sources.extend(self.steered(&sources.clone(), &[*fallback]));
            }
            ExprKind::If { .. }
            | ExprKind::Match { .. }
            | ExprKind::Effect(Effect::Loop { .. } | Effect::Repeat(_)) => {
                if self.module[id].effectful {
                    self.open = &self.open - &sources;
                }
                sources.extend(self.steered(&sources.clone(), &inner));
            }
            operation!() | ExprKind::Block(_) | ExprKind::Effect(Effect::Decide { .. }) => {}
        }
        sources
    }

    /// Follows arms of which `by` chooses one, or a loop's block.
    fn steered(&mut self, by: &Approvals, arms: &[ExprId]) -> Approvals {
        let (outer, before) = (self.steering.clone(), self.open.clone());
        self.steering.extend(by);
        let (mut sources, mut opened, mut heeded) = (Approvals::new(), Approvals::new(), Approvals::new());
        for arm in arms {
            self.open.clone_from(&before);
            sources.extend(self.value(*arm));
            heeded.extend(before.difference(&self.open));
            opened.extend(&self.open);
        }
        self.open = &opened - &heeded;
        self.steering = outer;
        sources
    }

    fn ask(&mut self, id: ExprId, sources: &mut Approvals) {
        self.open.insert(id.0);
        sources.insert(id.0);
    }

    fn call(&mut self, id: ExprId, callee: &Callee, sources: &mut Approvals) {
        let program = callee.import.and_then(|import| imports::linked(self.db, self.file, import));
        let inner = program.map(|program| conduct(self.db, program));
        if order::writes(self.db, self.file, callee) {
            self.write(callee, sources);
        }
        if inner.is_some_and(|inner| inner.hands_on_approval) {
            self.ask(id, sources);
        }
    }

    fn write(&mut self, callee: &Callee, given: &Approvals) {
        let is_heeded =
            |approval: &usize| [given, &self.steering, &self.asserted].iter().any(|it| it.contains(approval));
        let ignored: Approvals = self.open.iter().copied().filter(|approval| !is_heeded(approval)).collect();
        if let Some(approval) = ignored.last() {
            let name = self
                .module
                .let_around(ExprId(*approval))
                .map(|it| self.module[it.binding].name.text.as_str());
            let name = name.filter(|name| !name.starts_with('_')).unwrap_or("approved");
            let message = format!("`{}` writes even if the person denies", callee.name.text);
            let finding = Finding::new(Code::IgnoredApproval, callee.name.loc, message)
                .label(Origin { file: self.file, loc: self.module[ExprId(*approval)].loc }, "the write does not depend on this answer")
                .help(format!("a denial does not stop the run: write inside `if {name} {{ … }}`, or after `assert {name} else \"…\"`"));
            self.conduct.findings.push(finding);
        }
        self.open = ignored;
    }
}
