//! The bounds of the formats, and those that a program may lower.

use algal_contract::{Error, ErrorCode, Result, tariff};

/// Canonical bytes of a snapshot.
pub const SNAPSHOT_BYTES: usize = 262_144;
/// Canonical bytes of a program.
pub const PROGRAM_BYTES: usize = 65_536;
/// Facts in a snapshot.
pub const FACTS: usize = 2_048;
/// Sources of a fact.
pub const SOURCES: usize = 16;
/// Rules in a program.
pub const RULES: usize = 64;
/// Literals in a rule's body.
pub const BODY: usize = 8;
/// Terms in a literal.
pub const ARITY: usize = 8;
/// Canonical bytes of an atom.
pub const ATOM_BYTES: usize = 1_024;

/// A bound on evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Units of work.
    Work,
    /// Rounds, the last and fruitless one included.
    Rounds,
    /// Tuples that rules add.
    Derived,
    /// Bindings that survive any one literal.
    Bindings,
    /// Rows of the result.
    Rows,
    /// Canonical bytes of the result.
    OutputBytes,
}

impl Limit {
    /// Every limit, in the order in which they are validated.
    pub const ALL: [Limit; 6] =
        [Limit::Work, Limit::Rounds, Limit::Derived, Limit::Bindings, Limit::Rows, Limit::OutputBytes];

    /// Its key in a program's `limits`.
    pub fn key(self) -> &'static str {
        self.facts().0
    }

    /// Its default, which a program cannot raise.
    pub fn ceiling(self) -> usize {
        self.facts().1
    }

    /// The limit whose passing this error reports.
    pub fn passed_in(error: &Error) -> Option<Limit> {
        Limit::ALL.into_iter().find(|limit| limit.refusal() == *error)
    }

    #[cold]
    fn refusal(self) -> Error {
        Error::new(ErrorCode::BudgetExhausted, self.facts().2)
    }

    fn facts(self) -> (&'static str, usize, &'static str) {
        match self {
            Limit::Work => {
                ("maxWork", tariff::MOST_QUERY_WORK as usize, "Datalog work exhausted; no complete answer")
            }
            Limit::Rounds => ("maxRounds", 32, "Datalog rounds exhausted; no complete answer"),
            Limit::Derived => ("maxDerived", 4_096, "Datalog derived tuples"),
            Limit::Bindings => ("maxBindings", 4_096, "Datalog join bindings"),
            Limit::Rows => ("maxRows", 256, "Datalog result rows; no truncated answer returned"),
            Limit::OutputBytes => ("maxOutputBytes", 262_144, "Datalog result bytes"),
        }
    }
}

/// The limits of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits(pub(crate) [usize; Limit::ALL.len()]);

impl Limits {
    /// The most that `limit` allows.
    pub fn get(&self, limit: Limit) -> usize {
        self.0[limit as usize]
    }

    pub(crate) fn admit(&self, limit: Limit, count: usize) -> Result<()> {
        if count > self.get(limit) { Err(limit.refusal()) } else { Ok(()) }
    }
}

/// The work done so far.
pub(crate) struct Meter {
    pub(crate) limits: Limits,
    pub(crate) work: usize,
}

impl Meter {
    pub(crate) fn charge(&mut self, units: usize) -> Result<()> {
        self.work += units;
        self.limits.admit(Limit::Work, self.work)
    }
}
