//! Files of Datalog rules, and the programs that import them.

use algal_compiler::{Dialect, TextRange, TextSize};
use algal_ide::{Analysis, FileEdit};

use crate::fixture::Fixture;

const PROJECT: &str = r#"import impact from "./impact.dl"
program main(facts: json) -> json {
  budget { max_agent_calls: 0 }
  let found = call impact using { facts }
  return map over row in found.rows using row.service
}
//- impact.dl
% What a change reaches.
affected(S) :- changed(S).
affected(S) :- depends_on(S, T), affected(T).
?- affected(Service).
"#;

/// The project, with `marked` in place of the same text without its cursor.
fn at(marked: &str) -> (Fixture, Analysis) {
    let fixture = Fixture::new(&PROJECT.replacen(&marked.replace("$0", ""), marked, 1));
    let analysis = fixture.analysis();
    (fixture, analysis)
}

fn definition(marked: &str) -> Option<String> {
    let (fixture, analysis) = at(marked);
    Some(fixture.marked(&analysis.definition(&fixture.key, fixture.offset)?.target))
}

fn hover(marked: &str) -> String {
    let (fixture, analysis) = at(marked);
    analysis.hover(&fixture.key, fixture.offset).unwrap().markdown
}

fn offers(marked: &str) -> Vec<String> {
    let (fixture, analysis) = at(marked);
    analysis.completions(&fixture.key, fixture.offset).into_iter().map(|offer| offer.label).collect()
}

#[test]
fn an_import_and_a_field_lead_to_the_query() {
    for (marked, target) in [
        ("./imp$0act.dl", "impact.dl: ?- «affected»(Service)."),
        ("call imp$0act", "impact.dl: ?- «affected»(Service)."),
        ("row.ser$0vice", "impact.dl: ?- affected(«Service»)."),
        (", aff$0ected(T)", "impact.dl: «affected»(S) :- changed(S)."),
        ("affected(T$0)", "impact.dl: affected(S) :- depends_on(S, «T»), affected(T)."),
    ] {
        assert_eq!(definition(marked).as_deref(), Some(target), "{marked}");
    }
    assert_eq!(definition("chan$0ged(S)"), None);
}

#[test]
fn a_relation_and_an_import_are_described() {
    assert!(hover("?- aff$0ected").contains("affected(S) :- changed(S).\naffected(S) :- depends_on"));
    assert!(hover("dep$0ends_on").contains("the relation `depends-on` and 2 atoms"));
    let import = hover("import imp$0act");
    assert!(import.contains("(facts: Snapshot)") && import.contains("What a change reaches."), "{import}");
    assert!(hover("row.ser$0vice").contains("service: json"));
}

#[test]
fn paths_fields_and_relations_are_completed() {
    assert!(offers("\"./imp$0act.dl").iter().any(|label| label.contains("./impact.dl")));
    assert_eq!(offers("row.$0service"), ["service", "proof"]);
    assert_eq!(offers("found.$0rows"), ["rows", "result"]);
    assert_eq!(offers(":- $0changed"), ["affected", "depends_on"]);
    assert!(offers("changed($0S)").is_empty() && offers("% What$0").is_empty());

    let (fixture, analysis) = at("\"./imp$0act.dl");
    assert_eq!(
        Analysis { dialect: Dialect::Strict, ..analysis }.completions("main.algal", fixture.offset),
        []
    );
}

#[test]
fn a_rename_never_writes_into_the_rules() {
    for marked in ["row.ser$0vice", "found.ro$0ws", "?- aff$0ected", "(Ser$0vice)"] {
        let (fixture, analysis) = at(marked);
        assert!(analysis.rename(&fixture.key, fixture.offset, "other").is_err(), "{marked}");
    }
    let (fixture, analysis) = at("import imp$0act");
    let renamed = fixture.applied(&analysis.rename("main.algal", fixture.offset, "reach").unwrap());
    assert_eq!(renamed, PROJECT.replace(" impact ", " reach "));
}

#[test]
fn rules_are_formatted_outlined_and_followed_when_they_move() {
    let fixture = Fixture::new(&PROJECT.replace(" :- ", ":-"));
    let analysis = fixture.analysis();
    let edits = analysis.format("impact.dl").unwrap();
    assert_eq!(fixture.applied(&[FileEdit { source: "impact.dl".into(), edits }]), PROJECT);
    let outline: Vec<_> = analysis.symbols("impact.dl").into_iter().filter_map(|it| it.detail).collect();
    assert_eq!(outline, ["affected(S)", "affected(S)", "affected(Service)"]);
    let moved =
        analysis.moved_imports("main.algal", "p/main.algal", &[("p/impact.dl".into(), "p/a/b.dl".into())]);
    assert_eq!(moved[0].text, r#""./a/b.dl""#);
}

#[test]
fn half_typed_rules_get_answers_within_their_text() {
    for (cut, _) in PROJECT.char_indices().skip(PROJECT.find('%').unwrap()).step_by(3) {
        let fixture = Fixture::new(&PROJECT[..cut]);
        let analysis = fixture.analysis();
        for (key, text) in &fixture.files {
            let mut ranges: Vec<TextRange> = analysis.tokens(key).iter().map(|it| it.range).collect();
            ranges.extend(analysis.lenses(key).iter().map(|it| it.range));
            ranges.extend(analysis.inlay_hints(key).iter().map(|it| TextRange::empty(it.offset)));
            for offset in (0..=text.len() as u32).step_by(7).map(TextSize::new) {
                ranges.extend(analysis.hover(key, offset).map(|it| it.range));
                ranges.extend(analysis.definition(key, offset).map(|it| it.origin));
                ranges.extend(analysis.type_definition(key, offset).map(|it| it.origin));
                ranges.extend(analysis.completions(key, offset).iter().map(|it| it.range));
                ranges.extend(analysis.selections(key, offset));
                _ = (analysis.signature(key, offset), analysis.actions(key, TextRange::empty(offset), &[]));
            }
            assert!(ranges.iter().all(|range| range.end() <= TextSize::of(text)), "{key}: {text}");
        }
    }
}
