//! Calls of built-in and declared functions.

use std::ops::RangeInclusive;

use algal_contract::{Format, expr};

use super::Checker;
use super::fit::Role;
use super::gives::{given, given_by_reference};
use super::pure::NULL_HELP;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Finding};
use crate::hir::{ExprId, Function, FunctionId, Name};
use crate::interface;
use crate::types::{Declared, Kind, Type};

impl Checker<'_> {
    pub(super) fn apply(
        &mut self,
        id: ExprId,
        function: FunctionId,
        name: &Name,
        arguments: &[ExprId],
    ) -> Type {
        arguments.iter().for_each(|argument| _ = self.pure(*argument));
        let Some(interface) = &interface::function(self.db, function).interface else { return Type::Error };
        let parameters = &interface.parameters;
        let needed = parameters
            .iter()
            .rposition(|(name, _)| interface.default(&name.text).is_none())
            .map_or(0, |last| last + 1);
        let usage = || {
            let names: Vec<&str> = parameters.iter().map(|(name, _)| name.text.as_str()).collect();
            format!("{}({})", name.text, names.join(", "))
        };
        if self.has_count(id, &name.text, arguments.len(), needed..=parameters.len(), usage) {
            for (argument, (parameter, ty)) in arguments.iter().zip(parameters) {
                self.fit(*argument, ty, &Role::of(parameter));
            }
        }
        interface.result.static_type()
    }

    fn has_count(
        &mut self,
        id: ExprId,
        name: &str,
        given: usize,
        allowed: RangeInclusive<usize>,
        usage: impl Fn() -> String,
    ) -> bool {
        let (least, most) = (*allowed.start(), *allowed.end());
        let (bound, count) = match given {
            _ if allowed.contains(&given) => return true,
            _ if least == most => ("", least),
            _ if given < least => ("at least ", least),
            _ => ("at most ", most),
        };
        let message =
            format!("`{name}` takes {bound}{}, but is given {given}", counted(count as u64, "argument"));
        self.report(
            Finding::new(Code::ArgumentCount, self.module[id].loc, message)
                .help(format!("write `{}`", usage())),
        );
        false
    }

    pub(super) fn function(&mut self, id: ExprId, function: &Function, arguments: &[ExprId]) -> Type {
        let types: Vec<Type> = arguments.iter().map(|argument| self.pure(*argument).without_null()).collect();
        let needed = function.parameters.len();
        let allowed = needed..=if function.variadic { usize::MAX } else { needed };
        if !self.has_count(id, function.name, arguments.len(), allowed, || function.usage()) {
            return Type::Error;
        }
        if let Some(finding) = self.misuse(id, function, &types) {
            self.report(finding);
            return Type::Error;
        }
        let searches_text = function.name == "contains" && types[0].is_textual();
        let mut are_met = true;
        for (index, argument) in arguments.iter().enumerate() {
            let kind = if searches_text { Kind::Text } else { function.parameters[index.min(needed - 1)].1 };
            are_met &= self.need(*argument, kind, format_args!("`{}`", function.name));
        }
        match (function.name, arguments) {
            _ if !are_met => {}
            ("sum", [list]) => self.need_items(*list, Kind::Number, "sum"),
            ("join", [list, _]) => self.need_items(*list, Kind::Text, "join"),
            ("flat", [list]) => self.need_items(*list, Kind::List, "flat"),
            ("take" | "drop", [_, count]) => {
                self.need_count(*count, 0.0, format_args!("`{}`", function.name))
            }
            ("matches" | "find_all", [_, pattern]) => self.need_pattern(*pattern),
            ("days_between", days) | ("add_days", [days @ .., _]) => {
                let role =
                    Role { noun: format!("a day in `{}`", function.name), declared: None, is_test: false };
                for (day, ty) in days.iter().zip(&types) {
                    self.fit_as(*day, ty, &Declared::Format(Format::Date), &role);
                }
            }
            _ => {}
        }
        if self.by_reference || !are_met {
            given_by_reference(function.gives, &types[0])
        } else {
            given(function, &types)
        }
    }

    pub(super) fn need_items(&mut self, list: ExprId, kind: Kind, function: &str) {
        let Some(item) = self.checked[list].without_null().item().map(|item| self.seen(item)) else { return };
        if !item.without_null().can_be(kind) {
            let message = format!(
                "`{function}` needs each item to be {}, but here each is {}",
                kind.described(),
                item.described()
            );
            self.report(
                self.mismatch(list, message).help("convert the items first, with `map over x in … using …`"),
            );
        } else if item.is_optional() {
            let message =
                format!("`{function}` needs each item to be {}, but one may be null", kind.described());
            let help = format!(
                "keep the others with `filter over x in … using x != null`; or for each, {NULL_HELP}"
            );
            self.report(self.finding(Code::PossibleNull, list, message).help(help));
        }
    }

    fn need_pattern(&mut self, pattern: ExprId) {
        let (message, help) = match self.module.known_text(pattern).map(expr::check_pattern) {
            Some(Ok(())) => return,
            None if self.checked[pattern].is_error() => return,
            Some(Err(reason)) => (
                format!("this is no regular expression: {reason}"),
                r#"a backslash is doubled in a string, as in "\\d+"; there is no look-around and no back-reference"#,
            ),
            None => (
                "a pattern must be known before the program runs".into(),
                "write it as a string; to search for a text that varies, use `contains`",
            ),
        };
        self.report(Finding::new(Code::InvalidConstant, self.module[pattern].loc, message).help(help));
    }

    /// Arguments that would suit the function of this name in another language.
    fn misuse(&self, id: ExprId, function: &Function, types: &[Type]) -> Option<Finding> {
        let (name, usage) = (function.name, function.usage());
        let (message, help) = match (function.parameters, types) {
            ([(_, first), (_, second)], [a, b])
                if !a.can_be(*first) && !b.can_be(*second) && a.can_be(*second) && b.can_be(*first) =>
            {
                (format!("the arguments of `{name}` are the wrong way round"), format!("write `{usage}`"))
            }
            (_, [only]) if matches!(name, "min" | "max") && only.is_list() => (
                format!("`{name}` takes numbers, and not a list of them"),
                format!(
                    "for a list, write `{}[0]`",
                    if name == "min" { "sort(list)" } else { "reverse(sort(list))" }
                ),
            ),
            _ => return None,
        };
        Some(self.mismatch(id, message).help(help))
    }
}
