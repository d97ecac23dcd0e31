//! Finding out that llama.cpp has dropped a request's tools, which it does silently if the model's template has none.

use std::time::Duration;

use algal_contract::{Value, json};
use algal_runtime::Cancel;

use super::ChatExecutor;
use super::credential::Credential;
use super::http::Exchange;

/// Whether the server that gave `response` is llama.cpp, and says that its model takes no tools. It is asked once.
pub(super) fn drops_tools(
    executor: &ChatExecutor,
    response: &Value,
    credential: &Credential,
    timeout: Duration,
    cancel: &Cancel,
) -> bool {
    let ask = || {
        let mut url = executor.endpoint.url("props");
        url.set_path(&url.path().replace("/v1/props", "/props"));
        let exchange = Exchange { url, headers: &credential.headers, body: None, timeout, cancel };
        let properties = json::parse(executor.client.send(exchange).ok()?.bytes(false).ok()?).ok()?;
        properties.get("chat_template_caps")?.get("supports_tools")?.as_bool()
    };
    response.get("timings").is_some() && *executor.drops_tools.get_or_init(|| ask() == Some(false))
}
