//! A complete run without a result: what needs a missing argument is skipped, and nothing fails.

use std::collections::BTreeSet;

use algal_compiler::diagnostic::words::listed;
use algal_compiler::hir::kebab;
use algal_compiler::lower::{Body, Producer};
use algal_contract::Text;

use super::misfit::instead;
use crate::trace::Explanation;
use crate::trace::locate::{Scope, Stop};
use crate::trace::phrase::phrase;
use crate::trace::run::{Run, Scene};

pub(in crate::trace) fn of_no_result(run: Run) -> Option<Explanation> {
    let scope = Scope::of_file(run.db, run.entry, "");
    let (_, result) = scope.plan.outputs.first()?;
    let scene = run.scene(Stop { scope, cell: &scope.plan.cells[result.cell] });
    if scene.produced(result).is_some() {
        return None;
    }
    let ports = awaited(scene, result);
    let parameters =
        scene.module.program.as_ref()?.parameters.iter().map(|it| &scene.module[it.binding].name);
    let missing: Vec<_> = parameters.clone().filter(|name| ports.contains(&kebab(&name.text))).collect();
    let Some(first) = missing.first() else {
        return Some(
            Explanation::new("the run gave no result, because this was skipped").at(scene.location()),
        );
    };
    let given = run.receipt.args.get("input").and_then(|given| given.as_map());
    let is_stray = |key: &&Text| parameters.clone().all(|name| kebab(&name.text) != **key);
    let strays: Vec<&Text> = given.into_iter().flat_map(|given| given.keys()).filter(is_stray).collect();
    let port = kebab(&first.text);
    let names = listed(missing.iter().map(|name| &name.text));
    let cause =
        Explanation::new(format!("the run gave no result, because no argument was given for {names}"))
            .at(scene.locate(first.loc))
            .notes(instead(&port, &strays).map(|stray| {
                phrase!["the arguments have ", stray, format!(", but the key must be \"{port}\"")]
            }))
            .help(format!(
                "what needs a missing argument is skipped; pass it as {{\"input\": {{\"{port}\": …}}}}"
            ));
    Some(missing.iter().fold(cause, |cause, name| cause.remark(scene.locate(name.loc), "not given")))
}

/// The ports of the input cell for want of which `result` has no value.
fn awaited<'a>(scene: Scene<'a>, result: &'a Producer) -> BTreeSet<&'a Text> {
    let (mut ports, mut seen, mut absent) = (BTreeSet::new(), BTreeSet::new(), vec![result]);
    while let Some(producer) = absent.pop() {
        let cell = &scene.stop.scope.plan.cells[producer.cell];
        let not_chosen = cell.wires.iter().any(|wire| {
            let chosen = scene.produced(&wire.from).and_then(|label| label.as_text());
            wire.guard.as_ref().zip(chosen).is_some_and(|(own, chosen)| own != chosen)
        });
        if let Body::Input(_) = cell.body {
            ports.insert(&producer.port);
        } else if !not_chosen && seen.insert(producer.cell) {
            absent.extend(
                cell.wires.iter().map(|wire| &wire.from).filter(|from| scene.produced(from).is_none()),
            );
        }
    }
    ports
}
