//! Which programs are served.

use super::*;
use crate::sandbox::pure;

const WRITER: &str = r#"record Posted { ok: boolean }
write tool post(line: text) -> Posted from "board.post.v1"
program publish(line: text) -> Posted { budget { max_agent_calls: 0 } return call post using { line } }"#;

const GUARD: &str = r#"import publish from "./parts/publish.algal"
program guard(line: text) -> json {
  budget { max_agent_calls: 1 }
  let approved = approve "Post this?" using line
  return if approved { call publish using { line } } else { null }
}"#;

fn names(server: &Server) -> Vec<String> {
    column(&server.get("/v1/programs"), "programs", "name")
}

#[test]
fn a_signature_is_described_in_the_words_of_its_source() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let listed = server.get("/v1/programs");
    assert_eq!(at(&listed, "programs.0.parameters"), value!(["full_name", "times"]));
    assert_eq!(text_at(&listed, "programs.0.description"), "Greets someone.");
    assert_eq!(at(&listed, "programs.0.input.properties.times.default"), value!(1));
    let conduct = |index| {
        ["waits", "writes"].map(|key| at(&listed, &format!("programs.{index}.{key}")) == value!(true))
    };
    assert_eq!([conduct(0), conduct(1)], [[false, false], [true, true]]);
    assert!(at(&listed, "programs.1").get("description").is_none());
    let paths = at(&server.get("/openapi.json"), "paths");
    let schema =
        at(paths.get("/v1/programs/greet/runs").unwrap(), "post.requestBody.content.application/json.schema");
    assert_eq!(schema, at(&listed, "programs.0.input"));
    assert!(
        paths.get("/v1/programs/notice/runs").is_none()
            && paths.get("/v1/programs/notice/processes").is_some()
    );
}

#[test]
fn a_write_cannot_be_reached_around_its_callers_approval() {
    let sandbox = project();
    sandbox.write("parts/publish.algal", WRITER);
    assert_eq!(names(&Server::start(&sandbox, "")), ["greet", "notice", "publish"]);
    assert!(sandbox.read("server.log").contains("with no approval: publish\n"));
    let retried = Server::start(&sandbox, "").ask(
        "POST /v1/programs/publish/runs",
        &["Idempotency-Key: 1"],
        r#"{"line":"x"}"#,
    );
    retried.refuses(422, "would write again");
    sandbox.write("guard.algal", GUARD);
    assert_eq!(names(&Server::start(&sandbox, "")), ["greet", "guard", "notice"]);
    assert_eq!(names(&Server::start(&sandbox, "--program parts/publish.algal")), ["publish"]);
    for broken in [GUARD.replace("using line", "using lime"), GUARD.replace("parts/", "moved/")] {
        sandbox.write("guard.algal", broken);
        assert_eq!(names(&Server::start(&sandbox, "")), ["greet", "notice"]);
    }
}

#[test]
fn what_cannot_be_served_is_named_and_hides_nothing_else() {
    let sandbox = project();
    sandbox.write("types.algal", "record Point { x: number }");
    sandbox.write("broken.algal", pure("() -> text", "nobody"));
    sandbox.write("old/greet.algal", GREET);
    sandbox.run("algal app init tasks", 0);
    let server = Server::start(&sandbox, "");
    assert_eq!(names(&server), ["notice"]);
    let unserved = column(&server.get("/v1/programs"), "unserved", "path");
    assert_eq!(unserved, ["broken.algal", "greet.algal", "old/greet.algal"]);
    let log = sandbox.read("server.log");
    assert!(log.contains("broken.algal:3:10") && log.contains("2 files have a program `greet`"), "{log}");
    server.post("/v1/programs/greet/runs", "{}").refuses(404, "no program `greet`");

    sandbox.run("algal serve --listen 0 --program broken.algal", 2);
    sandbox.refuses(
        "algal mcp --program greet.algal --program old/greet.algal",
        "PARSE_FAILED",
        &["both have"],
    );
    sandbox.refuses("algal mcp greet.algal", "PARSE_FAILED", &["is not a folder", "--program"]);
    sandbox.refuses(&format!("algal serve --listen {}", server.address), "IO_FAILED", &["cannot listen"]);
}
