//! Why something could not be done, for a package to raise.

use std::fmt;

use algal::process::ProcessError;
use algal::report::{Finding, document};
use algal::{Error, ErrorCode, Findings, LoadError, Map, OptionsError, Value, client};

/// What can fail with a [`Failure`].
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// `{kind, code, message}` and, by `kind`:
///
/// | `kind` | Means | Other members |
/// | --- | --- | --- |
/// | `source` | it does not compile | `place`, `help?`, and `diagnostics` as `algalc check --json` has them |
/// | `signature` | it is not the one that the caller was made for | `expected`, `found` |
/// | `argument` | an argument or a setting is wrong | |
/// | `error` | anything else | `process?` as it was left, and a `receipt?` that the store could not keep |
///
/// A run that fails is not one: it is [`Finished`](crate::Finished).
#[derive(Clone, Debug)]
pub struct Failure(Map);

impl Failure {
    pub(crate) fn new(kind: &str, Error { code, message }: Error) -> Failure {
        Failure(Map::new().with("kind", kind).with("code", code.as_str()).with("message", message))
    }

    /// For an argument or a setting that is wrong.
    pub fn argument(message: impl Into<String>) -> Failure {
        Failure::new("argument", Error::new(ErrorCode::ParseFailed, message))
    }

    pub(crate) fn with(self, key: &str, member: Option<impl Into<Value>>) -> Failure {
        match member {
            Some(member) => Failure(self.0.with(key, member)),
            None => self,
        }
    }

    /// Its members.
    pub fn to_value(&self) -> Value {
        Value::from(&self.0)
    }
}

pub(crate) fn diagnostics(findings: &Findings) -> Value {
    findings.diagnostics.iter().map(|found| document(&Finding::of(found, findings))).collect()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::new("error", error)
    }
}

impl From<OptionsError> for Failure {
    fn from(mistake: OptionsError) -> Failure {
        Error::from(mistake).into()
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Failure {
        let LoadError::Source(findings) = error else { return Error::from(error).into() };
        let first = findings.diagnostics.first();
        Failure::new("source", Error::new(ErrorCode::ParseFailed, findings.to_string()))
            .with("place", first.map(|it| findings.place(&it.location)))
            .with("help", first.and_then(|it| it.help.as_ref()))
            .with("diagnostics", Some(diagnostics(&findings)))
    }
}

impl From<ProcessError> for Failure {
    fn from(ProcessError { error, process, unstored, .. }: ProcessError) -> Failure {
        Failure::from(error)
            .with("process", process.and_then(|it| client::process(&it).ok()))
            .with("receipt", unstored.map(|it| it.to_value()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.get("message").and_then(Value::as_str).unwrap_or_default())
    }
}

impl std::error::Error for Failure {}
