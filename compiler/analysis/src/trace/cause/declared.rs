//! Values that were refused on their way into or out of a program.

use algal_compiler::diagnostic::words::counted;
use algal_compiler::hir::{Effect, ExprId, ExprKind, Over, kebab};
use algal_compiler::interface;
use algal_compiler::types::{Declared, Symbol};
use algal_contract::{Error, Reason, Value};

use super::misfit::{Misfit, Step, Subject};
use crate::trace::Explanation;
use crate::trace::phrase::phrase;
use crate::trace::run::Scene;

/// An argument of the whole run.
pub(super) fn parameter(scene: Scene, error: &Error) -> Option<Explanation> {
    let given =
        scene.run.receipt.args.get(&scene.stop.cell.id).filter(|_| scene.stop.scope.prefix.is_empty())?;
    scene.module.program.as_ref()?.parameters.iter().find_map(|parameter| {
        let (name, ty) = (&scene.module[parameter.binding].name, &parameter.annotation.ty);
        let port = kebab(&name.text);
        let misfit =
            Misfit::find(ty, given.get(&port)?).filter(|it| is_recorded(scene, &port, ty, it, error))?;
        let (subject, place) = (Subject::Argument(name.text.to_string()), scene.locate(name.loc));
        let cause = misfit.cause(scene.run.db, &subject, (ty, Some(scene.locate(parameter.annotation.loc))));
        Some(cause.remark(place.clone(), "given for this parameter").at(place))
    })
}

/// An argument of a `call` or an `each`.
pub(super) fn argument(scene: Scene, error: &Error) -> Option<Explanation> {
    let refuses_list =
        matches!(Reason::of(error), Some(Reason::EachNeedsList { .. } | Reason::TooManyItems { .. }));
    let (callee, over) = match scene.effect()? {
        Effect::Call { callee, over, .. } => (callee, over),
        Effect::Loop { over, .. } if refuses_list => {
            return list(scene, over, scene.input("item")?);
        }
        Effect::Decide { .. }
        | Effect::Generate { .. }
        | Effect::Approve { .. }
        | Effect::Try { .. }
        | Effect::Loop { .. }
        | Effect::Repeat(_) => return None,
    };
    let parameters = &interface::of_callee(scene.run.db, scene.stop.scope.file, callee)?.parameters;
    let list_for = |name: &Symbol| {
        over.as_ref().filter(|over| over.parameter.as_ref().is_some_and(|it| it.text == name.text))
    };
    // The items of a list are checked after the other arguments.
    let (listed, plain): (Vec<_>, Vec<_>) = parameters.iter().partition(|(name, _)| list_for(name).is_some());
    plain.into_iter().chain(listed).find_map(|(name, ty)| {
        let port = kebab(&name.text);
        let (value, written) = (scene.input(&port)?, scene.argument(&port)?);
        let (misfit, subject) = match list_for(name) {
            Some(over) if refuses_list => return list(scene, over, value),
            Some(_) => (Misfit::in_items(ty, value.as_list()?)?, list_subject(scene, written)),
            None => (Misfit::find(ty, value)?, Subject::Argument(name.text.to_string())),
        };
        is_recorded(scene, &port, ty, &misfit, error).then(|| {
            let declared = (ty, Some(name.origin.location(scene.run.db)));
            let part = scene.place(written_part(scene, written, &misfit.path));
            misfit
                .cause(scene.run.db, &subject, declared)
                .remark(part.clone(), format!("given to `{}` here", callee.name.text))
                .at(part)
        })
    })
}

/// An index reads well only after a name or a field.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other list goes unnamed")]
fn list_subject(scene: Scene, list: ExprId) -> Subject {
    match scene.module[list].kind {
        ExprKind::Name(_) | ExprKind::Field { .. } => Subject::Argument(scene.quote(list).replace('`', "")),
        _ => Subject::Other("the list of this `each`".into()),
    }
}

/// The list of an `each`, when it is no list or too long.
fn list(scene: Scene, over: &Over, value: &Value) -> Option<Explanation> {
    let (written, place) = (scene.quote(over.list), scene.place(over.list));
    let Some(items) = value.as_list() else {
        let cause = Explanation::new(format!("`each` needs a list, and {written} is not one"));
        return Some(cause.remark(place.clone(), phrase!["this is ", value]).at(place));
    };
    let (count, most) = (items.len() as u64, over.max_items);
    (count > most).then(|| {
        Explanation::new(format!("`each` was given {}, but `max_items` is {most}", counted(count, "item")))
            .remark(place.clone(), format!("this has {}", counted(count, "item")))
            .remark(scene.locate(over.max_items_loc), "the most that it takes")
            .at(place)
            .help(format!("a list that is too long is refused whole: raise `max_items`, or cut it with `take(…, {most})`"))
    })
}

/// A schema's message names no port, and any other starts with one.
pub(super) fn is_recorded(scene: Scene, port: &str, ty: &Declared, misfit: &Misfit, error: &Error) -> bool {
    if ty.has_schema() {
        return misfit.message == error.message;
    }
    error.is_about_port(&scene.stop.cell.id, port)
}

/// Follows a path into blocks and record and list literals, as far as they go.
pub(super) fn written_part(scene: Scene, whole: ExprId, path: &[Step]) -> ExprId {
    let part = match (&scene.module[whole].kind, path.first()) {
        (ExprKind::Block(block), _) => return written_part(scene, block.result, path),
        (ExprKind::Record(entries), Some(Step::Field(name))) => {
            entries.iter().find(|entry| entry.name.text == *name).map(|entry| entry.value)
        }
        (ExprKind::List(items), Some(Step::Item(index))) => items.get(*index).copied(),
        _ => None,
    };
    part.map_or(whole, |part| written_part(scene, part, &path[1..]))
}
