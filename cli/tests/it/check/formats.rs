//! Text, GitHub annotations and SARIF.

use std::path::Path;
use std::process::Command;

use algal_contract::{json, value};

use super::*;
use crate::sandbox::{Ran, repository};

fn mixed() -> Sandbox {
    with_files(&[
        ("a b/é.algal", &pure("(total: json) -> json", "[\"😀\", totl]")),
        ("costly.algal", &costing(2)),
        ("untidy.algal", &untidy()),
    ])
}

/// The OASIS schema, as the `serde-sarif` package ships it.
fn sarif_schema() -> serde_json::Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"]);
    let metadata = json::parse(Ran::of(cargo.current_dir(repository()), 0).stdout).unwrap();
    let package =
        list_at(&metadata, "packages").into_iter().find(|each| text_at(each, "name") == "serde-sarif");
    let file = Path::new(&text_at(&package.unwrap(), "manifest_path")).with_file_name("src/schema.json");
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn sarif_follows_the_schema() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:sarif", sarif_schema()).unwrap();
    let schema = compiler.compile("urn:sarif", &mut schemas).unwrap();
    let validate = |log: &str| {
        schemas.validate(&serde_json::from_str(log).unwrap(), schema).map_err(|error| format!("{error:#}"))
    };
    let sandbox = mixed();
    validate(&sandbox.run("algalc check costly.algal --format sarif", 0).stdout).unwrap();
    let ran = sandbox.run("algalc check --max-agent-calls 1 --format sarif", 1);
    validate(&ran.stdout).unwrap();
    assert!(validate(&ran.stdout.replace("\"warning\"", "\"caution\"")).is_err());

    let run = at(&ran.json(), "runs.0");
    let all = |list, key| list_at(&run, list).iter().map(|each| text_at(each, key)).collect::<Vec<_>>();
    assert_eq!(all("results", "ruleId"), ["unknown-name", "over-ceiling", "unused-parameter"]);
    assert_eq!(all("tool.driver.rules", "id"), all("results", "ruleId"));
    assert_eq!(all("results", "level"), ["error", "error", "warning"]);
    let region = value!({ "startLine": 3, "startColumn": 17, "endLine": 3, "endColumn": 21 });
    assert_eq!(
        at(&run, "results.0.locations.0.physicalLocation"),
        value!({ "artifactLocation": { "uri": "a%20b/%C3%A9.algal" }, "region": &region })
    );
    assert_eq!(
        at(&run, "results.0.fixes.0.artifactChanges.0.replacements.0"),
        value!({ "deletedRegion": region, "insertedContent": { "text": "total" } })
    );
}

#[test]
fn sarif_doubles_the_braces_of_messages_and_of_nothing_else() {
    let sandbox =
        with_files(&[("a.algal", &clean().replace("\n}", "")), ("b.algal", &importer("./[{0}].algal"))]);
    let results = at(&sandbox.run("algalc check --format sarif", 1).json(), "runs.0.results");
    for (place, words) in [
        ("0.message.text", "expected `}}`"),
        ("0.relatedLocations.0.message.text", "this `{{` is never closed"),
        ("0.fixes.0.description.text", "Insert `}}`"),
        ("1.message.text", "[{{0}}].algal"),
    ] {
        assert!(text_at(&results, place).contains(words), "{place}: {results}");
    }
    assert_eq!(text_at(&results, "0.fixes.0.artifactChanges.0.replacements.0.insertedContent.text"), " }");
}

#[test]
fn github_gets_one_annotation_for_each_problem() {
    let printed = mixed().run("algalc check --format github", 1).stdout;
    let heads: Vec<_> = printed.lines().map(|line| line.split("::").nth(1).unwrap()).collect();
    assert_eq!(
        heads,
        [
            "error file=a b/é.algal,line=3,endLine=3,col=17,endColumn=21,title=unknown-name",
            "warning file=untidy.algal,line=1,endLine=1,col=11,endColumn=16,title=unused-parameter",
        ]
    );
    assert_eq!(mixed().run("algalc check costly.algal --format github", 0).stdout, "");
}

#[cfg(unix)]
#[test]
fn names_and_source_stay_text() {
    let sandbox = with_files(&[("a,b:100%\n.algal", &importer(r"./x\n::notice::%0A[a](b).algal"))]);
    let printed = sandbox.run("algalc check --format github", 1).stdout;
    assert!(
        printed.starts_with("::error file=a%2Cb%3A100%25␊.algal,") && printed.lines().count() == 1,
        "{printed}"
    );
    sandbox.write("main.algal", importer("./%0A[a](b).algal"));
    assert!(sandbox.run("algalc check main.algal --format github", 1).stdout.contains("%250A[a](b)"));
    let log = sandbox.run("algalc check main.algal --format sarif", 1).json();
    assert!(text_at(&log, "runs.0.results.0.message.text").contains(r"\[a\](b)"));
}

#[test]
fn text_marks_the_place_and_ends_no_line_with_a_blank() {
    let sandbox = mixed();
    sandbox.write("windows.algal", broken().replace('\n', "\r\n"));
    let plain = sandbox.run("algalc check --max-agent-calls 1", 1).stderr;
    assert!(plain.contains(" 3 │   return nothing\n   │          ^^^^^^^\n"), "{plain}");
    assert!(
        plain.ends_with("\n3 errors, 1 warning\n") && !plain.contains(" \n") && !plain.contains('\0'),
        "{plain}"
    );
}

#[test]
fn other_commands_refuse_the_ci_formats() {
    assert!(mixed().run("algalc compile costly.algal --format sarif", 2).stderr.contains("only `check`"));
}
