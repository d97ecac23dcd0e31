//! Making one format string both write a message and read it back.

use crate::Digest;

/// Defines `Reason` from lines of the form `Variant { field: Type } = ErrorCode, "wording with a {field}";`.
macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident $({ $($field:ident: $ty:ty),* })? = $code:ident, $wording:literal;)*) => {
        /// A failure whose wording is part of the format. It displays as its message.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "`cell` is a cell's id, `place` is usually `cell.port`, and sizes are bytes")]
        pub enum Reason<'a> {
            $($(#[$doc])* $variant $({ $($field: $ty),* })?,)*
        }

        impl<'a> Reason<'a> {
            /// What an error says. `None` for any other code or wording, such as an executor's own.
            pub fn of(error: &'a Error) -> Option<Reason<'a>> {
                let readers: &[(ErrorCode, &str, fn(&mut Blanks<'a>) -> Option<Reason<'a>>)] = &[$(
                    (ErrorCode::$code, $wording, |_blanks| Some(Reason::$variant $({ $($field: _blanks.read()?),* })?)),
                )*];
                let mut readers = readers.iter().filter(|(code, ..)| *code == error.code);
                readers.find_map(|(_, wording, read)| read(&mut Blanks::of(wording, &error.message)?))
            }
        }

        impl From<Reason<'_>> for Error {
            fn from(reason: Reason<'_>) -> Error {
                let code = match reason {
                    $(Reason::$variant { .. } => ErrorCode::$code,)*
                };
                Error::new(code, reason.to_string())
            }
        }

        impl fmt::Display for Reason<'_> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Reason::$variant $({ $($field),* })? => write!(formatter, $wording),)*
                }
            }
        }
    };
}
pub(super) use reasons;

/// What a message has in place of each `{name}` of a wording.
pub(super) struct Blanks<'a>(std::vec::IntoIter<&'a str>);

impl<'a> Blanks<'a> {
    /// Each blank is as short as it can be, but the last, which takes what is left.
    pub(super) fn of(wording: &str, message: &'a str) -> Option<Blanks<'a>> {
        let mut fixed = wording.split(['{', '}']).step_by(2).peekable();
        let mut rest = message.strip_prefix(fixed.next()?)?;
        let mut blanks = Vec::new();
        while let Some(end) = fixed.next() {
            let (blank, after) =
                if fixed.peek().is_some() { rest.split_once(end)? } else { (rest.strip_suffix(end)?, "") };
            blanks.push(blank);
            rest = after;
        }
        rest.is_empty().then(|| Blanks(blanks.into_iter()))
    }

    pub(super) fn read<T: Blank<'a>>(&mut self) -> Option<T> {
        T::read(self.0.next()?)
    }
}

pub(super) trait Blank<'a>: Sized {
    fn read(text: &'a str) -> Option<Self>;
}

impl<'a> Blank<'a> for &'a str {
    fn read(text: &'a str) -> Option<Self> {
        Some(text)
    }
}

impl Blank<'_> for usize {
    fn read(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl Blank<'_> for Digest {
    fn read(text: &str) -> Option<Self> {
        Digest::parse(text)
    }
}
