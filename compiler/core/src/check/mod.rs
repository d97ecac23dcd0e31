//! Infers the type of every expression, and reports those that cannot be right.
//!
//! The same checker can also follow the reference compiler's blunter rules. A finding that it would not make by
//! those is only a lint, so that such a program still has its digest.

mod absence;
mod block;
mod branch;
mod call;
mod fit;
mod function;
mod gives;
mod library;
mod list;
mod narrow;
mod pure;
mod request;
mod select;
mod subject;
mod test;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Index;

use algal_contract::Value;

pub(crate) use absence::FieldCopy;
pub use test::tests;

use self::subject::Subject;
use crate::db::{Db, File};
use crate::diagnostic::{Code, Finding};
use crate::hir::{self, BinaryOp, BindingId, DecideForm, Effect, ExprId, ExprKind, Held, Module, Name};
use crate::operation;
use crate::origin::{Loc, Origin};
use crate::types::{Span, Symbol, Type, reference};

/// How often the bodies of all `fold`s in a file may be checked again. Nested ones multiply.
const MAX_REFOLDS: usize = 512;

/// The types in one file.
#[derive(Debug)]
pub struct Checked {
    exprs: Vec<Type>,
    bindings: Vec<Type>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) lints: Vec<Finding>,
    /// By expression, the nulls that it must shed to suit its place.
    omissions: BTreeMap<usize, Value>,
    /// By its value, each entry of a record literal that is left out if the field that it copies is absent.
    copies: HashMap<ExprId, FieldCopy>,
    /// The expressions that are not known to suit the declared type of their place.
    unproven: HashSet<ExprId>,
}

// Types share their parts, so comparing two revisions of them could take exponential time.
#[salsa::tracked(no_eq)]
pub fn check(db: &dyn Db, file: File) -> Checked {
    judged(db, file, hir::module(db, file), &Checker::declarations)
}

/// What strict mode refuses beyond that: the reference's own errors, and values that it would compute otherwise.
pub(crate) fn strict_findings(db: &dyn Db, file: File) -> Vec<Finding> {
    let (module, ours) = (hir::module(db, file), check(db, file));
    let mut theirs = Checker::new(db, file, module, true);
    theirs.declarations();
    let copies = ours.omissions.keys().map(|index| (*index, "leaving out a field that is null"));
    let joins = module.exprs.iter().enumerate().filter(|(index, expr)| {
        matches!(expr.kind, ExprKind::Binary { op: BinaryOp::Add, .. })
            && ours.exprs[*index].is_textual()
            && matches!(theirs.checked.exprs[*index], Type::Number(_))
    });
    let departures = copies.chain(joins.map(|(index, _)| (index, "`+` on texts that it takes for `json`")));
    let departures: Vec<_> =
        departures.map(|(index, what)| Finding::extension(module.exprs[index].loc, what)).collect();
    let mut findings = theirs.into_errors();
    findings.retain(|finding| ours.findings.iter().all(|own| own.loc != finding.loc));
    findings.extend(departures);
    findings
}

/// Runs `walk` by our rules, and sorts what it finds into errors and lints.
fn judged<'db>(
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    walk: &dyn Fn(&mut Checker<'db>),
) -> Checked {
    let mut ours = Checker::new(db, file, module, false);
    walk(&mut ours);
    let Checker { mut checked, formalities, .. } = ours;
    let (lints, found): (Vec<_>, Vec<_>) =
        checked.findings.drain(..).partition(|finding| finding.code.is_lint());
    checked.lints = lints;
    if found.is_empty() && formalities.is_empty() {
        return checked;
    }
    let mut theirs = Checker::new(db, file, module, true);
    walk(&mut theirs);
    let places: HashSet<Loc> = theirs.into_errors().iter().map(|finding| finding.loc).collect();
    let (errors, lints): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|finding| places.contains(&finding.loc) || !finding.code.can_be_allowed());
    checked.findings = errors;
    checked.findings.extend(formalities.into_iter().filter(|finding| places.contains(&finding.loc)));
    checked.lints.extend(lints);
    checked
}

