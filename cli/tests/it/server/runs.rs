//! Plain runs, their limits, and stopping.

use super::*;
use crate::providers::mock::{Mock, Response};
use crate::sandbox::pure;

const RUN: &str = "/v1/programs/greet/runs";
const ADA: &str = r#"{"full_name":"Ada"}"#;
const STREAM: &str = "Accept: text/event-stream";

fn held() -> Sandbox {
    let sandbox = project();
    sandbox.write("model.sh", format!("{HELD}{MODEL}"));
    sandbox
}

fn begin(sandbox: &Sandbox, server: &Server, headers: &[&str]) -> TcpStream {
    let stream = server.open(&format!("POST {RUN}"), headers, ADA.as_bytes());
    eventually(|| std::fs::remove_file(sandbox.path("begun")).ok());
    stream
}

#[test]
fn a_run_gives_the_receipt_that_the_command_does_and_keeps_it() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let run = server.post(RUN, format!("\u{feff}{ADA}\r\n")).json(200);
    assert_eq!([text_at(&run, "outcome"), text_at(&run, "result")], ["complete", "Hello"]);
    assert_eq!(at(&run, "receipt"), sandbox.run("algal run greet.algal --arg full_name=Ada", 0).json());
    sandbox.run(&format!("algal verify {}", text_at(&run, "id")), 0);
    assert_eq!(at(&server.get(&format!("/v1/runs/{}", text_at(&run, "id"))), "receipt"), at(&run, "receipt"));
}

