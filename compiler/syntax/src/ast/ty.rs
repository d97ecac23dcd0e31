//! Views of types.

use super::{List, Literal, Name, after, child, token};
use crate::SyntaxKind as K;

one_of! {
    /// A type. The grammar allows any type wherever one is expected.
    Type for TYPES {
        Builtin(BuiltinType),
        Named(NamedType),
        List(ListType),
        Optional(OptionalType),
        Cap(CapType),
    }
}

/// The types that have a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant is its keyword")]
pub enum Builtin {
    Text,
    Json,
    Number,
    Integer,
    Boolean,
    Digest,
    Name,
    Slug,
    Uri,
    Date,
    Image,
}

impl Builtin {
    pub(crate) fn of(keyword: K) -> Option<Self> {
        Some(match keyword {
            K::TextKw => Self::Text,
            K::JsonKw => Self::Json,
            K::NumberKw => Self::Number,
            K::IntegerKw => Self::Integer,
            K::BooleanKw => Self::Boolean,
            K::DigestKw => Self::Digest,
            K::NameKw => Self::Name,
            K::SlugKw => Self::Slug,
            K::UriKw => Self::Uri,
            K::DateKw => Self::Date,
            K::ImageKw => Self::Image,
            _ => return None,
        })
    }
}

views! {
    /// A type keyword. `text`, `number` and `integer` may have bounds or allowed values.
    BuiltinType {
        /// Which type this is.
        builtin -> Option<Builtin> = |node| Builtin::of(node.first_token()?.kind());
        /// The number after `min`.
        min -> Option<Literal> = |node| after(node, K::MinKw);
        /// The number after `max`.
        max -> Option<Literal> = |node| after(node, K::MaxKw);
        /// The [`Literal`]s after `in`: strings for `text`, otherwise numbers.
        allowed -> Option<List> = |node| after(node, K::InKw);
    }

    /// Any other word: a record, if one of that name is declared.
    NamedType {
        /// The word.
        name -> Option<Name> = |node| child(node);
    }

    /// `[Type]`, perhaps with `unique`, `min` and `max`.
    ListType {
        /// The type of the items.
        item -> Option<Type> = |node| child(node);
        /// Whether repeats are refused.
        is_unique -> bool = |node| token(node, K::UniqueKw).is_some();
        /// The number after `min`.
        min -> Option<Literal> = |node| after(node, K::MinKw);
        /// The number after `max`.
        max -> Option<Literal> = |node| after(node, K::MaxKw);
    }

    /// `Type?`
    OptionalType {
        /// The type of a value that is not null.
        inner -> Option<Type> = |node| child(node);
    }

    /// `cap "class"`
    CapType {
        /// The class of the capability.
        class -> Option<Literal> = |node| child(node);
    }
}
