//! Starting, deciding and settling.

use std::thread;

use super::*;
use crate::providers::mock::{Mock, Response, completion};

const START: &str = "POST /v1/programs/greet/processes";

#[test]
fn retries_with_one_key_make_one_process_even_at_once_or_after_an_edit() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let start = |server: &Server, body| server.ask(START, &["Idempotency-Key: order 7"], body);
    let body = r#"{"full_name":"Ada","times":2}"#;
    let replies = thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| start(&server, body))).map(|it| it.join().unwrap())
    });
    let mut statuses = replies.each_ref().map(|it| it.status);
    statuses.sort();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 200, 202]);
    let [name] = &column(&server.get("/v1/processes"), "processes", "name")[..] else { panic!() };
    assert_eq!(text_at(&server.once(name, "complete"), "result"), "Hello");
    start(&server, r#"{"full_name":"Bo"}"#).refuses(409, "other arguments");
    server.ask(START, &["Idempotency-Key: order 7", "Authorization: Bearer runs"], body).json(202);

    drop(server);
    sandbox.write("greet.algal", GREET.replace("Greet.", "Greet warmly."));
    let server = Server::start(&sandbox, "");
    assert_eq!(&text_at(&start(&server, r#"{"times":2,"full_name":"Ada"}"#).json(200), "name"), name);
    sandbox.run("algal process prune --older-than 0s", 0);
    start(&server, body).refuses(409, "pruned");
    server.ask(&format!("{START}?name=Ada"), &[], body).refuses(422, "lower-case");
}

#[test]
fn an_approval_shows_what_it_will_do_and_is_used_once() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let (approval, route) = (server.asking("pier"), "/v1/processes/pier/decisions");
    let asked = at(&server.get("/v1/approvals"), "pending.0");
    assert_eq!([text_at(&asked, "question"), text_at(&asked, "subject")], ["Post this?", "pier"]);
    let write = value!([{ "kind": "write", "name": "board.post.v1", "place": "notice.algal:8:18" }]);
    assert_eq!([at(&asked, "ifApproved"), at(&asked, "ifDenied")], [write, value!([])]);

    server.post(route, with(&approval, "proposal", Value::Null.digest())).refuses(409, "another proposal");
    server.post(route, with(&approval, "by", "desk")).refuses(422, "by");
    server.post(route, with(&approval, "note", "x".repeat(4_001))).refuses(422, "4000");
    server.post("/v1/processes/quay/decisions", &approval).refuses(404, "no process `quay`");
    let decided = server.post(route, &approval).json(200);
    assert_eq!([at(&decided, "isNew"), at(&decided, "process.result")], [value!(true), value!("Posted")]);
    assert_eq!(at(&server.post(route, &approval).json(200), "isNew"), value!(false));
    server.post(route, with(&approval, "decision", "deny")).refuses(409, "cannot be changed");
    assert_eq!(sandbox.read("posts"), "\n");

    sandbox.write("evidence.json", server.get("/v1/processes/pier/evidence").canonical());
    sandbox.run("algal process verify-evidence evidence.json", 0);
}

#[test]
fn a_decision_outlasts_its_connection_and_is_not_made_twice_meanwhile() {
    let sandbox = project();
    sandbox.write("post.sh", format!("{HELD}{POST}"));
    let server = Server::start(&sandbox, "");
    let (approval, route) = (server.asking("pier"), "/v1/processes/pier/decisions");
    let first = server.open(&format!("POST {route}"), &[], approval.canonical().as_bytes());
    eventually(|| sandbox.path("begun").exists().then_some(()));
    drop(first);
    let again = server.post(route, &approval).json(200);
    assert_eq!([at(&again, "isNew"), at(&again, "process.status")], [value!(false), value!("running")]);
    assert_eq!(server.post(route, with(&approval, "decision", "deny")).status, 409);
    let with_status =
        |status| column(&server.get(&format!("/v1/processes?status={status}")), "processes", "name").len();
    assert_eq!([with_status("running"), with_status("uncertain")], [1, 0]);
    sandbox.write("go", "");
    server.once("pier", "complete");
    assert_eq!(sandbox.read("posts"), "\n");
}

#[test]
fn a_write_whose_fate_is_unknown_waits_to_be_settled() {
    let sandbox = project();
    sandbox.write("post.sh", "cat > /dev/null; echo >> posts; kill -9 $$");
    let server = Server::start(&sandbox, "");
    let stopped =
        at(&server.post("/v1/processes/pier/decisions", server.asking("pier")).json(200), "process");
    assert_eq!(at(&server.once("pier", "uncertain"), "uncertain.needsSettling"), value!(true), "{stopped}");
    assert_eq!(column(&server.get("/v1/processes?status=uncertain"), "processes", "name"), ["pier"]);
    let done =
        value!({ "key": at(&server.once("pier", "uncertain"), "uncertain.call.key"), "outcome": "done" });
    let settle = |body| server.post("/v1/processes/pier/settlements", body);
    settle(done.clone()).refuses(422, "`output`");
    settle(with(&done, "output", "yes")).json(422);
    let done = with(&done, "output", value!({ "ok": true }));
    settle(with(&done, "key", Value::Null.digest())).json(409);
    assert_eq!(text_at(&settle(done.clone()).json(200), "process.result"), "Posted");
    settle(done).json(409);
    assert_eq!(sandbox.read("posts"), "\n");
}

#[test]
fn a_kill_loses_no_process_that_was_accepted() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let start =
        |number: u64| server.post("/v1/programs/notice/processes", value!({ "line": number.to_string() }));
    let mut accepted = Vec::from_iter((0..30).map(|number| text_at(&start(number).json(202), "name")));
    drop(server);
    let server = Server::start(&sandbox, "");
    accepted.sort();
    eventually(|| (column(&server.get("/v1/approvals"), "pending", "name") == accepted).then_some(()));
}

#[test]
fn processes_are_paged_latest_first_and_searched() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    let last = at(&server.get("/v1/events"), "last");
    let approvals = ["a-pier", "b-quay", "c-pier"].map(|name| server.asking(name));
    server.post("/v1/processes/a-pier/decisions", &approvals[0]).json(200);
    let names = |query: &str| column(&server.get(&format!("/v1/processes?{query}")), "processes", "name");
    let next = text_at(&server.get("/v1/processes?limit=2"), "next");
    assert_eq!([names("limit=2"), names(&format!("after={next}"))].concat(), ["a-pier", "c-pier", "b-quay"]);
    assert_eq!(names("q=PIER&status=suspended"), ["c-pier"]);
    assert_eq!([names("q=notice").len(), names("q=greet").len()], [3, 0]);
    let page = server.get("/v1/approvals?limit=1");
    assert_eq!([text_at(&page, "pending.0.name"), text_at(&page, "next")], ["b-quay"; 2]);
    assert_eq!(
        column(&server.get(&format!("/v1/events?after={last}&limit=1")), "events", "event"),
        ["created"]
    );
}

