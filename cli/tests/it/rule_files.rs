//! `.dl` files: imported, checked and formatted.

use std::fs::File;

use algal_contract::{Value, value};

use crate::sandbox::{Ran, Sandbox, at, text_at};

const IMPACT: &str =
    "affected(S) :- changed(S).\naffected(S) :- depends_on(S, T), affected(T).\n?- affected(Service).\n";
const CALLER: &str = r#"import ask from "./rules.dl"

program main(facts: json) -> json {
  budget { max_agent_calls: 0 }

  let found = call ask using { facts }
  return found
}
"#;
const RUN: &str = "algal run main.algal --args args.json";

fn project(rules: &str, facts: impl IntoIterator<Item = (&'static str, Value)>) -> Sandbox {
    let source = value!("the log").digest();
    let fact = |(relation, tuple): (&str, Value)| value!({ "relation": relation, "tuple": tuple, "sources": [source] });
    let snapshot =
        value!({ "contract": "algal.memory.v1", "facts": facts.into_iter().map(fact).collect::<Value>() });
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", snapshot.canonical());
    sandbox.write("args.json", value!({ "facts": snapshot }).canonical());
    sandbox.write("rules.dl", rules);
    sandbox.write("main.algal", CALLER);
    sandbox
}

fn impact() -> Sandbox {
    project(IMPACT, [("changed", value!(["db"])), ("depends-on", value!(["web", "db"]))])
}

fn result(receipt: &Value) -> Value {
    at(receipt, "cells.result.outputs.out")
}

fn diagnosis(sandbox: &Sandbox) -> String {
    sandbox.write("run.json", sandbox.run(RUN, 1).stdout);
    let shown =
        sandbox.command("algal diagnose run.json --source main.algal --format text").output().unwrap();
    String::from_utf8([shown.stdout, shown.stderr].concat()).unwrap()
}

#[test]
fn rows_are_records_and_the_result_is_the_commands() {
    let sandbox = impact();
    let receipt = sandbox.run(RUN, 0).json();
    let (found, direct) = (result(&receipt), sandbox.run("algal memory query facts.json rules.dl", 0).json());
    let row = |index: usize, name: &str| value!({ "service": name, "proof": at(&direct, &format!("rows.{index}.proof")) });
    assert_eq!(found, value!({ "rows": [row(0, "db"), row(1, "web")], "result": &direct }));
    assert_eq!(at(&receipt, "work.agentCalls"), value!(0));
    sandbox.write("result.json", at(&found, "result").canonical());
    sandbox.run("algal memory check facts.json rules.dl result.json", 0);
}

#[test]
fn a_field_is_text_where_text_is_wanted_and_a_misspelt_one_is_an_error() {
    let sandbox = impact();
    let body = r#"let row = found.rows[1]
  let name: text = row.service
  let reply = generate "Warn \(row.service)." using found.result.proofs[row.proof].kind
  return [name + "!", upper(row.service), reply, join(map over it in found.rows using it.service, ",")]"#;
    let source = CALLER.replace("return found", body).replace("calls: 0", "calls: 1");
    sandbox.write("main.algal", &source);
    sandbox.write("answers.json", r#"{"reply": "Done."}"#);
    let receipt = sandbox.run(&format!("{RUN} --responses answers.json"), 0).json();
    assert_eq!(result(&receipt), value!(["web!", "WEB", "Done.", "db,web"]));

    sandbox.write("main.algal", source.replace("it.service", "it.servce"));
    assert!(sandbox.run("algalc check main.algal", 1).stderr.contains("did you mean `service`?"));
}

#[test]
fn atoms_in_rules_and_facts_stay_data() {
    let text = r#"\(fail) " ["get", "value-1"]"#;
    let rules = format!("p({}, X) :- q(X). ?- p(Said, Value).", Value::from(text));
    let rows = at(&result(&project(&rules, [("q", value!([null]))]).run(RUN, 0).json()), "rows");
    assert_eq!([at(&rows, "0.said"), at(&rows, "0.value")], [text.into(), Value::Null]);
}

#[test]
fn a_query_at_the_limits_runs_under_the_default_budget_and_within_its_bound() {
    // Two rounds, each of which tries all 1,723 others for each of 69 seeds.
    let facts = (0..256).map(|n| ("row", value!([format!("service-{n}")])));
    let facts =
        facts.chain((0..1_723).map(|n| ("other", value!([n])))).chain((0..69).map(|n| ("seed", value!([n]))));
    let sandbox = project("hit(S) :- row(S). hit(X) :- seed(X), other(none). ?- hit(S).", facts);
    let found = result(&sandbox.run(RUN, 0).json());
    assert_eq!(at(&found, "rows").as_list().unwrap().len(), 256);
    assert_eq!(at(&found, "result.baseFacts"), value!(2_048));
    assert!(at(&found, "result.work").as_u64().unwrap() > 235_000);

    let used =
        at(&sandbox.run("algal run rules.dl --args args.json", 0).json(), "work.units").as_u64().unwrap();
    sandbox.run(
        &format!(
            "algalc check rules.dl --max-work {}",
            used + 250_000 - at(&found, "result.work").as_u64().unwrap()
        ),
        1,
    );
    sandbox.run("algalc check rules.dl --max-work 300000", 0);
}

#[test]
fn a_refused_query_is_explained_at_the_query_and_its_call() {
    let numbers = |count: usize| (0..count).map(|n| ("n", value!([n])));
    let chain = (0..40).map(|n| ("depends-on", value!([n + 1, n]))).chain([("changed", value!([0]))]);
    let wide = (0..256).map(|n| ("n", value!([format!("{n:0400}")])));
    for (sandbox, cause) in [
        (project("?- n(N).", numbers(257)), "has more rows than a result may hold"),
        (project("p :- n(_), n(_). ?- p.", numbers(65)), "joins more combinations"),
        (project("p :- n(_), n(none). ?- p.", numbers(501)), "needs more work"),
        (project(IMPACT, chain), "needs more rounds"),
        (project("?- n(A, B).", numbers(1)), "a fact whose tuple has another length"),
        (project(IMPACT, [("depends_on", value!([1, 2]))]), "has `-` where the rules write `_`"),
        (project("?- n(N).", wide), "rows and its result together pass the 262,144 bytes"),
    ] {
        let said = diagnosis(&sandbox);
        assert!(
            [cause, "rules.dl:", "`call ask`", "main.algal:6"].iter().all(|it| said.contains(it)),
            "{said}"
        );
    }
}

#[test]
fn only_what_the_rules_mean_enters_a_digest() {
    let sandbox = impact();
    let digest = || sandbox.run("algal digest main.algal", 0).stdout;
    let before = digest();
    sandbox.run("algal lock main.algal --out lock.json", 0);
    sandbox.write("rules.dl", IMPACT.replace("changed", "touched"));
    assert_ne!(digest(), before);
    assert!(
        sandbox.run("algal lock main.algal --verify lock.json --format text", 1).stdout.contains("rules.dl")
    );

    sandbox.write("lib/moved.dl", format!("\u{feff}% Why.\r\n{}", IMPACT.replace('\n', "\r\n")));
    sandbox.write("main.algal", CALLER.replace("./rules.dl", "./lib/moved.dl"));
    assert_eq!(digest(), before);
}

#[test]
fn reports_and_diagrams_lead_into_the_rules() {
    let sandbox = impact();
    sandbox.write("run.json", sandbox.run(RUN, 0).stdout);
    let listed = sandbox.run("algal dependencies main.algal --receipt run.json --format text", 0).stdout;
    assert!(listed.contains("└─ rules.dl"), "{listed}");
    let drawn = sandbox.run("algal diagram main.algal --view source --receipt run.json --focus b1-found", 0);
    assert!(drawn.stdout.contains("?- affected(Service)."), "{}", drawn.stdout);
    sandbox.run("algal report run.json --source main.algal --out run.html", 0);
    assert!(sandbox.read("run.html").contains("depends_on(S, T)"));
}

#[test]
fn a_process_and_an_evaluation_keep_the_rules_that_they_ran() {
    let sandbox = impact();
    let source = CALLER.replace("calls: 0", "calls: 1");
    sandbox
        .write("waits.algal", source.replace("return found", r#"return approve "Go on?" using found.rows"#));
    let started = sandbox.command("algal process start p waits.algal --args args.json").output().unwrap();
    assert!(String::from_utf8(started.stdout).unwrap().contains("web"));

    sandbox.write("count.algal", CALLER.replace("return found", "return len(found.rows)"));
    sandbox.write("cases.jsonl", format!("{{\"facts\":{},\"expect\":2}}\n", sandbox.read("facts.json")));
    sandbox.run("algal eval count.algal --cases cases.jsonl --out report.json --min-score 1", 0);

    sandbox.write("rules.dl", "broken");
    sandbox.run("algal eval verify report.json", 0);
    let pending = sandbox.run("algal process pending", 0).stdout;
    let proposal = pending.split("\"proposal\":\"").nth(1).unwrap().split('"').next().unwrap();
    let ended = sandbox.run(&format!("algal process approve p --proposal {proposal} --format text"), 0);
    assert!(ended.stdout.contains("complete"), "{}", ended.stdout);
}

#[test]
fn strict_mode_refuses_the_import_once() {
    let report = impact().run("algalc check main.algal --strict --format json", 1).json();
    let found = at(&report, "diagnostics");
    let about_rules = found.as_list().unwrap().iter().filter(|it| text_at(it, "message").contains("Datalog"));
    assert_eq!(about_rules.map(|it| text_at(it, "source")).collect::<Vec<_>>(), ["main.algal"]);
}

#[test]
fn a_folder_has_its_rules_checked_fixed_and_formatted_and_other_tools_files_passed_over() {
    let sandbox = impact();
    let foreign =
        [("souffle.dl", ".decl p(a:number)\np(x):-q(x).\n// why?-\n"), ("facts.dl", "edge(a,b).\n")];
    foreign.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox.write("lib/own.dl", "p(X):-q(X,'a',Y)\n?-p(X).");
    for format in ["text", "json", "github", "sarif"] {
        let Ran { stdout, stderr } = sandbox.run(&format!("algalc check --format {format}"), 1);
        let said = stdout + &stderr;
        assert!(said.contains("own.dl") && !said.contains("souffle") && !said.contains("facts.dl"), "{said}");
    }
    assert!(sandbox.run("algalc fmt", 1).stderr.contains("expected `.`"));
    assert!(sandbox.run("algalc check --fix", 0).stderr.contains("lone-variable"));
    assert_eq!(sandbox.run("algalc fmt --check", 1).stdout.replace('\\', "/"), "lib/own.dl\n");
    sandbox.run("algalc fmt", 0);
    let formatted = "p(X) :- q(X, \"a\", Y).\n?- p(X).\n";
    assert_eq!(sandbox.read("lib/own.dl"), formatted);

    sandbox.run("algalc check --deny-warnings", 1);
    sandbox.write("lib/own.dl", format!("% algal: allow(lone-variable)\n{formatted}"));
    sandbox.run("algalc check --deny-warnings", 0);
    for (name, text) in foreign.into_iter().chain([("prolog.dl", "edge('A',b).\n?-edge(X,Y).\n")]) {
        sandbox.write(name, text);
        sandbox.run(&format!("algalc check --fix {name}"), 1);
        sandbox.run(&format!("algalc fmt {name}"), 1);
        assert_eq!(sandbox.read(name), text);
    }
}

#[test]
fn standard_input_is_taken_for_rules_by_how_it_starts() {
    let sandbox = Sandbox::new();
    let filter = |text: &str, status| {
        sandbox.write("input", text);
        Ran::of(sandbox.command("algalc fmt -").stdin(File::open(sandbox.path("input")).unwrap()), status)
    };
    assert_eq!(filter("p(X):-q(X).?-p(X).", 0).stdout, "p(X) :- q(X).\n?- p(X).\n");
    assert!(filter("% Why.\np(X):-q(Y).?-p(X).", 1).stderr.contains("unsafe-variable"));
}
