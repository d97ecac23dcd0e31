//! Sending spans to an OpenTelemetry collector, as the standard variables say.

use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fmt};

use algal_contract::{Error, ErrorCode, Result};
use algal_runtime::Cancel;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{BatchConfigBuilder, BatchSpanProcessor, SdkTracerProvider};

use crate::background::Background;
use crate::web;

const TIMEOUT_MS: u64 = 10_000;
/// The longest that a program's exit waits for a collector.
const LAST_WAIT: Duration = Duration::from_secs(2);
/// A batch ends thousands of spans a second, and the usual 2,048 would overflow during one slow export.
const QUEUED_SPANS: usize = 32_768;

/// A collector, and the thread that sends it spans.
pub struct Collector {
    provider: SdkTracerProvider,
    /// Why spans were first lost.
    loss: Arc<OnceLock<String>>,
}

impl Collector {
    /// Whether the environment names one, and does not turn tracing off.
    pub fn is_named() -> bool {
        let is_off = variable("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"))
            || variable("OTEL_TRACES_EXPORTER")
                .is_some_and(|it| !it.split(',').any(|name| name.trim() == "otlp"));
        !is_off && setting("ENDPOINT").is_some()
    }

    /// Fails for a mistake in the variables, and quotes none. It connects only once there are spans.
    pub fn start() -> Result<Collector> {
        let mistake =
            |name: &str, fault: &str| Error::new(ErrorCode::ParseFailed, format!("{name}: {fault}"));
        let (name, address) = setting("ENDPOINT").unwrap_or_default();
        let url = web::address(&address, false).map_err(|error| mistake(&name, &error.message))?;
        let protocol = match setting("PROTOCOL") {
            None => Protocol::HttpBinary,
            Some((_, word)) if word == "http/protobuf" => Protocol::HttpBinary,
            Some((_, word)) if word == "http/json" => Protocol::HttpJson,
            Some((name, _)) => return Err(mistake(&name, "only http/protobuf and http/json are spoken")),
        };
        let timeout = setting("TIMEOUT").and_then(|(_, ms)| ms.parse().ok()).unwrap_or(TIMEOUT_MS);
        let (loss, timeout) = (Arc::<OnceLock<_>>::default(), Duration::from_millis(timeout));
        let transport = Transport {
            client: web::client(&url)?,
            background: Background::start()?,
            timeout,
            loss: loss.clone(),
        };
        let exporter =
            SpanExporter::builder().with_http().with_protocol(protocol).with_http_client(transport).build();
        let exporter = exporter
            .map_err(|_| mistake("OTEL_EXPORTER_OTLP_*", "the endpoint or the compression cannot be used"))?;
        let mut batches = BatchConfigBuilder::default();
        if variable("OTEL_BSP_MAX_QUEUE_SIZE").is_none() {
            batches = batches.with_max_queue_size(QUEUED_SPANS);
        }
        let processor = BatchSpanProcessor::builder(exporter).with_batch_config(batches.build()).build();
        let provider =
            SdkTracerProvider::builder().with_resource(resource()).with_span_processor(processor).build();
        Ok(Collector { provider, loss })
    }

    /// What makes its spans.
    pub fn provider(&self) -> &SdkTracerProvider {
        &self.provider
    }

    /// Sends the spans that have ended, and takes no more. Fails if any were lost.
    pub fn finish(&self) -> Result<()> {
        let late = self.provider.shutdown_with_timeout(LAST_WAIT).err();
        let late = late.filter(|it| !matches!(it, opentelemetry_sdk::error::OTelSdkError::AlreadyShutdown));
        let reason =
            self.loss.get().cloned().or(late.map(|_| "the collector did not take them in time".into()));
        reason.map_or(Ok(()), |reason| Err(Error::new(ErrorCode::IoFailed, reason)))
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

fn resource() -> Resource {
    let attributes = variable("OTEL_RESOURCE_ATTRIBUTES").unwrap_or_default();
    let is_named = variable("OTEL_SERVICE_NAME").is_some() || attributes.contains("service.name");
    if is_named { Resource::builder() } else { Resource::builder().with_service_name("algal") }.build()
}

/// The name and the value of an exporter's variable. The one for traces wins over the general one.
fn setting(key: &str) -> Option<(String, String)> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{key}"));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

struct Transport {
    client: reqwest::Client,
    background: Background,
    timeout: Duration,
    loss: Arc<OnceLock<String>>,
}

#[async_trait::async_trait]
impl HttpClient for Transport {
    /// It blocks, on the thread that exports and does nothing else.
    async fn send_bytes(&self, request: Request<Bytes>) -> std::result::Result<Response<Bytes>, HttpError> {
        let (client, mut request) = (self.client.clone(), reqwest::Request::try_from(request)?);
        *request.timeout_mut() = Some(self.timeout);
        let sent = self.background.wait(&Cancel::new(), async move { client.execute(request).await });
        let mut response = Response::builder();
        match sent.ok_or("the exporter has stopped")? {
            Ok(reply) => {
                response = response.status(reply.status());
                // The exporter sends these again, and `finish` hears if that fails for the last batch.
                if !reply.status().is_success() && !matches!(reply.status().as_u16(), 429 | 502..=504) {
                    _ = self.loss.set(format!("the collector answered HTTP {}", reply.status().as_u16()));
                }
                if let Some(wait) = reply.headers().get("retry-after") {
                    response = response.header("retry-after", wait);
                }
            }
            // After an error the exporter would try again, and so hold up the exit of every command.
            Err(error) => {
                _ = self
                    .loss
                    .set(format!("the collector cannot be reached: {}", web::cause(&error.without_url())));
                response = response.status(400);
            }
        }
        Ok(response.body(Bytes::new())?)
    }
}

impl fmt::Debug for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Transport")
    }
}
