//! How each value is represented in a manifest: the type that picks its ports, schemas and operators.
//!
//! These rules are the reference compiler's, and every one of them enters a digest. So they are frozen: add a rule
//! for source that did not compile before, and never sharpen one. `check` knows more, and is asked only where these
//! rules say `json` and would give a cell that fails on valid values, such as `add` of two texts.

mod infer;

use std::sync::Arc;

use algal_contract::Text;
use algal_contract::manifest::limits::LABELS;

pub(crate) use infer::of_tests;
pub use infer::{Reprs, reprs};

use crate::types::{Declared, DeclaredRecord, Labels, has_label};

#[derive(Clone, Debug)]
pub enum Repr {
    /// Any value. Whatever is faulty has this too, since its plan is never sealed.
    Json,
    Null,
    Boolean,
    Number,
    Text,
    Choice(Labels),
    Cap(Text),
    Decision {
        labels: Labels,
        scored: bool,
    },
    /// Records share their parts, so a widened one is only marked, and its fields are widened as they are read.
    Record {
        fields: Fields,
        is_widened: bool,
    },
    /// A list literal.
    Tuple(Arc<[Repr]>),
    List(Arc<Repr>),
}

#[derive(Clone, Debug)]
pub enum Fields {
    Declared(Arc<DeclaredRecord>),
    Written(Arc<[(Text, Repr)]>),
}

impl Repr {
    /// That of a value which has passed this declaration.
    pub(crate) fn of(declared: &Declared) -> Repr {
        match declared {
            Declared::Error | Declared::Json | Declared::Optional(_) | Declared::Union(_) => Repr::Json,
            Declared::Text(_) | Declared::Format(_) => Repr::Text,
            Declared::OneOf(labels) => Repr::among(labels),
            Declared::Number { .. } => Repr::Number,
            Declared::Boolean => Repr::Boolean,
            Declared::Cap(class) => Repr::Cap(class.clone()),
            Declared::Record(record) => {
                Repr::Record { fields: Fields::Declared(record.clone()), is_widened: false }
            }
            Declared::List { item, .. } => Repr::list_of(Repr::of(item)),
        }
    }

    pub fn is_textual(&self) -> bool {
        matches!(self, Repr::Text | Repr::Choice(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self, Repr::Tuple(_) | Repr::List(_))
    }

    /// A port holds only so many labels.
    fn among(labels: &Labels) -> Repr {
        if labels.len() > LABELS { Repr::Text } else { Repr::Choice(labels.clone()) }
    }

    fn list_of(item: Repr) -> Repr {
        Repr::List(Arc::new(item))
    }

    fn record(fields: impl IntoIterator<Item = (Text, Repr)>) -> Repr {
        Repr::Record { fields: Fields::Written(fields.into_iter().collect()), is_widened: false }
    }

    fn field(&self, name: &str) -> Repr {
        match (self, name) {
            (Repr::Record { fields, is_widened: false }, _) => fields.get(name),
            (Repr::Record { fields, is_widened: true }, _) => fields.get(name).widened(),
            (Repr::Decision { labels, scored: false }, "value") => Repr::among(labels),
            (Repr::Decision { .. }, "score" | "confidence") => Repr::Number,
            (Repr::Decision { labels, .. }, "probabilities") => {
                Repr::record(labels.iter().map(|label| (label.text.clone(), Repr::Number)))
            }
            _ => Repr::Json,
        }
    }

    fn item(&self) -> Repr {
        if let Repr::List(item) = self {
            Repr::clone(item)
        } else if let Repr::Tuple(items) = self {
            Repr::shared_by(items.iter(), false).widened()
        } else {
            Repr::Json
        }
    }

    /// That of a value which may be any of these. Only a branch with effects keeps a decision.
    fn shared_by<'r>(all: impl Iterator<Item = &'r Repr>, has_effects: bool) -> Repr {
        all.cloned().reduce(|shared, next| shared.join(&next, has_effects)).unwrap_or(Repr::Json)
    }

    fn join(self, other: &Repr, has_effects: bool) -> Repr {
        match (&self, other) {
            _ if self.is_textual() && other.is_textual() => Repr::Text,
            _ if self.is_list() && other.is_list() => Repr::list_of(Repr::Json),
            (Repr::Number, Repr::Number) | (Repr::Boolean, Repr::Boolean) | (Repr::Null, Repr::Null) => self,
            (Repr::Decision { labels, scored }, Repr::Decision { labels: others, scored: other_scored })
                if has_effects
                    && scored == other_scored
                    && labels.len() == others.len()
                    && labels.iter().all(|label| has_label(others, &label.text)) =>
            {
                self
            }
            _ => Repr::Json,
        }
    }

    /// That of a variable which starts as this and then changes.
    fn widened(self) -> Repr {
        match self {
            Repr::Text | Repr::Choice(_) => Repr::Text,
            Repr::Number | Repr::Boolean | Repr::Cap(_) => self,
            Repr::Tuple(_) | Repr::List(_) => Repr::list_of(Repr::Json),
            Repr::Null | Repr::Json | Repr::Decision { .. } => Repr::Json,
            Repr::Record { fields, .. } => Repr::Record { fields, is_widened: true },
        }
    }
}

impl Fields {
    fn get(&self, name: &str) -> Repr {
        let found = match self {
            Fields::Declared(record) => {
                record.field(name).filter(|field| !field.optional).map(|field| Repr::of(&field.ty))
            }
            Fields::Written(fields) => {
                fields.iter().find(|(field, _)| field == name).map(|(_, repr)| repr.clone())
            }
        };
        found.unwrap_or(Repr::Json)
    }
}
