//! Small manifests for tests.

use algal_contract::{Manifest, Value, value};

/// A document with an empty interface.
pub(crate) fn document(cells: Value, edges: Value) -> Value {
    value!({
        "contract": "algal.organism.v1", "key": "organism:test", "name": "Test",
        "cells": cells, "edges": edges, "interface": {},
    })
}

pub(crate) fn manifest(cells: Value, edges: Value) -> Manifest {
    Manifest::parse(&document(cells, edges)).unwrap()
}

/// A manifest with one constant.
pub(crate) fn constant(value: Value) -> Manifest {
    let cell =
        value!({ "id": "fixed", "kind": "const", "outputs": { "out": { "type": "json", "value": value } } });
    manifest(value!([cell]), value!([]))
}

/// A manifest that embeds each of these once.
pub(crate) fn caller<'a>(children: impl IntoIterator<Item = &'a Manifest>) -> Manifest {
    let call = |(index, child): (usize, &Manifest)| value!({ "id": format!("call-{index}"), "kind": "organism", "manifest": child.digest() });
    manifest(children.into_iter().enumerate().map(call).collect(), value!([]))
}

/// A copy of an object with one member set.
pub(crate) fn with(object: &Value, key: &str, member: impl Into<Value>) -> Value {
    object.as_map().unwrap().with(key, member).into()
}
