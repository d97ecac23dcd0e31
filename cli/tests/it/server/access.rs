//! Who gets in, and what each token may do.

use super::*;
use crate::sandbox::Ran;

const RUNNER: &str = "Authorization: Bearer runs";
const APPROVER: &str = "Authorization: bearer approves";

#[test]
fn every_described_route_but_the_health_check_needs_a_token() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let described = at(&server.get("/openapi.json"), "paths");
    let routes = described.as_map().unwrap().iter().flat_map(|(path, methods)| {
        let path = path.replace(['{', '}'], "");
        methods.as_map().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    for route in routes.chain(["GET /openapi.json".into(), "POST /mcp".into()]) {
        for header in ["Authorization:", "Authorization: Bearer al", "Authorization: Basic all"] {
            let expected = if route == "GET /healthz" { 200 } else { 401 };
            assert_eq!(server.ask(&route, &[header], "").status, expected, "{route} with {header}");
        }
        let reply = server.ask(&route, &[], "");
        assert!(
            reply.status < 500 && reply.status != 405 && !reply.body.contains("no such route"),
            "{route}"
        );
    }
    server.ask("PUT /v1/runs", &[], "").refuses(405, "Method Not Allowed");
}

#[test]
fn a_token_is_made_only_if_none_is_set() {
    let sandbox = project();
    let server = Server::with(&sandbox, "", &[]);
    let token = eventually(|| {
        Some(sandbox.read("server.log").split_once("/#token=")?.1.split_once('\n')?.0.to_owned())
    });
    let caller = server.ask("GET /v1/me", &[&format!("Authorization: Bearer {token}")], "").json(200);
    assert_eq!((token.len(), at(&caller, "may")), (64, value!(["run", "approve"])));
    drop(server);
    let server =
        Server::with(&sandbox, "", &[("ALGAL_TOKEN_RUN_A", "runs\r"), ("ALGAL_TOKEN_APPROVE_A", "runs")]);
    assert_eq!(at(&server.ask("GET /v1/me", &[RUNNER], "").json(200), "may"), value!(["run", "approve"]));
    assert!(!sandbox.read("server.log").contains("token"));
}

#[test]
fn a_mistake_in_the_tokens_stops_the_start_and_shows_none() {
    let sandbox = project();
    let cases: [(&[(&str, &str)], &str); 4] = [
        (&[("ALGAL_TOKEN", "")], "ALGAL_TOKEN must be"),
        (&[("ALGAL_TOKEN", "hunter two")], "with no space"),
        (&[("ALGAL_TOKEN_READ_A", "hunter2")], "ALGAL_TOKEN_READ_A names no right"),
        (&[("ALGAL_TOKEN_RUN_A", "hunter2"), ("ALGAL_TOKEN_APPROVE_B", "hunter2")], "the same token"),
    ];
    for (variables, words) in cases {
        let said =
            Ran::of(sandbox.command("algal serve --listen 0").envs(variables.iter().copied()), 2).stderr;
        assert!(said.contains(words) && !said.contains("hunter"), "{said}");
    }
    let said =
        Ran::of(sandbox.command("algal serve --listen 0.0.0.0:0").env("ALGAL_TOKEN", "short"), 2).stderr;
    assert!(said.contains("16 characters or more"), "{said}");
}

#[test]
fn a_named_token_has_one_right_and_signs_its_decisions() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let approval = with(&server.asking("pier"), "note", "Checked");
    for route in ["/v1/programs/greet/runs", "/v1/programs/notice/processes", "/v1/images", "/mcp"] {
        server.ask(&format!("POST {route}"), &[APPROVER], "{}").refuses(403, "`desk` may not run");
    }
    for route in ["decisions", "settlements"] {
        server
            .ask(&format!("POST /v1/processes/pier/{route}"), &[RUNNER], &approval)
            .refuses(403, "`shop` may not");
    }
    server.ask("POST /v1/processes/pier/decisions", &[APPROVER], &approval).json(200);
    let events = at(&server.get("/v1/events?process=pier"), "events");
    let approved = events.as_list().unwrap().iter().find(|it| text_at(it, "event") == "approved").unwrap();
    assert_eq!([text_at(approved, "by"), text_at(approved, "note")], ["desk", "Checked"]);
}

#[test]
fn another_site_is_kept_out_by_host_and_by_origin() {
    let sandbox = project();
    let server = Server::start(&sandbox, "--allow-host Algal.Example.test");
    let own = format!("Origin: http://{}", server.address);
    let cases: [(&[&str], u16); 11] = [
        (&["Host: localhost:9000"], 200),
        (&["Host: [::1]:9000"], 200),
        (&["Host: ALGAL.example.test"], 200),
        (&[&own], 200),
        (&["Origin: https://algal.example.test"], 200),
        (&["Host: other.test"], 403),
        (&["Host: localhost.other.test", "Origin: http://localhost.other.test"], 403),
        (&["Origin: https://other.test"], 403),
        (&["Origin: https://localhost:1"], 403),
        (&["Origin: http://127.0.0.1:1"], 403),
        (&["Origin: null"], 403),
    ];
    for (headers, status) in cases {
        for route in ["GET /", "GET /v1/me"] {
            assert_eq!(server.ask(route, headers, "").status, status, "{route} {headers:?}");
        }
    }
    assert_eq!(server.ask("GET /healthz", &["Host: other.test"], "").status, 200);
}

#[test]
fn no_model_or_tool_inherits_a_token_unless_it_asks_for_it() {
    let sandbox = project();
    sandbox.write("model.sh", format!("env > model.env; {MODEL}"));
    sandbox.write("post.sh", format!("env > post.env; {POST}"));
    sandbox.write("algal.toml", format!("{CONFIG}credential_env = \"ALGAL_TOKEN_RUN_SHOP\""));
    let server = Server::start(&sandbox, "");
    server.post("/v1/programs/greet/runs", value!({ "full_name": "Ada" })).json(200);
    server.post("/v1/processes/pier/decisions", server.asking("pier")).json(200);
    let tokens = |file| {
        Vec::from_iter(
            sandbox.read(file).lines().filter(|it| it.starts_with("ALGAL_TOKEN")).map(String::from),
        )
    };
    assert_eq!((tokens("model.env"), tokens("post.env")), (vec![], vec!["ALGAL_TOKEN_RUN_SHOP=runs".into()]));
}