#[test]
fn a_failed_run_says_where_and_why() {
    let sandbox = project();
    sandbox.write("p.algal", pure("(n: number) -> number", "1 / n"));
    let run = Server::start(&sandbox, "").post("/v1/programs/p/runs", r#"{"n":0}"#).json(200);
    assert_eq!([text_at(&run, "outcome"), text_at(&run, "failure.place")], ["failed", "p.algal:3:10"]);
    assert!(text_at(&run, "failure.message").contains("zero") && run.get("result").is_none());
}

#[test]
fn bad_arguments_are_refused_before_anything_runs() {
    let sandbox = held();
    sandbox.write("p.algal", pure("(scan: image) -> image", "scan"));
    let server = Server::start(&sandbox, "");
    let deep = "[".repeat(100_000);
    let cases = [
        ("", 422, "`full_name`"),
        ("[]", 422, "a JSON object"),
        ("{", 400, "the body"),
        (&deep, 400, "the body"),
        (r#"{"fullname":"Ada"}"#, 422, "`full_name`"),
        (r#"{"full_name":7}"#, 422, "full_name"),
        (r#"{"full_name":"Ada","times":9007199254740993}"#, 400, "9007199254740993"),
    ];
    for (body, status, words) in cases {
        server.post(RUN, body).refuses(status, words);
        server.ask(&format!("POST {RUN}"), &[STREAM], body).refuses(status, words);
        server.post("/v1/programs/greet/processes", body).refuses(status, words);
    }
    server.post("/v1/programs/notice/runs", r#"{"line":"x"}"#).refuses(409, "/v1/programs/notice/processes");
    assert!(!sandbox.path("begun").exists());

    let absent = value!({ "scan": { "image": Value::Null.digest(), "media_type": "application/pdf" } });
    server.post("/v1/programs/p/runs", absent).refuses(422, "/v1/images");
    server.post("/v1/images", "words").refuses(422, "not a PNG");
    let image = at(&server.post("/v1/images", "%PDF-1.7\n").json(200), "image");
    server
        .post("/v1/programs/p/runs", value!({ "scan": with(&image, "media_type", "image/png") }))
        .refuses(422, "is application/pdf");
    assert_eq!(
        at(&server.post("/v1/programs/p/runs", value!({ "scan": image.clone() })).json(200), "result"),
        image
    );
}

#[test]
fn a_missing_model_is_no_fault_of_the_server() {
    let sandbox = project();
    sandbox.write("algal.toml", "");
    Server::start(&sandbox, "").post(RUN, ADA).refuses(424, "greet.algal:4:10");
}

#[test]
fn text_is_streamed_as_events_and_the_run_comes_last() {
    let piece = |text: &str| value!({ "choices": [{ "delta": { "content": text } }] }).canonical();
    let end = value!({ "choices": [{ "delta": {}, "finish_reason": "stop" }] }).canonical();
    let model = Mock::in_turn(vec![Response::events([
        piece("Hel"),
        piece("lo\n\nevent: result"),
        end,
        "[DONE]".into(),
    ])]);
    let sandbox = project();
    let server = Server::start(&sandbox, &format!("--base-url {} --model m", model.url()));
    let reply = server.ask(&format!("POST {RUN}"), &[STREAM], ADA);
    let field = |name| reply.body.lines().filter_map(move |line| line.strip_prefix(name));
    let mut names = Vec::from_iter(field("event: "));
    names.dedup();
    assert_eq!(names, ["began", "call", "text", "answered", "ended", "result"]);
    let data = Vec::from_iter(field("data: ").map(|it| json::parse(it).unwrap()));
    let text: String = data.iter().filter_map(|it| it.get("text")?.as_str()).collect();
    assert_eq!([text, text_at(data.last().unwrap(), "result")], ["Hello\n\nevent: result"; 2]);
}

#[test]
fn past_its_limits_it_refuses_and_then_goes_on() {
    let sandbox = held();
    let server = Server::start(&sandbox, "--max-runs 2");
    server.post(RUN, " ".repeat(8 << 20)).refuses(413, "1 MiB");
    server.ask("POST /v1/images", &["Content-Length: 67108865"], "").refuses(413, "64 MiB");
    let waiting = [(); 2].map(|()| begin(&sandbox, &server, &[]));
    let refused = server.post(RUN, ADA);
    refused.refuses(429, "2 runs");
    assert!(refused.head.contains("retry-after: 1"));
    server.post("/v1/processes/pier/decisions", server.asking("pier")).json(200);
    sandbox.write("go", "");
    assert_eq!(waiting.map(|it| Reply::read(it).status), [200, 200]);
    server.post(RUN, ADA.to_owned() + &" ".repeat((1 << 20) - ADA.len())).json(200);
}

#[test]
fn a_run_whose_caller_has_gone_is_cancelled_and_kept() {
    for headers in [&[][..], &[STREAM]] {
        let sandbox = held();
        let server = Server::start(&sandbox, "");
        drop(begin(&sandbox, &server, headers));
        let outcomes = eventually(|| {
            Some(column(&server.get("/v1/runs"), "runs", "outcome")).filter(|it| !it.is_empty())
        });
        assert_eq!(outcomes, ["suspended"]);
    }
}

#[test]
fn sigterm_takes_no_more_and_finishes_what_is_under_way() {
    let sandbox = held();
    let mut server = Server::start(&sandbox, "");
    let _idle = TcpStream::connect(&server.address).unwrap();
    let waiting = begin(&sandbox, &server, &[]);
    server.terminate();
    eventually(|| TcpStream::connect(&server.address).err());
    sandbox.write("go", "");
    assert_eq!(text_at(&Reply::read(waiting).json(200), "result"), "Hello");
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn runs_are_paged_newest_first_and_searched() {
    let sandbox = project();
    sandbox.write("p.algal", pure("(n: number, tag: text) -> number", "1 / n"));
    let server = Server::start(&sandbox, "");
    let run = |n: u64| {
        text_at(
            &server.post("/v1/programs/p/runs", value!({ "n": n, "tag": format!("Tag_{n}") })).json(200),
            "id",
        )
    };
    let mut ids = Vec::from_iter((0..5).map(run));
    ids.reverse();
    // A process's receipts are listed with the processes.
    server.asking("pier");
    let first = server.get("/v1/runs?limit=3");
    let second = server.get(&format!("/v1/runs?limit=2&after={}", text_at(&first, "next")));
    assert_eq!([column(&first, "runs", "id"), column(&second, "runs", "id")].concat(), ids);
    assert!(second.get("next").is_none());
    assert_eq!(column(&server.get("/v1/runs?q=tag_3"), "runs", "id"), ids[1..2]);
    assert_eq!(column(&server.get("/v1/runs?outcome=failed&q="), "runs", "id"), ids[4..]);
    assert_eq!(at(&server.get("/v1/runs?q=%25"), "runs"), value!([]));
    server.ask("GET /v1/runs?limit=501", &[], "").refuses(422, "1 to 500");
    server.ask("GET /v1/approvals?q=pier", &[], "").refuses(422, "no filter `q`");
    server.ask("GET /v1/runs?limt=5", &[], "").refuses(400, "limt");

    sandbox.alter(&format!("UPDATE objects SET body = '{{' WHERE digest = '{}'", ids[0]));
    let listed = server.get("/v1/runs");
    assert_eq!(
        (column(&listed, "damaged", "name"), column(&listed, "runs", "id")),
        (ids[..1].into(), ids[1..].into())
    );
}