#[test]
fn two_servers_on_one_store_take_each_key_and_each_decision_once() {
    let sandbox = project();
    let servers = [(); 2].map(|()| Server::start(&sandbox, ""));
    let at_both = |ask: &(dyn Fn(&Server) -> Reply + Sync)| {
        // One waits only so long for the other's commit. Then it refuses, and a client asks again.
        let ask = |server| eventually(|| Some(ask(server)).filter(|it| !it.body.contains("is busy")));
        thread::scope(|scope| {
            servers.each_ref().map(|it| scope.spawn(move || ask(it))).map(|it| it.join().unwrap())
        })
    };
    for number in 0..8 {
        let key = format!("Idempotency-Key: {number}");
        let started = at_both(&|it| it.ask(START, &[&key], r#"{"full_name":"Ada"}"#));
        assert_eq!(started.map(|it| it.status).iter().sum::<u16>(), 200 + 202);
        let (name, route) = (format!("p{number}"), format!("/v1/processes/p{number}/decisions"));
        let approval = servers[0].asking(&name);
        let [first, second] = at_both(&|it| it.post(&route, &approval)).map(|it| at(&it.json(200), "isNew"));
        assert_ne!(first, second);
    }
    assert_eq!(sandbox.read("posts").len(), 8);
}

#[test]
fn scripted_answers_reach_only_the_processes_that_the_server_starts() {
    let sandbox = project();
    sandbox.write("answers.json", r#"{"result":"Scripted"}"#);
    sandbox.run("algal process create a-real greet.algal --arg full_name=Ada", 0);
    let server = Server::start(&sandbox, "--responses answers.json --concurrency 1");
    server.ask(&format!("{START}?name=mock"), &[], r#"{"full_name":"Bo"}"#).json(202);
    assert_eq!(text_at(&server.once("mock", "complete"), "result"), "Scripted");
    assert_eq!(text_at(&server.get("/v1/processes/a-real"), "status"), "ready");
}

#[test]
fn a_request_past_the_limit_on_cost_stops_no_other() {
    let model = Mock::in_turn(vec![Response::status(200, completion("Hello"))]);
    let sandbox = project();
    let flags = "--model m --max-cost 0.02 --price input=10,output=10 --max-tokens 100";
    let mut server = Server::start(&sandbox, &format!("--base-url {} {flags}", model.url()));
    server.ask(&format!("{START}?name=large"), &[], value!({ "full_name": "a".repeat(30_000) })).json(202);
    assert_eq!(text_at(&server.once("large", "suspended"), "waitsFor"), "retry");
    server.ask(&format!("{START}?name=small"), &[], r#"{"full_name":"Bo"}"#).json(202);
    server.once("small", "complete");
    server.terminate();
    assert!(server.child.wait().unwrap().success());
}
