//! Diagrams of the recorded vectors. What the commands make of them is tested with the commands.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use algal_compiler::{Compiler, Dialect};
use algal_contract::{ErrorCode, Manifest, Value, json};
use algal_diagram::{Diagram, Remarks, Source, Subject, View};

fn vectors(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../spec/conformance").join(name);
    fs::read_to_string(path).unwrap().lines().map(|line| json::parse(line).unwrap()).collect()
}

/// The SVG is XML, with an element for each node and edge.
fn check_picture(diagram: &Diagram) {
    let svg = diagram.to_svg();
    let mut reader = quick_xml::Reader::from_str(&svg);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert_eq!(svg.matches("<g class=\"node ").count(), diagram.graph.all_nodes().len());
    assert!(!svg.contains("NaN"));
}

#[test]
fn any_manifest_is_drawn_exactly_or_refused() {
    let (mut drawn, mut refused) = (0, 0);
    for vector in vectors("manifest.jsonl").iter().chain(&vectors("run.jsonl")) {
        let written = vector.get("text").and_then(Value::as_str).and_then(|text| json::parse(text).ok());
        let Some(Ok(manifest)) = written.as_ref().or(vector.get("manifest")).map(Manifest::parse) else {
            continue;
        };
        match Subject::new(&manifest, &[]).diagram(View::Exact, None) {
            Ok(diagram) => {
                let document = diagram.to_value();
                let count = |member| document.get(member).unwrap().as_list().unwrap().len();
                assert_eq!(
                    (count("nodes"), count("edges")),
                    (manifest.cells().len(), manifest.edges().len())
                );
                assert_eq!(diagram.to_svg().matches("<g class=\"edge ").count(), manifest.edges().len());
                check_picture(&diagram);
                drawn += 1;
            }
            Err(error) => {
                assert_eq!(error.code, ErrorCode::ManifestInvalid);
                refused += 1;
            }
        }
    }
    assert!(drawn > 200 && refused > 3, "{drawn} drawn, {refused} refused");
}

#[test]
fn the_source_view_accounts_for_every_cell() {
    let mut drawn = 0;
    for vector in vectors("source-random.jsonl").iter().step_by(3) {
        let files = vector.get("files").unwrap().as_map().unwrap();
        let files = files.iter().map(|(key, text)| (key.to_string(), text.as_str().unwrap().to_owned()));
        let compiler = Compiler::new(files.collect::<Vec<_>>());
        let entry = vector.get("entry").and_then(Value::as_str).unwrap_or("main.algal");
        let Some(program) = compiler.compile(entry, Dialect::Extended).program else { continue };
        let subject =
            Subject::new(&program.manifest, &[]).with_source(Source { compiler: &compiler, entry }).unwrap();
        let diagram = subject.diagram(View::Source, None).unwrap();
        let nodes = diagram.graph.all_nodes();
        let folded: BTreeSet<_> = nodes.iter().flat_map(|node| &node.cells).collect();
        assert_eq!(folded, program.manifest.cells().iter().map(|cell| &cell.id).collect());
        assert_eq!(nodes.iter().map(|node| &node.id).collect::<BTreeSet<_>>().len(), nodes.len());
        check_picture(&diagram);
        drawn += 1;
    }
    assert!(drawn > 50, "{drawn}");
}

#[test]
fn an_authors_names_are_not_taken_for_the_compilers() {
    let main = r#"import check from "./check.algal"
        program main() -> json {
          budget { max_agent_calls: 0 }
          return call check using { source_url: "a", value_max: 1 }
        }"#;
    let check = "program source_check(source_url: text, value_max: json) -> json {
          budget { max_agent_calls: 0 }
          return [source_url, value_max]
        }";
    let (compiler, entry) = (Compiler::new(vec![("main.algal", main), ("check.algal", check)]), "main.algal");
    let manifest = compiler.compile(entry, Dialect::Extended).program.unwrap().manifest;
    let subject = Subject::new(&manifest, &[]).with_source(Source { compiler: &compiler, entry }).unwrap();
    let edges = subject.diagram(View::Exact, None).unwrap().graph.edges;
    assert_eq!(edges.iter().map(|edge| &edge.caption).collect::<Vec<_>>(), ["source_url", "value_max"]);
    let page = subject.page(View::Source, Some("result"), &Remarks::default()).unwrap();
    assert_eq!(page.matches(r#""isPlumbing":false"#).count(), 2);
}
