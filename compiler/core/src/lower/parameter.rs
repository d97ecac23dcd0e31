//! A program's parameters, and the defaults of those that may be left out.

use algal_contract::expr::Language;
use algal_contract::value;

use super::pure::constant;
use super::{Body, Lowering, Place, Producer, Role, Slot, Wire, port};
use crate::hir::{Program, kebab};

impl Lowering<'_> {
    pub(super) fn parameters(&mut self, program: &Program, slot: &Slot) {
        let (mut ports, mut optional) = (Vec::new(), Vec::new());
        for parameter in &program.parameters {
            let written = &self.module[parameter.binding].name.text;
            let (name, mut port) = (kebab(written), port::declared(&parameter.annotation.ty));
            let given = Producer { cell: 0, port: name.clone(), json: port::is_json(&port) };
            if let Some(default) = program.interface.as_ref().and_then(|interface| interface.default(written))
            {
                port = port::flagged(&port, "optional");
                optional.push((parameter, given.clone(), default));
            }
            self.producers[parameter.binding.0] = Some(given);
            ports.push((name, port));
        }
        if !ports.is_empty() {
            self.push(slot, Role::Input, Place::Other(program.header), Body::Input(ports), Vec::new());
        }
        if optional.is_empty() {
            return;
        }
        // A cell whose every port is empty is skipped, so each gets one that never is.
        let own = Slot { id: "defaults".into(), ..slot.clone() };
        let cell = self.push(
            &own,
            Role::Default,
            Place::Other(program.header),
            Body::Constant(value!({})),
            Vec::new(),
        );
        for (parameter, given, default) in optional {
            let name = &self.module[parameter.binding].name;
            let own = Slot {
                id: format!("default-{}", given.port).into(),
                title: name.text.clone(),
                ..slot.clone()
            };
            let wires = vec![
                Wire::new(Producer { cell, port: "out".into(), json: true }, "empty", port::json()),
                Wire::new(given, "value-1", port::if_given()),
            ];
            let program = value!([
                "fold",
                ["get", "value-1"],
                constant(default),
                "_source_acc",
                "_source_item",
                ["get", "_source_item"]
            ]);
            let output = port::declared_output(&parameter.annotation.ty);
            let json = port::is_json(&output);
            let body = Body::Expr { program, output, language: Language::Shared };
            let cell = self.push(&own, Role::Default, Place::Other(name.loc), body, wires);
            self.producers[parameter.binding.0] = Some(Producer { cell, port: "out".into(), json });
        }
    }
}
