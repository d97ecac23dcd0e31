//! The one HTTP client, and the rules for where a request may go.

use std::error::Error as _;
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result};
use reqwest::{Client, Url, redirect, retry};

/// One for each of the most jobs that a run can have.
const KEPT_CONNECTIONS: usize = 64;
/// A server that closes a kept connection just as it is used leaves the request's fate unknown. Common servers wait
/// 5 seconds or more before they close one.
const LONGEST_IDLE: Duration = Duration::from_secs(3);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How the names of parameters that hold a key end. A URL is shown, digested and stored, so it is no place for one.
const KEY_ENDINGS: [&str; 6] = ["key", "token", "secret", "password", "sig", "signature"];

/// Reads the address of a server. No error quotes it, since a credential is easily pasted into the wrong setting.
pub(crate) fn address(text: &str, sends_credential: bool) -> Result<Url> {
    let refuse = |fault| Err(Error::new(ErrorCode::ParseFailed, format!("the URL must {fault}")));
    let Some(url) = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme())) else {
        return refuse("be a full one, such as http://127.0.0.1:8080/v1");
    };
    if !url.username().is_empty() || url.password().is_some() || url.fragment().is_some() {
        return refuse("have no user name, password or fragment");
    }
    let is_key = |name: String| name == "code" || KEY_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if url.query_pairs().any(|(name, _)| is_key(name.to_lowercase())) {
        return refuse("hold no key; name its environment variable with `credential_env`, or in `headers`");
    }
    if sends_credential && url.scheme() == "http" && !is_loopback(&url) {
        return refuse(
            "use HTTPS when a credential is sent, unless its host is localhost, 127.0.0.1 or [::1]",
        );
    }
    Ok(url)
}

/// A client for one server. It trusts the system's roots or those of `SSL_CERT_FILE`, follows the proxy variables,
/// and never repeats or redirects a request.
pub(crate) fn client(url: &Url) -> Result<Client> {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "`ring` lacks post-quantum key exchange, but builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(KEPT_CONNECTIONS)
        .pool_idle_timeout(LONGEST_IDLE)
        .user_agent(concat!("algal/", env!("CARGO_PKG_VERSION")));
    if is_loopback(url) {
        // A proxy would see a key that goes in the clear. An idle connection can block a simple server.
        builder = builder.no_proxy().pool_max_idle_per_host(0);
    }
    if url.scheme() == "http" {
        // Reading the roots takes milliseconds, and fails where a container has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        Error::new(ErrorCode::EffectUnbound, format!("HTTPS cannot be set up: {}", cause(&error)))
    })
}

/// The innermost reason for a failure, such as `Connection refused`.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_goes_only_over_https_or_to_this_machine() {
        for url in [
            "https://example.com",
            "http://LOCALHOST:1/v1/",
            "http://[::1]:1",
            "https://a.test/?api-version=1",
        ] {
            assert!(address(url, true).is_ok(), "{url}");
        }
        for url in ["http://ollama:11434", "http://localhost.example.com", "http://127.0.0.2"] {
            assert!(address(url, false).is_ok() && address(url, true).is_err(), "{url}");
        }
        let refused = "localhost:1 /v1 ftp://localhost https://a:b@a.test https://a.test?Key=1 https://a.test#a \
            http://localhost:99999 https://a.test?subscription-key=1 https://a.test?auth_token=1";
        for url in refused.split(' ') {
            assert!(address(url, false).is_err(), "{url}");
        }
    }
}
