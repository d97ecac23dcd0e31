//! Values that broke the type declared for them, in the cell that computed them.

use algal_compiler::diagnostic::Location;
use algal_compiler::hir::{Annotation, Effect, ExprId, ExprKind, Module};
use algal_compiler::interface;
use algal_compiler::lower::Role;
use algal_compiler::operation;
use algal_compiler::types::Declared;
use algal_contract::Error;

use super::declared::{is_recorded, written_part};
use super::misfit::{Misfit, Subject};
use crate::trace::Explanation;
use crate::trace::run::Scene;

/// What the source asks of a value.
pub(super) struct Demand<'a> {
    pub(super) ty: &'a Declared,
    pub(super) declared: Location,
    pub(super) subject: Subject,
    /// What is said at the value.
    pub(super) label: String,
}

impl Demand<'_> {
    /// Points at the part of `written` that the misfit is in.
    pub(super) fn broken(&self, scene: Scene, written: ExprId, misfit: &Misfit) -> Explanation {
        let part = scene.place(written_part(scene, written, &misfit.path));
        let cause = misfit.cause(scene.run.db, &self.subject, (self.ty, Some(self.declared.clone())));
        cause.remark(part.clone(), self.label.as_str()).at(part)
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "an explanation is kept only if it leads to the failure")]
pub(super) fn value(scene: Scene, error: &Error) -> Option<Explanation> {
    let written = scene.expr()?;
    let demand = match scene.stop.cell.mark.role {
        Role::CallArgument => of_argument(scene, written),
        Role::ToolResult => of_tool(scene),
        _ => of_annotation(scene, written),
    }?;
    let value = scene.evaluation()?.1.result.ok()?;
    let misfit =
        Misfit::find(demand.ty, &value).filter(|it| is_recorded(scene, "out", demand.ty, it, error))?;
    Some(demand.broken(scene, written, &misfit))
}

/// The result, a `let` with a type, or the state of a `repeat`.
fn of_annotation(scene: Scene<'_>, written: ExprId) -> Option<Demand<'_>> {
    let (module, program) = (scene.module, scene.module.program.as_ref()?);
    let is = |value| supplies(module, value, written);
    let result = is(program.body.result)
        .then(|| (&program.result, Subject::Other("the result".into()), "returned here"));
    let binding = || {
        let (statement, declared) =
            module.lets().find_map(|it| Some((it, it.annotation.as_ref().filter(|_| is(it.value))?)))?;
        Some((declared, Subject::Binding(module[statement.binding].name.text.to_string()), "given here"))
    };
    let state = || {
        let mut repeats = module
            .effects()
            .filter_map(|it| if let Effect::Repeat(repeat) = it { Some(repeat) } else { None });
        let repeat = repeats.find(|repeat| is(repeat.start) || is(repeat.body))?;
        let (which, label) = if is(repeat.start) {
            ("first", "the loop starts from this")
        } else {
            ("next", "the round gives this")
        };
        let subject = Subject::Other(format!("the {which} `{}`", module[repeat.state].name.text));
        Some((&repeat.annotation, subject, label))
    };
    let (Annotation { ty, loc }, subject, label) = result.or_else(binding).or_else(state)?;
    Some(Demand { ty, declared: scene.locate(*loc), subject, label: label.into() })
}

/// Whether `part` is checked against the type that is declared for `value`.
fn supplies(module: &Module, value: ExprId, part: ExprId) -> bool {
    value == part
        || match &module[value].kind {
            ExprKind::Block(block) => supplies(module, block.result, part),
            ExprKind::Effect(Effect::Try { body, fallback, .. }) => {
                supplies(module, *body, part) || supplies(module, *fallback, part)
            }
            operation!() | ExprKind::If { .. } | ExprKind::Match { .. } | ExprKind::Effect(_) => false,
        }
}

fn of_argument(scene: Scene<'_>, written: ExprId) -> Option<Demand<'_>> {
    let Scene { run, module, file, .. } = scene;
    module.effects().find_map(|effect| {
        let Effect::Call { callee, arguments, .. } = effect else { return None };
        let ExprKind::Record(entries) = &module[*arguments].kind else { return None };
        let given = entries.iter().find(|entry| entry.value == written)?;
        let (name, ty) = interface::of_callee(run.db, file, callee)?.parameter(&given.name.text)?;
        Some(Demand {
            ty,
            declared: name.origin.location(run.db),
            subject: Subject::Argument(name.text.to_string()),
            label: format!("given to `{}` here", callee.name.text),
        })
    })
}

fn of_tool(scene: Scene<'_>) -> Option<Demand<'_>> {
    let tool = super::tool::called(scene)?;
    Some(Demand {
        ty: &tool.interface.as_ref()?.result,
        declared: scene.locate(tool.name.loc),
        subject: super::tool::result_of(tool),
        label: "called here".into(),
    })
}
