//! What `generate`, `agent` and `approve` need of their clauses.

use algal_contract::duration::parse_duration;

use super::Checker;
use super::fit::Role;
use crate::diagnostic::{Code, Finding};
use crate::hir::{Annotation, Dialogue, ExprId, Offer, answer_type};
use crate::interface;
use crate::types::{Declared, Kind, Type};

impl Checker<'_> {
    pub(super) fn generate(
        &mut self,
        (instruction, context): (ExprId, ExprId),
        output: Option<&Annotation>,
        dialogue: &Dialogue,
    ) -> Type {
        let ty = self.pure(instruction);
        if !self.is_text(instruction, "an instruction") {
            let message = format!("an instruction must be text, but this is {}", ty.described());
            let finding = self.mismatch(instruction, message);
            self.report(finding.help("write what to do as text, and pass data after `using`"));
        }
        self.pure(context);
        if let Some((turns, ty)) = &dialogue.history {
            self.pure(*turns);
            self.fit(*turns, ty, &Role { noun: "a history".into(), declared: None, is_test: false });
        }
        if let Some(labels) = dialogue.labels {
            self.item_of(labels);
            self.need_items(labels, Kind::Text, "text in");
        }
        dialogue.agent.iter().flat_map(|agent| &agent.offers).for_each(|offer| self.offer(offer));
        if let Some(output) = output.filter(|output| output.ty.holds_image()) {
            let finding =
                Finding::new(Code::InvalidType, output.loc, "a model cannot answer with an `image`");
            self.report(finding.help("ask for the other fields, and put the image beside them afterwards"));
        }
        let answer = answer_type(output).static_type();
        let Some(it) = dialogue.it else { return answer };
        // An answer that is taken has met every condition.
        let outer = self.narrowed.len();
        self.bind(it, answer);
        dialogue.conditions.iter().for_each(|condition| _ = self.value(*condition));
        let ensured = self.current(it).clone();
        self.narrowed.truncate(outer);
        ensured
    }

    /// A model must be able to write every argument.
    fn offer(&mut self, Offer { callee, .. }: &Offer) {
        let parameters =
            interface::of_callee(self.db, self.file, callee).into_iter().flat_map(|it| &it.parameters);
        for (name, ty) in parameters {
            let (code, what) = match (matches!(ty, Declared::Cap(_)), ty.holds_image()) {
                (true, _) => (Code::MisusedCapability, "a capability"),
                (_, true) => (Code::InvalidTool, "an `image`"),
                _ => continue,
            };
            let message = format!("`{}` takes {what}, which a model cannot give it", callee.name.text);
            let finding = Finding::new(code, callee.name.loc, message).label(name.origin, "this parameter");
            self.report(
                finding.help("have the agent answer with what should be done, and `call` it afterwards"),
            );
        }
    }

    /// What follows `within`, which has been checked.
    pub(super) fn deadline(&mut self, within: ExprId) {
        if !self.is_text(within, "`within`") {
            let message = format!("`within` needs text, but this is {}", self.checked[within].described());
            self.report(self.mismatch(within, message).help("write a length of time such as \"48h\""));
        } else if let Some(Err(error)) = self.checked[within].known_text().map(|text| parse_duration(text)) {
            let (message, help) = error.message.split_once(": write").unwrap_or((&error.message, ""));
            let finding = Finding::new(Code::InvalidConstant, self.module[within].loc, message.to_owned());
            self.report(finding.help(format!("write{help}")));
        }
    }
}
