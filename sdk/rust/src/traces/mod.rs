//! Telling a collector of runs. All of it is behind a trait object, so that a binary that traces nothing links none of it.

#[cfg(feature = "traces")]
mod content;
#[cfg(feature = "traces")]
mod otlp;
#[cfg(feature = "traces")]
mod spans;

use std::fmt;
use std::sync::Arc;

use algal_contract::receipt::Outcome;
use algal_contract::{Digest, Error, Manifest, Receipt, Result};
use algal_process::{Moved, Status, Stopped};
use algal_providers::Secrets;
use algal_runtime::{Activity, Spending};

/// Sends an OpenTelemetry span for each run of the hosts that [have it](crate::HostBuilder::traces), with a child for each
/// live call. Its clones share one exporter, which starts with the first run. It needs the feature `traces`.
#[derive(Clone)]
pub struct Traces(pub(crate) Arc<dyn Tracer>);

pub(crate) trait Tracer: Send + Sync {
    /// `secrets` is asked only if prompts and answers are to be sent.
    fn begin(&self, manifest: &Manifest, secrets: &dyn Fn() -> Secrets) -> Option<Arc<dyn RunTrace>>;

    fn finish(&self) -> Result<()>;
}

pub(crate) trait RunTrace: Send + Sync {
    fn hear(&self, activity: Activity);

    fn end(&self, ending: Ending, spent: Spending);
}

/// How a run or a dispatch ended.
#[cfg_attr(not(feature = "traces"), expect(dead_code, reason = "only a span reads it"))]
pub(crate) struct Ending<'a> {
    outcome: Option<Outcome>,
    error: Option<&'a Error>,
    /// The address under which a store keeps it.
    receipt: Option<Digest>,
}

/// What a run or a dispatch gives.
pub(crate) trait Ended {
    fn ending(&self) -> Ending<'_>;
}

impl Traces {
    /// As the standard `OTEL_*` variables say. `None` if they name no endpoint, or turn tracing off.
    #[cfg(feature = "traces")]
    pub fn from_env() -> Option<Traces> {
        otlp::Otlp::from_env().map(|tracer| Traces(Arc::new(tracer)))
    }

    /// Sends the spans that have ended, for at most two seconds, and takes no more. Dropping the last clone does so too.
    ///
    /// # Errors
    ///
    /// If the variables have a mistake, or spans were lost. No run ever fails of that.
    pub fn finish(&self) -> Result<()> {
        self.0.finish()
    }
}

impl fmt::Debug for Traces {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Traces").finish_non_exhaustive()
    }
}

impl Ended for Result<Receipt> {
    fn ending(&self) -> Ending<'_> {
        match self {
            Ok(receipt) => Ending {
                outcome: Some(receipt.outcome),
                error: receipt.failure.as_ref().map(|failure| &failure.error),
                receipt: Some(receipt.address()),
            },
            Err(error) => Ending { outcome: None, error: Some(error), receipt: None },
        }
    }
}

impl Ended for Result<Moved, Stopped> {
    fn ending(&self) -> Ending<'_> {
        let record = self.as_ref().ok().map(|moved| &moved.head.record);
        Ending {
            outcome: record
                .and_then(|it| if let Status::Ran(outcome) = it.status { Some(outcome) } else { None }),
            error: self.as_ref().err().map(|stopped| &stopped.error),
            receipt: record.and_then(|record| record.receipt),
        }
    }
}
