//! Fields, indexes and probabilities.

use super::Checker;
use super::block::{LOOP_RESULT, is_loop_result};
use crate::diagnostic::words::{its, listed, nearest};
use crate::diagnostic::{Code, Finding};
use crate::hir::{ExprId, ExprKind, Name};
use crate::types::{Extent, Kind, Labels, Span, Type, has_label, texts};

impl Checker<'_> {
    pub(super) fn field(
        &mut self,
        id: ExprId,
        receiver: ExprId,
        name: Option<&Name>,
        is_guarded: bool,
    ) -> Type {
        let read = self.pure(receiver);
        let Some(name) = name else { return Type::Error };
        let chained = self.chained.get(&receiver).cloned();
        let (mut may_stop, whole) = (chained.is_some(), chained.unwrap_or(read));
        if whole.is_optional() {
            may_stop = true;
            if !is_guarded {
                let finding = self.finding(
                    Code::PossibleNull,
                    receiver,
                    format!("this may be null, and then has no `{}`", name.text),
                );
                self.report(
                    finding.help(format!("write `?.{}`, or test it first with `!= null`", name.text)),
                );
            }
        }
        let ty = self.member(&whole.without_null(), name, is_guarded);
        if !may_stop {
            self.chained.remove(&id);
            return ty;
        }
        self.chained.insert(id, ty.clone());
        ty.or(&Type::Null)
    }

    fn member(&mut self, whole: &Type, name: &Name, is_guarded: bool) -> Type {
        if whole.is_dynamic() {
            return whole.clone();
        }
        if let Some(ty) = whole.member(&name.text) {
            return ty;
        }
        let (having, lacking): (Vec<&Type>, Vec<&Type>) =
            whole.alternatives().iter().partition(|ty| ty.member(&name.text).is_some());
        // What a branch of record literals leaves out is an optional field.
        let allowed = if is_guarded { Extent::Closed } else { Extent::Written };
        let gives_null = |ty: &&Type| ty.as_record().is_some_and(|record| record.extent <= allowed);
        let finding = match lacking.iter().find(|ty| !gives_null(ty)) {
            _ if having.is_empty() => unknown_field(whole, name),
            None => {
                return Type::any_of(
                    having.iter().filter_map(|ty| ty.member(&name.text)).chain([Type::Null]),
                );
            }
            Some(other) => {
                let message =
                    format!("this may be {}, which has no field `{}`", other.described(), name.text);
                let labels: Vec<Labels> = having.iter().filter_map(|ty| ty.labels()).collect();
                Finding::new(Code::UnknownField, name.loc, message).help(match labels.is_empty() {
                    true => "select the field inside the arm that has it".into(),
                    false => format!(
                        "`match` on the value, and select it under {}; or write `?.{}`",
                        listed(labels.iter().flat_map(|labels| texts(labels))),
                        name.text
                    ),
                })
            }
        };
        self.report(finding);
        Type::Error
    }

    pub(super) fn index(&mut self, receiver: ExprId, index: ExprId) -> Type {
        let (whole, key) = (self.pure(receiver).without_null(), self.pure(index));
        self.refuse_null(receiver, "an index");
        let (kind, user, part) = match whole.as_list() {
            _ if whole.is_error() || whole.is_never() => return whole,
            _ if whole.is_dynamic() && key.without_null().is_textual() => {
                (Kind::Text, "a record's index", Type::Json)
            }
            _ if whole.is_dynamic() => (Kind::Number, "an index that is not text", Type::Json),
            _ if whole.is(Kind::Record) => (Kind::Text, "a record's index", self.by_key(&whole, &key)),
            Some(list) => {
                let positions = list.positions.as_ref().filter(|_| !self.by_reference);
                let exact = positions.zip(key.known_number()).and_then(|(items, at)| items.get(at as usize));
                (Kind::Number, "a list's index", exact.unwrap_or(&list.item).clone())
            }
            None => {
                let message =
                    format!("only a list or a record has parts to index, and this is {}", whole.described());
                self.report(self.mismatch(receiver, message).help("`split(…)` turns a text into a list"));
                return Type::Error;
            }
        };
        match key.known_number() {
            Some(position) if position < 0.0 || position.fract() != 0.0 => {
                let finding = self.mismatch(index, "an index is a whole number, counted from 0");
                let help = if position < 0.0 {
                    "the last item is `list[len(list) - 1]`"
                } else {
                    "`floor(…)` rounds down"
                };
                self.report(finding.help(help));
            }
            // The last item of an empty list is as absent as its first.
            _ => self.need_count(index, -1.0, "an index"),
        }
        if self.need(index, kind, user) { part } else { Type::Error }
    }

    fn by_key(&self, records: &Type, key: &Type) -> Type {
        if self.by_reference {
            return Type::Json;
        }
        let key = key.without_null();
        let mut names = Vec::new();
        for ty in key.alternatives() {
            match (ty, ty.known_text()) {
                (Type::Choice(labels), _) => names.extend(texts(labels)),
                (_, Some(known)) => names.push(known),
                (_, None) => return values_of(records).or(&Type::Null),
            }
        }
        let read = |record: &Type, name: &str| {
            let is_open = record.as_record().is_some_and(|record| record.extent == Extent::Open);
            record.member(name).unwrap_or(if is_open { Type::Json } else { Type::Null })
        };
        Type::any_of(
            records.alternatives().iter().flat_map(|record| names.iter().map(|name| read(record, name))),
        )
    }

    pub(super) fn probability(&mut self, decision: ExprId, label: ExprId) -> Type {
        let (receiver, asked) = (self.pure(decision), self.pure(label));
        let Type::Decision { labels, .. } = receiver.without_null() else {
            if !receiver.is_error() {
                let message =
                    format!("only a decision has `.probability(…)`, and this is {}", receiver.described());
                self.report(
                    self.mismatch(decision, message).help("use it on the name that a `decide` is bound to"),
                );
            }
            return Type::NUMBER;
        };
        [decision, label].into_iter().for_each(|operand| self.refuse_null(operand, "`.probability(…)`"));
        let all = || its("label", texts(&labels));
        let unknown = |text: &str| {
            Finding::new(
                Code::UnknownLabel,
                self.module[label].loc,
                format!("this decision has no label `{text}`"),
            )
        };
        let finding = match (&asked.without_null(), asked.known_text()) {
            (Type::Error, _) => None,
            (_, Some(text)) if has_label(&labels, text) => None,
            (_, Some(text)) => {
                let literal = matches!(self.module[label].kind, ExprKind::Literal(_));
                let near = nearest(text, texts(&labels)).filter(|_| literal);
                Some(unknown(text).suggest(near.map(|near| near.quoted()), all))
            }
            (Type::Choice(possible), _) => {
                texts(possible).find(|text| !has_label(&labels, text)).map(|text| unknown(text).help(all()))
            }
            _ => Some(self.mismatch(label, "the label must be a string literal or a choice").help(all())),
        };
        self.checked.findings.extend(finding);
        Type::Number(Span::between(0.0, 1.0))
    }
}

/// The type of any field of these records. One that is not `closed` is taken to have only those that it declares.
pub(super) fn values_of(records: &Type) -> Type {
    if records.is_dynamic() {
        return records.clone();
    }
    let fields = |ty: &Type| match ty.as_record() {
        Some(record) => record.fields.iter().map(|(_, ty)| ty.clone()).collect::<Vec<_>>(),
        None => ty.members().into_iter().map(|(_, ty)| ty).collect(),
    };
    Type::any_of(records.alternatives().iter().flat_map(fields))
}

fn unknown_field(receiver: &Type, name: &Name) -> Finding {
    let names = receiver.member_names();
    let message = format!("{} has no field `{}`", receiver.described(), name.text);
    let finding = Finding::new(Code::UnknownField, name.loc, message).suggest(
        nearest(&name.text, &names),
        || match name.text.as_str() {
            _ if is_loop_result(receiver) => LOOP_RESULT.into(),
            _ if receiver.is(Kind::Record) => its("field", &names),
            "length" | "len" | "size" | "count" => "`len(…)` gives the length of a list or text".into(),
            _ => "only records, decisions and `json` values have fields".into(),
        },
    );
    finding.declared_at(receiver.as_record().and_then(|record| Some(record.name.as_ref()?.origin)))
}
