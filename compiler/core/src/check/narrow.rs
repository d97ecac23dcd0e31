//! What a condition tells of the names in it.

use std::sync::Arc;

use algal_contract::{Text, Value};

use super::select::values_of;
use super::{Checker, Subject};
use crate::hir::{BinaryOp, BindingId, ExprId, ExprKind};
use crate::types::{Extent, Kind, List, Record, Span, TAG, Type, Wording, texts};

/// What is left of one alternative of a type, if anything, once a test has come out one way.
type Sieve<'a> = &'a dyn Fn(&Type) -> Option<Type>;

fn kept_if(is_kept: bool, ty: &Type) -> Option<Type> {
    is_kept.then(|| ty.clone())
}

impl Checker<'_> {
    /// Runs `check` where `condition`, which has been checked, is known to be `truth`.
    pub(super) fn assuming<T>(
        &mut self,
        condition: ExprId,
        truth: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.narrowed.len();
        self.assume(condition, truth);
        let result = check(self);
        self.narrowed.truncate(outer);
        result
    }

    /// Runs `check` in an arm of a `match`, which narrows a union, or the union whose tag is matched.
    pub(super) fn assuming_label<T>(
        &mut self,
        subject: ExprId,
        is_taken: &dyn Fn(&str) -> bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.narrowed.len();
        let is_union = self.checked[subject].without_null().is(Kind::Record);
        self.sift(subject, is_union.then_some(TAG), &|ty| {
            kept_if(matches!(ty, Type::Choice(labels) if texts(labels).any(|label| is_taken(label))), ty)
        });
        let result = check(self);
        self.narrowed.truncate(outer);
        result
    }

    pub(super) fn assume(&mut self, condition: ExprId, truth: bool) {
        self.deduce(condition, truth, true);
    }

    /// A name for a condition is looked through only if `follows_names`, since such names can multiply each other.
    #[expect(clippy::wildcard_enum_match_arm, reason = "any other condition tells nothing")]
    fn deduce(&mut self, condition: ExprId, truth: bool, follows_names: bool) {
        use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
        match &self.module[condition].kind {
            ExprKind::Name(binding) if follows_names && !self.by_reference => {
                let named = self.module.lets().find(|statement| statement.binding == *binding);
                named.into_iter().for_each(|statement| self.deduce(statement.value, truth, false));
            }
            ExprKind::Field { receiver, name: Some(name), .. } => {
                let is_other = |ty: &Type| {
                    ty.as_record().is_some_and(|it| it.flags.contains(&(name.text.clone(), !truth)))
                };
                self.sift(*receiver, None, &|ty| kept_if(!is_other(ty), ty));
            }
            ExprKind::Not(operand) => self.deduce(*operand, !truth, follows_names),
            ExprKind::Binary { op: op @ (And | Or), left, right } if truth == (*op == And) => {
                self.deduce(*left, truth, follows_names);
                self.deduce(*right, truth, follows_names);
            }
            ExprKind::Binary { op: op @ (Eq | Ne), left, right } => {
                self.assume_equal(*left, *right, truth == (*op == Eq));
                self.assume_equal(*right, *left, truth == (*op == Eq));
            }
            ExprKind::Binary { op: op @ (Lt | Le | Gt | Ge), left, right } => {
                let (low, high) =
                    if truth == matches!(op, Lt | Le) { (*left, *right) } else { (*right, *left) };
                self.assume_ordered(low, high, truth == matches!(op, Lt | Gt));
            }
            ExprKind::Function { function, arguments } => self.assume_answer(function.name, arguments, truth),
            _ => {}
        }
    }

    fn assume_equal(&mut self, value: ExprId, other: ExprId, is_equal: bool) {
        if let ExprKind::Literal(Value::Bool(flag)) = self.module[other].kind
            && matches!(self.checked[value], Type::Boolean)
        {
            return self.deduce(value, flag == is_equal, false);
        }
        let other = self.checked[other].clone();
        if let (Some(number), false) = (other.known_number(), is_equal) {
            // Only a number at either end of a range makes it smaller.
            let Type::Number(span) = self.checked[value] else { return };
            let min = if span.min == number { number.next_up() } else { span.min };
            return self.assume_between(
                value,
                min,
                if span.max == number { number.next_down() } else { span.max },
            );
        }
        if other.known_text().is_some_and(|text| text.is_empty()) && !is_equal {
            self.sift(value, None, &|ty| Some(with_length(ty, 1.0, f64::INFINITY)));
        }
        if is_equal {
            return self.sift(value, None, &|ty| kept_if(!ty.excludes(&other), ty));
        }
        let is_same = |ty: &Type| match (ty, other.known_text()) {
            (Type::Choice(labels), Some(known)) => texts(labels).all(|label| label == known),
            (_, Some(known)) => ty.known_text() == Some(known),
            (_, None) => matches!((ty, &other), (Type::Null, Type::Null)),
        };
        self.sift(value, None, &|ty| kept_if(!is_same(ty), ty));
    }

    fn assume_ordered(&mut self, low: ExprId, high: ExprId, is_strict: bool) {
        let past = |bound: f64, step: fn(f64) -> f64| {
            if is_strict && bound.is_finite() { step(bound) } else { bound }
        };
        let least = past(self.checked[low].span().min, f64::next_up);
        let most = past(self.checked[high].span().max, f64::next_down);
        self.assume_between(low, f64::NEG_INFINITY, most);
        self.assume_between(high, least, f64::INFINITY);
    }

    /// Bounds a number, or the length of a list if `value` is its `len`.
    fn assume_between(&mut self, value: ExprId, min: f64, max: f64) {
        let cut = |span: Span| Some(span.cut(min, max)).filter(|span| span.min <= span.max);
        if let ExprKind::Function { function, arguments } = &self.module[value].kind
            && let ("len", [list]) = (function.name, &arguments[..])
        {
            return self.sift(
                *list,
                None,
                &|ty| match ty.as_list().filter(|list| list.positions.is_none()) {
                    Some(list) => {
                        Some(Type::List(Arc::new(List { length: cut(list.length)?, ..list.clone() })))
                    }
                    // A code point is one or two of the units that `len` counts.
                    None => Some(with_length(ty, min.ceil() / 2.0, max)),
                },
            );
        }
        self.sift(value, None, &|ty| {
            if let Type::Number(span) = ty { cut(*span).map(Type::Number) } else { Some(ty.clone()) }
        });
    }

    fn assume_answer(&mut self, function: &str, arguments: &[ExprId], truth: bool) {
        let kind = match (function, arguments) {
            ("is_text", [_]) => Kind::Text,
            ("is_number", [_]) => Kind::Number,
            ("is_boolean", [_]) => Kind::Boolean,
            ("is_list", [_]) => Kind::List,
            ("is_record", [_]) => Kind::Record,
            ("has", [record, key]) if truth => {
                self.subject(*key).into_iter().for_each(|key| self.assume_member(*record, key));
                let ExprKind::Literal(Value::Text(key)) = &self.module[*key].kind else { return };
                // In a literal, a field can be there and still be null.
                let holds_null = |ty: &Type| {
                    ty.as_record().and_then(|it| it.field(key)).is_some_and(|(_, it)| it.holds_null())
                };
                if !self.checked[*record].alternatives().iter().any(holds_null) {
                    self.sift(*record, Some(key), &|ty| kept_if(!matches!(ty, Type::Null), ty));
                }
                return;
            }
            _ => return,
        };
        self.sift(arguments[0], None, &|ty| kept_if(ty.is(kind) == truth, ty));
    }

    /// Each item of `keys(record)` is one that the record has.
    pub(super) fn assume_key(&mut self, list: ExprId, item: BindingId) {
        if let ExprKind::Function { function, arguments } = &self.module[list].kind
            && let ("keys", [record]) = (function.name, &arguments[..])
        {
            self.assume_member(*record, Subject::Name(item));
        }
    }

    fn assume_member(&mut self, record: ExprId, key: Subject) {
        let is_named = !matches!(key, Subject::Constant(_))
            && self.checked[record].is(Kind::Record)
            && !self.by_reference;
        let member = self.subject(record).filter(|_| is_named).map(|record| record.part(key));
        self.narrowed.extend(member.map(|member| (member, values_of(&self.checked[record]))));
    }

    /// Narrows the subject that `value` is, or is a field of. The sieve is for `value`, or for its `field`.
    fn sift(&mut self, value: ExprId, field: Option<&str>, sieve: Sieve) {
        let (mut path, mut at, mut is_tag) =
            (Vec::from_iter(field.map(Text::from)), value, field == Some(TAG));
        while let ExprKind::Field { receiver, name: Some(name), .. } = &self.module[at].kind {
            is_tag |= at == value && name.text == TAG && self.checked[*receiver].labels().is_some();
            path.insert(0, name.text.clone());
            at = *receiver;
        }
        // The reference narrows nothing, and has no unions.
        let Some(subject) = self.subject(at).filter(|_| is_tag || !self.by_reference) else { return };
        let known = match subject {
            Subject::Name(binding) => self.current(binding),
            Subject::Constant(_) => return,
            Subject::Part(..) | Subject::BuiltIn(..) | Subject::Declared(..) => {
                self.narrowed_as(&subject).unwrap_or(&self.checked[at])
            }
        };
        let narrowed = sifted(known, &path, sieve);
        self.narrowed.extend((!narrowed.is_never()).then_some((subject, narrowed)));
    }
}

