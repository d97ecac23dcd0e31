//! The failures of a chat request that no model has worked on.

use std::fmt;

use crate::{Error, Reason};

/// How each message of a chat endpoint that speaks OpenAI's protocol starts.
pub const OPENAI_SUBJECT: &str = "Chat Completions provider ";
/// The same for Anthropic's.
pub const ANTHROPIC_SUBJECT: &str = "Anthropic Messages provider ";

/// Why a chat request cost nothing. It displays as what follows the subject of the message.
///
/// A receipt has only that message to tell such a call by, so the words must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unworked {
    /// The server answered with this status of failure.
    Status(u16),
    /// There was no connection.
    Unreachable,
    /// The wait that the server had asked for was too long.
    WaitTooLong,
    /// The host lacks an image.
    ImageMissing,
    /// The images are past the host's limit.
    ImagesTooLarge,
    /// They are past the server's.
    ImagesRefused,
    /// The server cannot decode one.
    ImageUnreadable,
    /// The model takes no pictures.
    BlindToImages,
    /// It takes no PDFs.
    BlindToPdfs,
    /// It was sent both, and does not take one of them.
    BlindToEither,
}

/// Gives each variant but `Status` its words, for writing and for reading.
macro_rules! wordings {
    ($($variant:ident => $words:literal,)*) => {
        impl fmt::Display for Unworked {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Unworked::Status(status) => write!(formatter, "returned HTTP {status}; response body withheld"),
                    $(Unworked::$variant => formatter.write_str($words),)*
                }
            }
        }

        const PLAIN: &[Unworked] = &[$(Unworked::$variant),*];
    };
}

wordings! {
    Unreachable => "could not be reached; nothing was sent",
    WaitTooLong => "asked for a wait past maxEffectMs",
    ImageMissing => "was sent nothing, since the host lacks the bytes of an image",
    ImagesTooLarge => "was sent nothing, since the images are too large",
    ImagesRefused => "refused a request with images as too large",
    ImageUnreadable => "could not read an image",
    BlindToImages => "has a model that cannot see images",
    BlindToPdfs => "has a model that cannot see PDFs",
    BlindToEither => "has a model that cannot see images or PDFs",
}

impl Unworked {
    /// What an error says, if its whole message is one of these. One that only quotes the words is not.
    pub fn of(error: &Error) -> Option<Unworked> {
        let event =
            [OPENAI_SUBJECT, ANTHROPIC_SUBJECT].iter().find_map(|it| error.message.strip_prefix(it))?;
        let status = match Reason::of(error) {
            Some(Reason::HttpStatus { status, .. }) => u16::try_from(status).ok().map(Unworked::Status),
            _ => None,
        };
        PLAIN.iter().copied().chain(status).find(|known| known.to_string() == event)
    }
}
