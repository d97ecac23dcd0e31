//! Finding a server, and fitting a request to it.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use algal_contract::{Value, value};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::mock::{Mock, Response, completion};
use super::{Provider, SECRET, always, error, summary};
use crate::sandbox::{Ran, Sandbox, at, text_at};

const PROXIES: [&str; 8] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
];

/// Runs the program with this table for its executor, and with these variables in place of any for proxies.
#[track_caller]
fn run(source: &str, table: &str, variables: &[(&str, &str)], status: i32) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", source);
    sandbox.write("algal.toml", format!("[executors.main]\n{table}"));
    let mut command = sandbox.command("algal run p.algal");
    for name in PROXIES.iter().chain(&[
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "OPENAI_BASE_URL",
        "ANTHROPIC_BASE_URL",
    ]) {
        command.env_remove(name);
    }
    Ran::of(command.envs(variables.iter().copied()), status)
}

fn at_mock(mock: &Mock, more: &str) -> String {
    format!("base_url = '{}'\nmodel = 'm'\n{more}", mock.url())
}

fn twice(request: &str) -> String {
    format!(
        "program p() -> json {{ budget {{ max_agent_calls: 2 }}\nlet a = {request}\nlet b = {request}\nreturn [a, b] }}"
    )
}

#[test]
fn what_a_server_refuses_is_left_out_and_remembered() {
    let (number, noul) =
        (twice(r#"generate "Count." using "a" as integer"#), twice(r#"decide "Well?" using "a" as noul"#));
    let stated = r#"{"answer":"yes","answer_probabilities":{"yes":0.8,"no":0.2}}"#;
    for (program, reply, settings, refused, complaint, instead) in [
        (&noul, stated, "", "logprobs", r#"Unknown name "logprobs": Cannot find field."#, ""),
        (&number, "1", "", "json_schema", "This response_format type is unavailable now", "json_object"),
        (
            &number,
            "1",
            "response_format = 'json_object'",
            "json_object",
            "'response_format.type' must be 'text'",
            "",
        ),
        (
            &number,
            "1",
            "max_tokens = 99",
            r#""max_tokens""#,
            "Use 'max_completion_tokens' instead.",
            r#""max_completion_tokens":99"#,
        ),
        (&number, "1", "", r#""system""#, "System role not supported", "Count."),
    ] {
        let mock = Mock::new(move |body| match body.canonical().contains(refused) {
            true => error(400, complaint),
            false => Provider::OpenAi.wrote(reply),
        });
        let ran = run(program, &at_mock(&mock, settings), &[], 0);
        let bodies: Vec<_> = mock.received().iter().map(|request| request.body.canonical()).collect();
        assert!(bodies.len() == 3 && bodies[2].contains(instead), "{bodies:?}");
        assert_eq!(
            (at(&ran.json(), "work.agentCalls"), ran.stderr.matches("goes without").count()),
            (2.into(), 1)
        );
    }
}

#[test]
fn a_fault_in_one_schema_is_not_held_against_the_next() {
    let mock = Mock::in_turn(vec![error(400, "Invalid schema for response_format"), Response::answer(1)]);
    run(&twice(r#"generate "Count." using "a" as integer"#), &at_mock(&mock, ""), &[], 0);
    let formats: Vec<_> = mock
        .received()
        .iter()
        .map(|request| text_at(&request.body, "response_format.type").to_owned())
        .collect();
    assert_eq!(formats, ["json_schema", "json_object", "json_schema"]);
}

#[test]
fn what_the_user_set_is_never_dropped() {
    for (settings, complaint) in [
        ("params = { temperature = 0 }", "Unsupported value: 'temperature'"),
        ("max_tokens = 9000", "'max_tokens' or 'max_completion_tokens' is too large"),
    ] {
        let mock = always(error(400, complaint));
        assert!(run(&summary(), &at_mock(&mock, settings), &[], 1).stderr.contains(complaint));
        assert_eq!(mock.received().len(), 1);
    }
}

#[test]
fn params_headers_and_a_query_string_are_sent() {
    let mock = always(Response::answer("Fine."));
    let table = format!(
        "base_url = '{}/deployments/d?api-version=1'\nmodel = 'm'\ncredential_env = 'KEY'\n\
         params = {{ temperature = 0.5, extra = {{ a = [true] }} }}\nheaders = {{ X-Team = 'team ${{TEAM}}' }}",
        mock.url()
    );
    run(&summary(), &table, &[("KEY", SECRET), ("TEAM", "blue")], 0);
    let request = &mock.received()[0];
    assert!(request.head.starts_with("POST /v1/deployments/d/chat/completions?api-version=1 "));
    assert!(
        request.head.contains("x-team: team blue\r\n")
            && request.head.contains(&format!("api-key: {SECRET}\r\n"))
    );
    assert_eq!(
        ["temperature", "extra"].map(|name| at(&request.body, name)),
        [0.5.into(), value!({ "a": [true] })]
    );

    assert!(run(&summary(), &table, &[("KEY", SECRET)], 2).stderr.contains("TEAM is not set"));
    let echo = always(Response::answer(SECRET));
    let ran = run(&summary(), &at_mock(&echo, "headers = { X-Key = '${KEY}' }"), &[("KEY", SECRET)], 1);
    assert!(!ran.stdout.contains(SECRET) && !ran.stderr.contains(SECRET));
    assert!(
        run(&summary(), &at_mock(&mock, "params = { stream = true }"), &[], 2)
            .stderr
            .contains("algal.toml:1:")
    );
}

#[test]
fn a_provider_in_front_of_the_model_gives_its_address_and_its_key() {
    for (model, host, variable) in [
        ("openai/m", "api.openai.com", "OPENAI_API_KEY"),
        ("anthropic/m", "api.anthropic.com", "ANTHROPIC_API_KEY"),
    ] {
        // The mock is the proxy, so nothing leaves this machine.
        let (table, proxy) = (format!("model = '{model}'\nmax_retries = 0"), always(error(403, "No")));
        let through = [("HTTPS_PROXY", &*proxy.url().replace("/v1", "")), (variable, SECRET)]
            .map(|(a, b)| (a, b.to_owned()));
        let through = [0, 1].map(|n| (through[n].0, &*through[n].1));
        assert!(run(&summary(), &table, &through[..1], 2).stderr.contains(&format!("{variable} is not set")));
        assert!(
            text_at(&run(&summary(), &table, &through, 1).json(), "failure.message")
                .ends_with("nothing was sent")
        );
        assert!(proxy.received()[0].head.starts_with(&format!("CONNECT {host}:443 ")));
    }
    let mock = always(Response::answer("Fine."));
    run(
        &summary(),
        "model = 'ollama/org/m'",
        &[("OLLAMA_HOST", &mock.url().replace("http://", "").replace("/v1", ""))],
        0,
    );
    run(
        &summary(),
        &format!("base_url = '{}'\nmodel = 'openai/m'", mock.url()),
        &[("OPENAI_API_KEY", SECRET)],
        0,
    );
    let sent: Vec<Value> = mock.received().iter().map(|request| at(&request.body, "model")).collect();
    assert_eq!(sent, ["org/m".into(), "openai/m".into()]);
    assert!(
        mock.received()
            .iter()
            .all(|request| request.head.starts_with("POST /v1/chat") && !request.head.contains(SECRET))
    );
}

#[test]
fn plain_http_goes_to_any_host_but_never_with_a_credential() {
    let proxy = always(Response::answer("Fine."));
    let (address, table) =
        (proxy.url().replace("/v1", ""), "base_url = 'http://ollama.test:11434'\nmodel = 'm'\n");
    let variables = [("http_proxy", &*address), ("KEY", SECRET)];
    run(&summary(), table, &variables, 0);
    for secret in ["credential_env = 'KEY'", "headers = { X-Key = '${KEY}' }"] {
        assert!(
            run(&summary(), &format!("{table}{secret}"), &variables, 2).stderr.contains("must use HTTPS")
        );
    }
    let [only] = &proxy.received()[..] else { panic!("not one request") };
    assert!(only.head.starts_with("POST http://ollama.test:11434/v1/chat/completions "));
}

#[test]
fn a_private_authority_is_trusted_once_it_is_named() {
    let own = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    #[expect(deprecated, reason = "it is the provider that the client has")]
    let provider = rustls::crypto::ring::default_provider();
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let config = Arc::new(
        ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], key.into())
            .unwrap(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let table =
        format!("base_url = 'https://localhost:{}/v1'\nmodel = 'm'", listener.local_addr().unwrap().port());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let (mut stream, body) = (
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket),
                completion("Fine.").canonical(),
            );
            let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len());
            _ = stream
                .read(&mut [0; 4096])
                .and_then(|_| stream.write_all(reply.as_bytes()))
                .and_then(|()| stream.read_to_end(&mut Vec::new()));
        }
    });
    let files = Sandbox::new();
    files.write("own.pem", own.cert.pem());
    files.write(
        "other.pem",
        rcgen::generate_simple_self_signed(["other.test".to_owned()]).unwrap().cert.pem(),
    );
    let trusting = |name, status| {
        run(&summary(), &table, &[("SSL_CERT_FILE", files.path(name).to_str().unwrap())], status)
    };
    trusting("own.pem", 0);
    let refused = trusting("other.pem", 1);
    assert!(text_at(&refused.json(), "failure.message").ends_with("nothing was sent"));
    assert!(
        refused.stderr.contains("SSL_CERT_FILE") && !refused.stderr.contains("sending again"),
        "{}",
        refused.stderr
    );
}

#[test]
fn with_no_connection_nothing_was_sent_and_it_is_tried_again() {
    let table = at_mock(&always(Response::answer("")), "max_retries = 1");
    let ran = run(&summary(), &table, &[], 1);
    assert!(text_at(&ran.json(), "failure.message").ends_with("nothing was sent"));
    assert_eq!(ran.stderr.matches("sending again").count(), 1, "{}", ran.stderr);
}
