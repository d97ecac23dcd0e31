//! Parameters that may be left out.

use algal::{Host, Manifest, Options, Program, RunOptions, Value, value};
use serde::Serialize;

#[derive(Serialize)]
struct Preferences {
    locale: Option<&'static str>,
    note: Option<&'static str>,
}

#[test]
fn none_leaves_a_parameter_out_unless_it_takes_null() {
    let outputs = value!({
        "locale": { "type": "text", "optional": true },
        "note": { "type": "json", "optional": true, "schema": { "type": ["string", "null"] } },
    });
    let manifest = value!({
        "contract": "algal.organism.v1", "key": "organism:a", "name": "A",
        "cells": [{ "id": "input", "kind": "input", "outputs": outputs }],
    });
    let program = Program::from(Manifest::parse(&manifest).unwrap());
    assert!(program.signature().inputs.iter().all(|input| input.optional));

    let (host, options) = (Host::builder(Options::default()).build().unwrap(), RunOptions::default());
    let run = host.run(&program, Preferences { locale: None, note: None }, &options).unwrap();
    let given = |port| run.receipt().output("input", port);
    assert_eq!((given("locale"), given("note")), (None, Some(&Value::Null)));
    assert_eq!(host.run(&program, (), &options).unwrap().outcome(), algal::Outcome::Complete);
}
