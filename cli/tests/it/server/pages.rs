//! The reports, and the links that open them without a token.

use super::*;

fn link(server: &Server, kind: &str, id: &str) -> String {
    text_at(&server.post("/v1/links", value!({ "kind": kind, "id": id })).json(200), "url")
}

fn follow(server: &Server, url: &str) -> Reply {
    server.ask(&format!("GET {url}"), &["Authorization:"], "")
}

#[test]
fn a_link_opens_its_own_page_and_no_other() {
    let sandbox = project();
    let server = Server::start(&sandbox, "");
    for name in ["pier", "quay"] {
        server.asking(name);
    }
    let url = link(&server, "process", "pier");
    let page = follow(&server, &url);
    assert_eq!(page.body, sandbox.run("algal report pier", 0).stdout);
    assert!(page.head.contains("content-security-policy: sandbox allow-scripts"));
    for other in
        [url.replace("pier", "quay"), url.replace("until=", "until=1"), url.replace("process", "run")]
    {
        follow(&server, &other).refuses(403, "no longer good");
    }
}

#[test]
fn runs_evaluations_and_applications_have_the_pages_of_their_commands() {
    let sandbox = project();
    sandbox.write("cases.jsonl", r#"{"args":{"full_name":"Ada"},"expect":"Hello"}"#);
    sandbox.write("evals/other.json", r#"{"note":"algal.eval.v1"}"#);
    sandbox.run("algal eval greet.algal --cases cases.jsonl --out evals/first.json --html eval.html", 0);
    sandbox.run("algal app init tasks", 0);
    sandbox.run("algal app start tasks", 0);
    let server = Server::start(&sandbox, "");
    let page = |kind, id: &str| follow(&server, &link(&server, kind, id));

    let id = text_at(&server.post("/v1/programs/greet/runs", r#"{"full_name":"Bo"}"#).json(200), "id");
    assert_eq!(
        page("run", &id).body,
        sandbox.run(&format!("algal report {id} --source greet.algal"), 0).stdout
    );
    assert_eq!(column(&server.get("/v1/evaluations"), "evaluations", "id"), ["evals/first.json"]);
    assert_eq!(
        server.ask("GET /v1/evaluations/evals%2Ffirst.json/report", &[], "").body,
        sandbox.read("eval.html")
    );
    assert_eq!(column(&server.get("/v1/applications"), "applications", "id"), ["tasks"]);
    assert_eq!(page("application", "tasks").body, sandbox.run("algal app report tasks", 0).stdout);
    for id in ["evals/../evals/first.json", sandbox.path("evals/first.json").to_str().unwrap()] {
        page("evaluation", id).refuses(404, "the project has no");
    }
}
