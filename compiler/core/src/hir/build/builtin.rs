//! The types that have a keyword, with their bounds and allowed values.

use algal_contract::Format;
use algal_contract::image::MEDIA_TYPES;
use algal_contract::names::{utf16_len, utf16_order};
use algal_syntax::ast::{self, Builtin};
use text_size::TextRange;

use super::{Builder, Limit};
use crate::diagnostic::{Code, Finding};
use crate::hir::Name;
use crate::types::{Declared, IMAGE, Number, Range, is_safe_integer};

const ALLOWED: Limit =
    Limit { most: 256, of: "allowed values", help: "leave out `in […]`, and test the value instead" };
const MAX_ALLOWED_UNITS: usize = 64;
const MAX_TEXT_LENGTH: u64 = 1_000_000;

impl Builder<'_> {
    pub(super) fn builtin(&mut self, ty: &ast::BuiltinType) -> Option<Declared> {
        let format = |name| Format::from_name(name).map(Declared::Format);
        match ty.builtin()? {
            Builtin::Json => Some(Declared::Json),
            Builtin::Boolean => Some(Declared::Boolean),
            Builtin::Digest => format("digest"),
            Builtin::Name => format("name"),
            Builtin::Slug => format("slug"),
            Builtin::Uri => format("uri"),
            Builtin::Date => format("date"),
            Builtin::Image => {
                let kinds = MEDIA_TYPES.map(|kind| self.unwritten(kind, ty.range()));
                let fields = [("image", format("digest")?), ("media_type", Declared::OneOf(kinds.into()))];
                Some(self.unwritten_record(IMAGE, true, fields, ty.range()))
            }
            Builtin::Text => match ty.allowed() {
                Some(list) => self.allowed_texts(&list),
                None => Some(Declared::Text(self.range([ty.min(), ty.max()], ty.range(), Builder::length))),
            },
            builtin @ (Builtin::Number | Builtin::Integer) => {
                let integer = builtin == Builtin::Integer;
                let allowed =
                    ty.allowed().map(|list| self.allowed_numbers(&list, integer)).unwrap_or_default();
                let range = self.range([ty.min(), ty.max()], ty.range(), |_, bound| bound.number());
                Some(Declared::Number { integer, range, allowed })
            }
        }
    }

    pub(super) fn length(&mut self, bound: &ast::Literal) -> Option<f64> {
        self.whole(bound, "a length", 0..=MAX_TEXT_LENGTH, Code::InvalidType).map(|length| length as f64)
    }

    pub(super) fn range(
        &mut self,
        bounds: [Option<ast::Literal>; 2],
        around: TextRange,
        read: fn(&mut Self, &ast::Literal) -> Option<f64>,
    ) -> Range {
        let [min, max] = bounds.map(|bound| read(self, &bound?).map(Number));
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            let finding = Finding::new(Code::InvalidType, self.loc(around), "no value can be of this type");
            self.refuse(finding.help("`min` is above `max`; both are inclusive"));
            return Range::default();
        }
        Range { min, max }
    }

    fn allowed_texts(&mut self, list: &ast::List) -> Option<Declared> {
        let mut allowed: Vec<Name> = Vec::new();
        for literal in self.allowed_literals(list) {
            let name = self.string(&literal)?;
            if utf16_len(&name.text) > MAX_ALLOWED_UNITS {
                let message = format!("an allowed value may have at most {MAX_ALLOWED_UNITS} characters");
                self.refuse(Finding::new(Code::InvalidType, name.loc, message).help("use a short label"));
            }
            if self.is_new("allowed value", &name, allowed.iter()) {
                allowed.push(name);
            }
        }
        allowed.sort_by(|a, b| utf16_order(&a.text, &b.text));
        let usable = (1..=ALLOWED.most).contains(&allowed.len()) && !self.is_broken(list.range());
        usable.then(|| Declared::OneOf(allowed.into_iter().map(|name| self.symbol(name)).collect()))
    }

    fn allowed_numbers(&mut self, list: &ast::List, integer: bool) -> Vec<Number> {
        let mut allowed = Vec::new();
        for literal in self.allowed_literals(list) {
            let Some(number) = literal.number() else { continue };
            let (code, message, help) = if allowed.contains(&Number(number)) {
                (Code::DuplicateName, "this allowed value appears twice", "remove one of them")
            } else if integer && !is_safe_integer(number) {
                (
                    Code::InvalidType,
                    "this is not an integer",
                    "an integer is whole and below 2^53; or use `number in`",
                )
            } else {
                allowed.push(Number(number));
                continue;
            };
            let finding = Finding::new(code, self.loc(literal.range()), message).help(help);
            self.refuse(finding);
        }
        allowed.sort_by(|a, b| a.0.total_cmp(&b.0));
        allowed
    }

    fn allowed_literals(&mut self, list: &ast::List) -> Vec<ast::Literal> {
        let literals: Vec<ast::Literal> = list.items().collect();
        if literals.is_empty() && !self.is_broken(list.range()) {
            let finding = Finding::new(Code::InvalidType, self.loc(list.range()), "no value is allowed");
            self.refuse(finding.help("list at least one, or leave out `in […]`"));
        }
        for (index, literal) in literals.iter().enumerate() {
            self.count_past_reference(&ALLOWED, index, literal.range());
        }
        literals
    }
}
