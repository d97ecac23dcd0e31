//! The tracer that the environment asks for.

use std::collections::HashMap;
use std::env;
use std::sync::{Arc, OnceLock};

use algal_contract::{Manifest, Result};
use algal_providers::{Collector, Secrets};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry::{Context, InstrumentationScope};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracer;

use super::content::Content;
use super::spans::RunSpan;
use super::{RunTrace, Tracer};

const CAPTURE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

pub(super) struct Otlp {
    started: OnceLock<Result<(Collector, SdkTracer)>>,
    /// The span of whoever started this program, if `TRACEPARENT` names one.
    caller: Context,
    sends_content: bool,
}

impl Otlp {
    pub(super) fn from_env() -> Option<Otlp> {
        Collector::is_named().then(|| {
            let carried = |key: &str| Some((key.to_owned(), env::var(key.to_uppercase()).ok()?));
            let carrier: HashMap<_, _> =
                ["traceparent", "tracestate"].into_iter().filter_map(carried).collect();
            let asked = env::var(CAPTURE).unwrap_or_default().to_lowercase();
            Otlp {
                started: OnceLock::new(),
                caller: TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier),
                sends_content: ["true", "span_only", "span_and_event"].contains(&asked.trim()),
            }
        })
    }
}

impl Tracer for Otlp {
    fn begin(&self, manifest: &Manifest, secrets: &dyn Fn() -> Secrets) -> Option<Arc<dyn RunTrace>> {
        let start = || {
            let scope =
                InstrumentationScope::builder("algal").with_version(env!("CARGO_PKG_VERSION")).build();
            let collector = Collector::start()?;
            let tracer = collector.provider().tracer_with_scope(scope);
            Ok((collector, tracer))
        };
        let (_, tracer) = self.started.get_or_init(start).as_ref().ok()?;
        let content = self.sends_content.then(|| Content(secrets()));
        Some(Arc::new(RunSpan::begin(tracer.clone(), &self.caller, manifest, content)))
    }

    fn finish(&self) -> Result<()> {
        self.started.get().map_or(Ok(()), |started| started.as_ref().map_err(Clone::clone)?.0.finish())
    }
}
