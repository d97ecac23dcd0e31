//! List literals, and the forms that go through a list.

use std::sync::Arc;

use super::Checker;
use crate::hir::{BindingId, ExprId, Transform, TransformKind};
use crate::types::{Kind, List, Span, Type, reference};

/// The rounds after which the type of an accumulator has settled, if it ever does.
const FOLD_ROUNDS: usize = 6;

/// A list of some of the items of `list`, in any order.
pub(super) fn part_of(list: &Type, item: Type, length: Span) -> Type {
    let unique = list.as_list().is_some_and(|list| list.unique);
    Type::List(Arc::new(List { item, length, unique, positions: None }))
}

impl Checker<'_> {
    pub(super) fn list(&mut self, items: &[ExprId]) -> Type {
        let types: Vec<Type> = items.iter().map(|item| self.pure(*item)).collect();
        let item =
            if self.by_reference { reference::item_among(&types) } else { Type::any_of(types.clone()) };
        Type::tuple(types, item)
    }

    pub(super) fn transform(&mut self, transform: &Transform) -> Type {
        let item = self.item_of(transform.list);
        let list = self.checked[transform.list].without_null();
        self.bind(transform.item, item.clone());
        let outer = self.narrowed.len();
        self.assume_key(transform.list, transform.item);
        let ty = self.transformed(transform, &list, item);
        self.narrowed.truncate(outer);
        ty
    }

    fn transformed(&mut self, transform: &Transform, list: &Type, item: Type) -> Type {
        match transform.kind {
            TransformKind::Map => Type::sized_list(self.pure(transform.body), list.length()),
            TransformKind::Sort => {
                self.pure(transform.body);
                part_of(list, item, list.length())
            }
            kind @ (TransformKind::Filter | TransformKind::Any | TransformKind::All) => {
                self.pure(transform.body);
                self.need(transform.body, Kind::Boolean, format_args!("`{}`", kind.keyword()));
                if kind != TransformKind::Filter {
                    return Type::Boolean;
                }
                let kept = self.assuming(transform.body, true, |this| this.current(transform.item).clone());
                part_of(list, kept, list.length().or_fewer())
            }
            TransformKind::Fold { accumulator, seed } => self.fold(accumulator, seed, transform.body),
        }
    }

    fn fold(&mut self, accumulator: BindingId, seed: ExprId, body: ExprId) -> Type {
        let start = self.pure(seed);
        let wide = reference::widened(&start);
        let kept = self.settled(accumulator, &start, body).unwrap_or_else(|| {
            self.bind(accumulator, wide.clone());
            self.pure(body);
            wide.clone()
        });
        let next = self.checked[body].clone();
        let mismatch = self
            .mismatch(body, format!("this `fold` keeps a `{wide}`, but its body gives a `{next}`"))
            .label(self.origin(self.module[seed].loc), "the start value sets the type")
            .help("the body's value is the next accumulator, so it must be like the start value");
        // The start value also picks the kind that a run holds the result to.
        let kind = [Kind::Text, Kind::Number, Kind::Boolean, Kind::List, Kind::Record]
            .into_iter()
            .find(|kind| wide.is(*kind));
        if kind.is_some_and(|kind| !next.without_null().can_be(kind)) {
            self.report(mismatch);
        } else if !reference::agrees(&next.without_null(), &wide) {
            self.formalities.push(mismatch);
        } else if kind.is_some() {
            self.refuse_null(body, "a `fold` that starts with a value");
        }
        kept
    }

    /// Checks the body of a `fold` with ever wider accumulators, until one holds all that the body can give.
    fn settled(&mut self, accumulator: BindingId, start: &Type, body: ExprId) -> Option<Type> {
        let (mut kept, known) = (start.clone(), (self.checked.findings.len(), self.formalities.len()));
        for _ in 0..if self.by_reference { 0 } else { FOLD_ROUNDS } {
            self.refolds_left = self.refolds_left.checked_sub(1)?;
            self.bind(accumulator, kept.clone());
            let next = self.pure(body);
            if next.is_error() || kept.includes(&next) {
                return Some(kept);
            }
            self.checked.findings.truncate(known.0);
            self.formalities.truncate(known.1);
            // Of a body that is `json`, no more is known than the kind of the start value.
            kept = Some(kept.stretched_to(&next)).filter(|kept| !kept.is_dynamic())?;
        }
        // It nests deeper at each round. What it has become by now is enough to show that it suits no declared type.
        (!self.by_reference).then(|| {
            self.bind(accumulator, kept.clone());
            self.pure(body);
            kept
        })
    }

    /// Checks an expression that must be a list, and gives the type of its items.
    pub(super) fn item_of(&mut self, list: ExprId) -> Type {
        let ty = self.pure(list);
        let Some(item) = ty.without_null().item() else {
            let message = format!("a list is needed after `in`, but this is {}", ty.described());
            self.report(self.mismatch(list, message).help("give a list, or a `json` value that holds one"));
            return Type::Error;
        };
        self.refuse_null(list, "`in`");
        self.seen(item)
    }
}