impl Checked {
    /// The shape for `omitNull`, if the value has nulls to shed.
    pub(crate) fn omission(&self, id: ExprId) -> Option<&Value> {
        self.omissions.get(&id.0)
    }

    /// What the entry with this value copies, if it must be absent when that is.
    pub(crate) fn copy(&self, value: ExprId) -> Option<&FieldCopy> {
        self.copies.get(&value)
    }

    /// Whether only a run can tell that the value suits the declared type of its place.
    pub fn is_unproven(&self, id: ExprId) -> bool {
        self.unproven.contains(&id)
    }
}

impl Index<ExprId> for Checked {
    type Output = Type;

    fn index(&self, id: ExprId) -> &Type {
        &self.exprs[id.0]
    }
}

impl Index<BindingId> for Checked {
    type Output = Type;

    fn index(&self, id: BindingId) -> &Type {
        &self.bindings[id.0]
    }
}

struct Checker<'db> {
    db: &'db dyn Db,
    file: File,
    module: &'db Module,
    checked: Checked,
    /// Expressions that are the whole of an argument, which is the one place for a capability.
    arguments: Vec<ExprId>,
    /// It knows no more than the reference compiler does.
    by_reference: bool,
    /// Findings about values that would run, which count only where the reference makes them too.
    formalities: Vec<Finding>,
    /// What the conditions around this place tell of values, the innermost last.
    narrowed: Vec<(Subject, Type)>,
    /// For a selection after a `?.`, its type when the chain is not cut short.
    chained: HashMap<ExprId, Type>,
    /// The `json` expressions that may be null for want of a field.
    absent_json: HashSet<ExprId>,
    refolds_left: usize,
}

