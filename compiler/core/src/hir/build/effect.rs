//! Model effects and calls.

use std::ops::RangeInclusive;

use algal_contract::Text;
use algal_contract::manifest::limits::{
    ATTEMPTS, CRITERION_UNITS, ID_UNITS, INSTRUCTIONS_UNITS, MAX_ITEMS, PROMPT_UNITS,
};
use algal_contract::names::utf16_len;
use algal_syntax::ast::{self, DecisionForm};
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::words::grouped;
use crate::diagnostic::{Code, Finding};
use crate::hir::{DecideForm, Dispatch, Effect, Name, Over};

const LABELS: Limit =
    Limit { most: 256, of: "labels", help: "decide in two steps: first the group, then the label" };
const LEVELS: Limit =
    Limit { most: 16, of: "levels of a score", help: "a score can fall between two levels, so use fewer" };

impl Builder<'_> {
    pub(super) fn decide(&mut self, decide: &ast::DecideExpr) -> Effect {
        Effect::Decide {
            question: self.question(decide.question(), INSTRUCTIONS_UNITS),
            context: self.expr(decide.context(), decide.range()),
            form: self.decide_form(decide).unwrap_or(DecideForm::Missing),
            dispatch: self.dispatch(decide.route(), decide.max_attempts()),
        }
    }

    pub(super) fn generate(&mut self, generate: &ast::GenerateExpr) -> Effect {
        Effect::Generate {
            instruction: self.expr(generate.instruction(), generate.range()),
            context: self.expr(generate.context(), generate.range()),
            output: generate.as_clause().map(|clause| self.annotation(generate.ty(), clause.range())),
            dialogue: Box::new(self.dialogue(generate)),
            dispatch: self.dispatch(generate.route(), generate.max_attempts()),
        }
    }

    pub(super) fn approve(&mut self, approve: &ast::ApproveExpr) -> Effect {
        Effect::Approve {
            question: self.question(approve.question(), PROMPT_UNITS),
            context: self.expr(approve.context(), approve.range()),
            within: approve.within().map(|within| self.expr(Some(within), approve.range())),
            dispatch: self.dispatch(approve.route(), None),
        }
    }

    pub(super) fn call(&mut self, call: &ast::CallExpr) -> Option<Effect> {
        let callee = self.callee(call.callee())?;
        Some(Effect::Call { callee, arguments: self.expr(call.arguments(), call.range()), over: None })
    }

    pub(super) fn each(&mut self, each: &ast::EachExpr) -> Option<Effect> {
        let range = each.range();
        let callee = self.callee(each.callee())?;
        let parameter = each.param().map(|name| self.name(&name));
        if callee.tool.is_some() {
            let message = format!("`each … over` runs a program, and `{}` is a tool", callee.name.text);
            let help = "call it from a block: `each item in list max_items 8 { call … }`";
            self.report(Finding::new(Code::UnknownProgram, callee.name.loc, message).help(help));
        }
        let over = self.over(parameter, each.list(), each.max_items(), range);
        Some(Effect::Call { callee, arguments: self.expr(each.arguments(), range), over: Some(over) })
    }

    pub(super) fn over(
        &mut self,
        parameter: Option<Name>,
        list: Option<ast::Expr>,
        bound: Option<ast::Literal>,
        around: TextRange,
    ) -> Over {
        let list = self.expr(list, around);
        let max_items_loc = self.loc(bound.as_ref().map_or(around, ast::Literal::range));
        Over { parameter, list, max_items: self.bound(bound, "`max_items`", MAX_ITEMS), max_items_loc }
    }

    /// How often something may happen, which is taken as once if the bound is absent or faulty.
    pub(super) fn bound(
        &mut self,
        literal: Option<ast::Literal>,
        what: &str,
        range: RangeInclusive<usize>,
    ) -> u64 {
        let range = *range.start() as u64..=*range.end() as u64;
        literal.and_then(|literal| self.whole(&literal, what, range, Code::InvalidBudget)).unwrap_or(1)
    }

    fn dispatch(&mut self, route: Option<ast::Literal>, attempts: Option<ast::Literal>) -> Dispatch {
        let route = route.and_then(|route| self.string(&route));
        if let Some(route) = route.as_ref().filter(|route| !(1..=ID_UNITS).contains(&utf16_len(&route.text)))
        {
            let finding =
                Finding::new(Code::InvalidName, route.loc, format!("a route has 1 to {ID_UNITS} characters"));
            self.refuse(finding.help("it names an executor, such as \"small\""));
        }
        Dispatch {
            route: route.map(|route| route.text),
            attempts: self.bound(attempts, "`max_attempts`", ATTEMPTS),
        }
    }

    fn question(&mut self, literal: Option<ast::Literal>, most: usize) -> Text {
        let Some(question) = literal.and_then(|literal| self.string(&literal)) else {
            return Text::default();
        };
        if question.text.is_empty() {
            let finding = Finding::new(Code::InvalidDecision, question.loc, "the question is empty");
            self.report(finding.help("write what is to be decided"));
        }
        self.limit_length(&question, "a question", most);
        question.text
    }

    fn limit_length(&mut self, text: &Name, what: &str, most: usize) {
        let length = utf16_len(&text.text);
        if length > most {
            let (most, length) = (grouped(most as u64), grouped(length as u64));
            let message = format!("{what} may have {most} characters, and this one has {length}");
            let help = "shorten it, and pass long material as context after `using`";
            self.report(Finding::new(Code::InvalidDecision, text.loc, message).help(help));
        }
    }

    fn decide_form(&mut self, decide: &ast::DecideExpr) -> Option<DecideForm> {
        let (form, labels) = match decide.form()? {
            DecisionForm::Noul => return Some(DecideForm::Noul),
            DecisionForm::Choice(entries) => {
                let choices = self.choices(entries);
                let labels = choices.len();
                (DecideForm::Choice(choices), labels)
            }
            DecisionForm::Score(literals) => {
                let levels = self.score_levels(literals);
                let labels = levels.len();
                (DecideForm::Score(levels), labels)
            }
        };
        if labels == 0 {
            let finding =
                Finding::new(Code::InvalidDecision, self.loc(decide.range()), "this decision has no labels");
            self.refuse(finding.help("list the answers that the model may give between the braces"));
        }
        (1..=if matches!(form, DecideForm::Score(_)) { LEVELS.most } else { LABELS.most })
            .contains(&labels)
            .then_some(form)
    }

    fn choices(&mut self, entries: ast::Children<ast::Entry>) -> Vec<(Name, Text)> {
        let mut choices: Vec<(Name, Text)> = Vec::new();
        for (index, entry) in entries.enumerate() {
            self.count_past_reference(&LABELS, index, entry.range());
            let description = entry.literal().and_then(|literal| self.string(&literal));
            if let Some(description) = &description {
                self.limit_length(description, "a description", CRITERION_UNITS);
            }
            let label = entry.key().and_then(|key| self.key(&key));
            let label =
                label.filter(|label| self.is_new("label", label, choices.iter().map(|(label, _)| label)));
            choices.extend(label.map(|label| (label, description.map(|text| text.text).unwrap_or_default())));
        }
        choices
    }

    fn score_levels(&mut self, literals: ast::Children<ast::Literal>) -> Vec<Name> {
        let mut levels: Vec<Name> = Vec::new();
        for (index, literal) in literals.enumerate() {
            self.count(&LEVELS, index, literal.range());
            let Some(level) = self.string(&literal) else { continue };
            self.limit_length(&level, "a label", CRITERION_UNITS);
            if self.is_new("label", &level, levels.iter()) {
                levels.push(level);
            }
        }
        levels
    }
}
