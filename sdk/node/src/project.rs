//! A project. Each method is the bridge's of the same name.

use std::path::Path;

use napi::bindgen_prelude::Uint8ArraySlice;
use napi_derive::napi;

use crate::delivery::{Delivery, Sink, aside, callback};
use crate::job::{Job, started};
use crate::json::{self, read, thrown};
use crate::program::Program;

/// The models, tools and store of one `algal.toml`.
#[napi]
pub struct Project(algal_bridge::Project);

#[napi]
impl Project {
    /// The project of the nearest `algal.toml` at or above a folder.
    #[napi(constructor, catch_unwind)]
    pub fn open(folder: String, settings: String) -> napi::Result<Self> {
        algal_bridge::Project::open(Path::new(&folder), &json::settings(&settings)?)
            .map(Project)
            .map_err(thrown)
    }

    /// Compiles a program.
    #[napi(catch_unwind)]
    pub fn load(&self, path: String, signature: Option<String>) -> napi::Result<Program> {
        self.0.load(Path::new(&path), signature.as_deref()).map(Program).map_err(thrown)
    }

    /// Does something with its processes.
    #[napi(catch_unwind)]
    pub fn processes(&self, order: String, settings: String, sink: Sink) -> napi::Result<Job> {
        started(self.0.processes(&json::settings(&order)?, &json::settings(&settings)?, callback(sink)))
    }

    /// Keeps an image. The bytes are copied first, since JavaScript may change them.
    #[napi(catch_unwind)]
    pub fn image(&self, bytes: Uint8ArraySlice, sink: Sink) -> napi::Result<()> {
        let (project, bytes) = (self.0.clone(), bytes.to_vec());
        aside(sink, move || project.image(&bytes).map(Delivery::of_value))
    }

    /// Sends the bytes of one.
    #[napi(catch_unwind)]
    pub fn image_bytes(&self, image: String, sink: Sink) -> napi::Result<()> {
        let (project, image) = (self.0.clone(), read("the image", &image)?);
        aside(sink, move || project.image_bytes(&image).map(Delivery::of_bytes))
    }
}

/// Checks a process's evidence.
#[napi(catch_unwind)]
pub fn verify_evidence(evidence: String, sink: Sink) -> napi::Result<()> {
    let evidence = read("the evidence", &evidence)?;
    aside(sink, move || algal_bridge::verify_evidence(&evidence).map(Delivery::of_value))
}