impl<'db> Checker<'db> {
    fn new(db: &'db dyn Db, file: File, module: &'db Module, by_reference: bool) -> Checker<'db> {
        let checked = Checked {
            exprs: vec![Type::Error; module.exprs.len()],
            bindings: vec![Type::Error; module.bindings.len()],
            findings: Vec::new(),
            lints: Vec::new(),
            omissions: BTreeMap::new(),
            copies: HashMap::new(),
            unproven: HashSet::new(),
        };
        Checker {
            db,
            file,
            module,
            checked,
            arguments: Vec::new(),
            by_reference,
            formalities: Vec::new(),
            narrowed: Vec::new(),
            chained: HashMap::new(),
            absent_json: HashSet::new(),
            refolds_left: MAX_REFOLDS,
        }
    }

    fn into_errors(self) -> Vec<Finding> {
        self.checked.findings.into_iter().chain(self.formalities).filter(|it| !it.code.is_lint()).collect()
    }

    fn declarations(&mut self) {
        let module = self.module;
        for tool in &module.tools {
            for (name, default) in &tool.defaults {
                let parameter = tool.interface.as_ref().and_then(|interface| interface.parameter(name));
                parameter.into_iter().for_each(|(name, ty)| self.default(*default, ty, name));
            }
        }
        for function in &module.functions {
            self.parameters(&function.parameters);
            self.function_result(function);
        }
        if let Some(program) = &module.program {
            self.parameters(&program.parameters);
            self.block(&program.body, |this| this.result(program));
        }
    }

    fn parameters(&mut self, parameters: &[hir::Parameter]) {
        for hir::Parameter { binding, annotation, default } in parameters {
            self.bind(*binding, annotation.ty.static_type());
            let name = self.symbol(&self.module[*binding].name);
            default.iter().for_each(|default| self.default(*default, &annotation.ty, &name));
        }
    }

    /// As much of a type as these rules keep.
    fn seen(&self, ty: Type) -> Type {
        if self.by_reference { reference::blurred(ty) } else { ty }
    }

    /// Checks an expression that stands where an effect may.
    fn value(&mut self, id: ExprId) -> Type {
        let inferred = self.infer(id);
        let ty = self.seen(self.narrowed_part(id).unwrap_or(inferred));
        self.checked.exprs[id.0] = ty.clone();
        self.note_absence(id);
        ty
    }

    /// Checks an expression that stands where no effect may.
    fn pure(&mut self, id: ExprId) -> Type {
        let expr = &self.module[id];
        if expr.effectful {
            let what = match &expr.kind {
                ExprKind::Effect(effect) => format!("`{}`", effect.keyword()),
                ExprKind::Block(_) => "a block with an effect or a typed `let`".to_owned(),
                operation!() | ExprKind::If { .. } | ExprKind::Match { .. } => {
                    "a branch with effects".to_owned()
                }
            };
            let finding = Finding::new(
                Code::MisplacedEffect,
                expr.loc,
                format!("{what} cannot stand inside an expression"),
            )
            .help("give it a `let` of its own and use that name here; to run it only sometimes, make it the whole arm of an `if`");
            self.report(finding);
        }
        self.value(id)
    }

    /// Checks the parts of an expression that asks nothing of their types.
    fn parts(&mut self, id: ExprId) {
        self.module[id].kind.for_each_child(|part, held| {
            _ = match held {
                Held::AsOperand => self.pure(part),
                Held::AsValue => self.value(part),
            }
        });
    }

    fn effect(&mut self, id: ExprId, effect: &Effect) -> Type {
        match effect {
            Effect::Decide { form, .. } => {
                self.parts(id);
                match form {
                    DecideForm::Missing => Type::Error,
                    DecideForm::Noul => Type::Number(Span::between(0.0, 1.0)),
                    DecideForm::Choice(choices) => Type::Decision {
                        labels: choices.iter().map(|(label, _)| self.symbol(label)).collect(),
                        scored: false,
                    },
                    DecideForm::Score(levels) => Type::Decision {
                        labels: levels.iter().map(|level| self.symbol(level)).collect(),
                        scored: true,
                    },
                }
            }
            Effect::Generate { instruction, context, output, dialogue, .. } => {
                self.generate((*instruction, *context), output.as_ref(), dialogue)
            }
            Effect::Approve { within, .. } => {
                self.parts(id);
                within.iter().for_each(|within| self.deadline(*within));
                Type::Boolean
            }
            Effect::Try { body, error, fallback } => {
                self.bind_failure(*error);
                let arms = [*body, *fallback];
                arms.iter().for_each(|arm| _ = self.value(*arm));
                self.join(id, &arms)
            }
            Effect::Loop { item, over, body } => {
                let ty = self.item_of(over.list);
                self.bind(*item, ty);
                Type::sized_list(self.value(*body), self.length_of(over))
            }
            Effect::Repeat(repeat) => self.repeat(repeat),
            Effect::Call { callee, arguments, over } => self.call(id, callee, *arguments, over.as_ref()),
        }
    }

    /// How many results an `each` gives.
    fn length_of(&self, over: &hir::Over) -> Span {
        self.checked[over.list].length().least(Span::point(over.max_items as f64))
    }

    fn bind(&mut self, binding: BindingId, ty: Type) {
        self.checked.bindings[binding.0] = self.seen(ty);
    }

    fn report(&mut self, finding: Finding) {
        self.checked.findings.push(finding);
    }

    /// A type error at an expression. For a name, it also shows where that was declared.
    fn mismatch(&self, id: ExprId, message: impl Into<String>) -> Finding {
        let finding = Finding::new(Code::TypeMismatch, self.module[id].loc, message);
        let ExprKind::Name(binding) = self.module[id].kind else { return finding };
        let name = &self.module[binding].name;
        finding
            .label(self.origin(name.loc), format!("`{}` has the type `{}`", name.text, self.checked[binding]))
    }

    /// The same, under another code.
    fn finding(&self, code: Code, id: ExprId, message: impl Into<String>) -> Finding {
        Finding { code, ..self.mismatch(id, message) }
    }

    fn origin(&self, loc: Loc) -> Origin {
        Origin { file: self.file, loc }
    }

    fn symbol(&self, name: &Name) -> Symbol {
        Symbol { text: name.text.clone(), origin: self.origin(name.loc) }
    }
}
