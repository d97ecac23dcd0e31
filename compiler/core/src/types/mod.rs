//! Declared types, the static types of expressions, and how they relate.
//!
//! A [`Type`] is what the checker knows, and serves messages and editors. It enters no digest, so it may get sharper.

mod declared;
mod display;
mod fit;
mod kind;
mod schema;

use crate::origin::Origin;
use std::collections::HashMap;
use std::sync::Arc;

use algal_contract::Text;

pub use declared::{Declared, DeclaredField, DeclaredRecord, Interface, Number, Range};
pub(crate) use fit::{Fault, Misfit, Step, agrees, fit, is_safe_integer};
pub use kind::Kind;
pub use schema::Schema;
pub(crate) use schema::any_schema;

/// What is known of an expression's value before it runs.
#[derive(Clone, Debug)]
pub enum Type {
    /// The type of something faulty. It suits everything, so that one mistake gives one message.
    Error,
    /// With the value, if that is known.
    Text(Option<Text>),
    Choice(Labels),
    Number(Option<f64>),
    Boolean,
    Null,
    /// Checked at run time.
    Json,
    Decision {
        labels: Labels,
        scored: bool,
    },
    Record(Arc<Record>),
    /// A list literal, with a type for each item.
    Tuple(Arc<[Type]>),
    /// A list whose items are unknown is a list of `json`.
    List(Arc<Type>),
    Cap(Text),
}

/// A label, field or parameter, and where it was declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub text: Text,
    pub origin: Origin,
}

pub type Labels = Arc<[Symbol]>;

#[derive(Debug)]
pub struct Record {
    /// The declaration, if it has one.
    pub name: Option<Symbol>,
    /// The value holds no other fields.
    pub exact: bool,
    pub fields: Vec<(Symbol, Type)>,
}

impl Record {
    pub fn field(&self, name: &str) -> Option<&(Symbol, Type)> {
        self.fields.iter().find(|(field, _)| field.text == name)
    }
}

impl Type {
    pub(crate) fn list_of(item: Type) -> Type {
        Type::List(Arc::new(item))
    }

    pub(crate) fn exact_record(fields: Vec<(Symbol, Type)>) -> Type {
        Type::Record(Arc::new(Record { name: None, exact: true, fields }))
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Type::Error)
    }

    pub fn is_textual(&self) -> bool {
        matches!(self, Type::Text(_) | Type::Choice(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Type::Tuple(_) | Type::List(_))
    }

    /// Whether only a run can tell what it is.
    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self, Type::Json | Type::Error)
    }

    /// Whether a value of this type is, or may turn out to be, of that kind.
    pub(crate) fn can_be(&self, kind: Kind) -> bool {
        self.is_dynamic()
            || match kind {
                Kind::Number => matches!(self, Type::Number(_)),
                Kind::Boolean => matches!(self, Type::Boolean),
                Kind::Text => self.is_textual(),
                Kind::List => self.is_list(),
                Kind::Record => matches!(self, Type::Record(_) | Type::Decision { .. }),
                Kind::ListOrText => self.is_list() || self.is_textual(),
                Kind::Any => true,
            }
    }

    /// The type of a branch with these two arms, or nothing when only one of them is text.
    pub fn join(&self, other: &Type, effectful: bool) -> Option<Type> {
        Some(match (self, other) {
            (Type::Error, _) | (_, Type::Error) => Type::Error,
            _ if self.is_textual() && other.is_textual() => Type::Text(None),
            _ if self.is_textual() || other.is_textual() => return None,
            (Type::Number(_), Type::Number(_)) => Type::Number(None),
            (Type::Boolean, Type::Boolean) | (Type::Null, Type::Null) => self.clone(),
            _ if self.is_list() && other.is_list() => Type::list_of(Type::Json),
            (Type::Decision { labels, scored }, Type::Decision { labels: others, scored: other_scored })
                if effectful
                    && scored == other_scored
                    && labels.len() == others.len()
                    && labels.iter().all(|label| has_label(others, &label.text)) =>
            {
                self.clone()
            }
            _ => Type::Json,
        })
    }

    /// The type of an item of this list, or nothing if it cannot be a list.
    pub fn item(&self) -> Option<Type> {
        match self {
            Type::Error | Type::Json => Some(self.clone()),
            Type::List(item) => Some(Type::clone(item)),
            Type::Tuple(items) => {
                let joined = items.split_first().and_then(|(first, rest)| {
                    rest.iter().try_fold(first.clone(), |joined, item| joined.join(item, false))
                });
                Some(joined.map_or(Type::Json, |joined| joined.widened()))
            }
            Type::Text(_)
            | Type::Choice(_)
            | Type::Number(_)
            | Type::Boolean
            | Type::Null
            | Type::Decision { .. }
            | Type::Record(_)
            | Type::Cap(_) => None,
        }
    }

    /// The type of a variable that starts with a value of this type and then changes.
    pub(crate) fn widened(&self) -> Type {
        self.widen(&mut HashMap::new())
    }

    // Records share their parts, so without `done` a few bindings could make this take for ever.
    fn widen(&self, done: &mut HashMap<*const Record, Type>) -> Type {
        match self {
            Type::Text(_) | Type::Choice(_) => Type::Text(None),
            Type::Number(_) => Type::Number(None),
            Type::Error | Type::Boolean | Type::Cap(_) => self.clone(),
            Type::Tuple(_) | Type::List(_) => Type::list_of(Type::Json),
            Type::Null | Type::Json | Type::Decision { .. } => Type::Json,
            Type::Record(record) => done.get(&Arc::as_ptr(record)).cloned().unwrap_or_else(|| {
                let fields = record.fields.iter().map(|(name, ty)| (name.clone(), ty.widen(done))).collect();
                let wide = Type::Record(Arc::new(Record { name: None, exact: false, fields }));
                done.insert(Arc::as_ptr(record), wide.clone());
                wide
            }),
        }
    }

    /// What `.name` can select from a value of this type.
    pub fn members(&self) -> Vec<(Text, Type)> {
        match self {
            Type::Record(record) => {
                record.fields.iter().map(|(name, ty)| (name.text.clone(), ty.clone())).collect()
            }
            Type::Decision { labels, scored } => {
                let number = Type::Number(None);
                let each_label = labels.iter().map(|label| (label.clone(), number.clone())).collect();
                let verdict = if *scored {
                    ("score".into(), number.clone())
                } else {
                    ("value".into(), Type::Choice(labels.clone()))
                };
                vec![
                    verdict,
                    ("confidence".into(), number),
                    ("probabilities".into(), Type::exact_record(each_label)),
                ]
            }
            Type::Error
            | Type::Text(_)
            | Type::Choice(_)
            | Type::Number(_)
            | Type::Boolean
            | Type::Null
            | Type::Json
            | Type::Tuple(_)
            | Type::List(_)
            | Type::Cap(_) => Vec::new(),
        }
    }
}

pub(crate) fn has_label(labels: &[Symbol], text: &str) -> bool {
    labels.iter().any(|label| label.text == text)
}

pub fn texts(labels: &[Symbol]) -> impl Iterator<Item = &Text> + Clone {
    labels.iter().map(|label| &label.text)
}
