//! Saying that the reference implementation cannot run a program.

use std::collections::BTreeSet;
use std::fmt::Display;

use algal::Program;
use algal_contract::Manifest;
use algal_contract::admit::Graph;

use crate::terminal::{self, mask_line};

/// The names that [`Manifest::extensions`] gives.
pub(crate) type Extensions = BTreeSet<&'static str>;

pub(crate) fn of_manifests(root: &Manifest, modules: &[Manifest]) -> Extensions {
    modules.iter().chain([root]).flat_map(Manifest::extensions).collect()
}

/// Only the admitted `graph` has the children of a manifest, which may come from a store or a folder.
pub(crate) fn of_program(program: &Program, graph: Option<&Graph>) -> Extensions {
    graph.map_or_else(|| of_manifests(program.manifest(), program.modules()), of_graph)
}

fn of_graph(graph: &Graph) -> Extensions {
    let children = graph.nodes().iter().filter_map(|node| node.child.as_ref());
    children.flat_map(|child| of_graph(&child.graph)).chain(graph.manifest().extensions()).collect()
}

/// One line, or none if nothing is used.
pub(crate) fn note(subject: impl Display, used: &Extensions) {
    if !used.is_empty() {
        let names = Vec::from_iter(used.iter().copied()).join(" and ");
        terminal::note(mask_line(&format!(
            "note: the reference implementation cannot run {subject}, as it lacks {names}"
        )));
    }
}
