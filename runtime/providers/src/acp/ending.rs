//! How an agent's turn ends.

use std::fmt;

/// What an agent said in a turn that it ended itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Said {
    /// Its messages, without its thoughts. A blank line stands between each two.
    pub text: String,
    /// Why it stopped.
    pub stop: Stop,
    pub(super) last_message_at: usize,
}

impl Said {
    /// The last of its messages, which is the one that sums up.
    pub fn last_message(&self) -> &str {
        self.text.get(self.last_message_at..).unwrap_or(&self.text)
    }
}

/// Why an agent ended its turn. It displays as the protocol's word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It has finished.
    EndTurn,
    /// Its model reached a limit on tokens.
    MaxTokens,
    /// It reached its limit on model requests.
    MaxTurnRequests,
    /// It will not go on.
    Refusal,
    /// It gave up, as some do when a permission is refused.
    Cancelled,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Stop::EndTurn => "end_turn",
            Stop::MaxTokens => "max_tokens",
            Stop::MaxTurnRequests => "max_turn_requests",
            Stop::Refusal => "refusal",
            Stop::Cancelled => "cancelled",
        })
    }
}

/// Why a turn has no proper end. In every case the agent and all that it started have been killed.
///
/// A reason is for a person. It ends with the agent's last diagnostics as they came, so it may hold control characters,
/// and does not belong in a receipt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The agent never took the prompt: it did not start, refused a session, or wants someone to log in.
    NotPrompted(String),
    /// The time ran out after it had the prompt.
    TimedOut,
    /// The turn was cancelled, perhaps after the agent had the prompt.
    Cancelled,
    /// It had the prompt, and then exited, reported an error or said too much.
    BrokeOff(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Trouble::NotPrompted(reason) | Trouble::BrokeOff(reason) => formatter.write_str(reason),
            Trouble::TimedOut => formatter.write_str("the agent was ended at its time limit"),
            Trouble::Cancelled => formatter.write_str("the agent's turn was cancelled"),
        }
    }
}

impl std::error::Error for Trouble {}
