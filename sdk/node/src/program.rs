//! A loaded program. Each method is the bridge's of the same name.

use napi_derive::napi;

use crate::delivery::{Delivery, Sink, aside, callback};
use crate::job::{Job, started};
use crate::json::{self, read};

/// A program in its project.
#[napi]
pub struct Program(pub(crate) algal_bridge::Program);

#[napi]
impl Program {
    /// Its name, schemas and bounds.
    #[napi(catch_unwind)]
    pub fn describe(&self) -> String {
        self.0.describe().canonical()
    }

    /// Starts a run.
    #[napi(catch_unwind)]
    pub fn run(&self, arguments: String, settings: String, sink: Sink) -> napi::Result<Job> {
        started(self.0.run(&read("the arguments", &arguments)?, &json::settings(&settings)?, callback(sink)))
    }

    /// Continues a suspended run.
    #[napi(catch_unwind)]
    pub fn resume(&self, receipt: String, settings: String, sink: Sink) -> napi::Result<Job> {
        started(self.0.resume(&read("the receipt", &receipt)?, &json::settings(&settings)?, callback(sink)))
    }

    /// Starts a batch.
    #[napi(catch_unwind)]
    pub fn batch(&self, rows: String, plan: String, settings: String, sink: Sink) -> napi::Result<Job> {
        let (rows, plan) = (read("the rows", &rows)?, json::settings(&plan)?);
        started(self.0.batch(&rows, &plan, &json::settings(&settings)?, callback(sink)))
    }

    /// Starts a process.
    #[napi(catch_unwind)]
    pub fn start(&self, name: String, arguments: String, settings: String, sink: Sink) -> napi::Result<Job> {
        let arguments = read("the arguments", &arguments)?;
        started(self.0.start(&name, &arguments, &json::settings(&settings)?, callback(sink)))
    }

    /// Replays a receipt.
    #[napi(catch_unwind)]
    pub fn verify(&self, receipt: String, sink: Sink) -> napi::Result<()> {
        let (program, receipt) = (self.0.clone(), read("the receipt", &receipt)?);
        aside(sink, move || program.verify(&receipt).map(Delivery::of_value))
    }
}