/// A text whose length is open, with bounds on that. Any other type stays as it is.
fn with_length(ty: &Type, min: f64, max: f64) -> Type {
    let length =
        if let Type::Text(Wording::Sized(length)) = ty { Span::COUNT.within(*length) } else { Span::COUNT };
    match matches!(ty, Type::Text(Wording::Any | Wording::Sized(_))) {
        true => Type::sized_text(length.cut(min, max)),
        false => ty.clone(),
    }
}

/// What is left of `ty` when only those values are kept whose part at `path` passes.
fn sifted(ty: &Type, path: &[Text], sieve: Sieve) -> Type {
    if ty.is_dynamic() {
        return ty.clone();
    }
    let Some((name, rest)) = path.split_first() else { return ty.map_alternatives(sieve) };
    ty.map_alternatives(|alternative| {
        let if_null_passes = || sieve(&Type::Null).map(|_| alternative.clone());
        let Some(record) = alternative.as_record() else {
            return if matches!(alternative, Type::Null) {
                if_null_passes()
            } else {
                Some(alternative.clone())
            };
        };
        let Some(field) = record.read(name) else {
            return if record.extent == Extent::Open { Some(alternative.clone()) } else { if_null_passes() };
        };
        let left = Some(sifted(&field, rest, sieve)).filter(|left| !left.is_never())?;
        Some(with_field(record, name, left).unwrap_or_else(|| alternative.clone()))
    })
}

/// `record` with a field that reads as `ty`. Nothing if that changes nothing that can be written down.
fn with_field(record: &Record, name: &str, ty: Type) -> Option<Type> {
    let mut record = record.clone();
    let ty = match record.is_optional(name) {
        true if matches!(ty, Type::Null | Type::Json) => return None,
        true if ty.holds_null() => ty.without_null(),
        _ => {
            record.optional.retain(|optional| optional != name);
            ty
        }
    };
    record.fields.iter_mut().find(|(field, _)| field.text == name)?.1 = ty;
    Some(Type::Record(Arc::new(record)))
}
