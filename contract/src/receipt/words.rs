//! The fields of a receipt that hold one of a few words.

use std::fmt;

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $wire:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $wire)] $variant,)*
        }

        impl $name {
            pub(super) const WORDS: &[(&str, $name)] = &[$(($wire, $name::$variant),)*];

            /// The word that a receipt uses.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$variant => $wire,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    )*};
}

words! {
    /// How a run ended.
    Outcome {
        /// Every root cell has a record.
        Complete = "complete",
        /// A failure was not handled.
        Failed = "failed",
        /// An effect is waiting; the run can be resumed.
        Suspended = "suspended",
        /// No cell could run. The format allows it, but no admitted graph gives it.
        Stuck = "stuck",
    }

    /// How a cell ended.
    Status {
        /// It ran and its outputs were accepted.
        Committed = "committed",
        /// Its inputs did not arrive.
        Skipped = "skipped",
        /// It ran and failed.
        Failed = "failed",
        /// It, or a cell inside it, is waiting.
        Suspended = "suspended",
    }

    /// The direction of a slot access.
    SlotAccess {
        /// The slot was read.
        Read = "read",
        /// The slot was overwritten.
        Write = "write",
    }

    /// The kinds of event.
    EventKind {
        /// The run began.
        RunStart = "run.start",
        /// A model attempt or host tool call is about to be made.
        Effect = "effect",
        /// A cell committed.
        CellCommit = "cell.commit",
        /// A cell was skipped.
        CellSkip = "cell.skip",
        /// A cell failed.
        CellFail = "cell.fail",
        /// A cell was suspended.
        CellSuspend = "cell.suspend",
        /// The run ended.
        RunEnd = "run.end",
    }
}
