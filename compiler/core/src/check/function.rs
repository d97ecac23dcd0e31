//! Functions and indexing.

use super::Checker;
use crate::diagnostic::words::counted;
use crate::diagnostic::{Code, Finding};
use crate::hir::{ExprId, Function, Gives};
use crate::types::{Kind, Type};

impl Checker<'_> {
    pub(super) fn function(&mut self, id: ExprId, function: &Function, arguments: &[ExprId]) -> Type {
        let types: Vec<Type> = arguments.iter().map(|argument| self.pure(*argument)).collect();
        let (given, needed) = (arguments.len(), function.parameters.len());
        if given < needed || (given > needed && !function.variadic) {
            let at_least = if function.variadic { "at least " } else { "" };
            let message = format!(
                "`{}` takes {at_least}{}, but is given {given}",
                function.name,
                counted(needed as u64, "argument")
            );
            let finding = Finding::new(Code::ArgumentCount, self.module[id].loc, message);
            self.report(finding.help(format!("write `{}`", function.usage())));
            return Type::Error;
        }
        if let Some(finding) = self.misuse(id, function, &types) {
            self.report(finding);
            return Type::Error;
        }
        let searches_text = function.name == "contains" && types[0].is_textual();
        for (index, argument) in arguments.iter().enumerate() {
            let kind = if searches_text { Kind::Text } else { function.parameters[index.min(needed - 1)].1 };
            self.need(*argument, kind, format_args!("`{}`", function.name));
        }
        let items = match function.name {
            "sum" => Some(Kind::Number),
            "join" => Some(Kind::Text),
            "flat" => Some(Kind::List),
            _ => None,
        };
        if let Some((kind, item)) = items.zip(types[0].item()).filter(|(kind, item)| !item.can_be(*kind)) {
            let message = format!(
                "`{}` needs each item to be {}, but here each is {}",
                function.name,
                kind.described(),
                item.described()
            );
            self.report(
                self.mismatch(arguments[0], message)
                    .help("convert the items first, with `map over x in … using …`"),
            );
        }
        match function.gives {
            Gives::Number => Type::Number(None),
            Gives::Boolean => Type::Boolean,
            Gives::Text => Type::Text(None),
            Gives::Texts => Type::list_of(Type::Text(None)),
            Gives::SameItems => types[0].item().map_or(Type::Error, Type::list_of),
            Gives::List => Type::list_of(Type::Json),
            Gives::Json => Type::Json,
        }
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

    #[expect(clippy::wildcard_enum_match_arm, reason = "every other type is refused")]
    pub(super) fn index(&mut self, receiver: ExprId, index: ExprId) -> Type {
        let (whole, key) = (self.pure(receiver), self.pure(index));
        let (kind, user, part) = match &whole {
            Type::Error => return Type::Error,
            Type::Json if key.is_textual() => return Type::Json,
            Type::Json => (Kind::Number, "an index that is not text", Type::Json),
            Type::Record(_) | Type::Decision { .. } => (Kind::Text, "a record's index", Type::Json),
            _ if whole.is_list() => (Kind::Number, "a list's index", whole.item().unwrap_or(Type::Json)),
            _ => {
                let finding = self.mismatch(
                    receiver,
                    format!("only a list or a record has parts to index, and this is {}", whole.described()),
                );
                self.report(finding.help("`split(…)` turns a text into a list"));
                return Type::Error;
            }
        };
        if let Type::Number(Some(position)) = key
            && (position < 0.0 || position.fract() != 0.0)
        {
            let finding = self.mismatch(index, "an index is a whole number, counted from 0");
            let help = if position < 0.0 {
                "the last item is `list[len(list) - 1]`"
            } else {
                "`floor(…)` rounds down"
            };
            self.report(finding.help(help));
        }
        if self.need(index, kind, user) { part } else { Type::Error }
    }
}
