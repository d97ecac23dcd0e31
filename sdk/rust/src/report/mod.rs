//! What can be said of a program or of a run, as data. A report that serializes gives the JSON that its command
//! prints.

mod comparison;
mod costs;
pub mod dependencies;
mod divergence;
pub mod envelope;
mod excerpt;
mod finding;
mod inspection;
mod refusal;
mod summary;

pub use self::comparison::{Change, Comparison, Side, Verdict};
pub use self::costs::{ByMeasure, Cause, Costs, WorstCost};
pub use self::dependencies::Dependencies;
pub use self::divergence::Divergence;
pub use self::envelope::Envelope;
pub use self::finding::{Edit, Finding, Fix, Label};
pub use self::inspection::Inspection;
pub use self::refusal::Refusal;
pub use self::summary::Summary;
pub use crate::convert::document;
