use algal_compiler::{Location, TextSize};
use algal_contract::Text;
use algal_ide::{FileEdit, Symbol, TokenKind};

use crate::fixture::Fixture;

const PROJECT: &str = r#"import sort_mail from "./lib/classify.algal"
import score from "std/judge/score.algal"
record Mail { body: text, kind: text in ["bug", "how-to"] }
record Sent { id: text }
write tool send(message: text) -> Sent from "mail.send.v1"
program inbox(mails: [Mail], topic: text) -> json {
  budget { max_agent_calls: 9 }
  let first = call sort_mail using { body: mails[0].body }
  let rest = each sort_mail over body in ["a"] using {} max_items 2
  let mood = decide "Mood?" using topic as choice { calm: "Calm", angry: "Angry" }
  let rating = call score using { material: topic, rubric: "Clear" }
  let sent = call send using { message: "About \(topic)" }
  let word = match first.kind { bug => "b", "how-to" => "h" }
  let mail: Mail = { body: word, kind: "bug" }
  return { topic, mail, rest, sent, why: rating.reason, a: mood.probabilities.calm, b: mood.probability("angry") }
}
test "sorts" using { mails: [], topic: "t" } {
  answer sort_mail.verdict with { kind: "how-to" }
  answer mood with "calm"
  expect calls.send[0].message == "About t" && result.why != ""
}
//- lib/classify.algal
record Verdict { kind: text in ["bug", "how-to"] }
program classify(body: text) -> Verdict {
  budget { max_agent_calls: 1 }
  let verdict = generate "Classify." using body as Verdict
  return verdict
}
"#;

/// The project, with the cursor where `$0` stands in an excerpt of it.
fn at(excerpt: &str) -> Fixture {
    let plain = excerpt.replace("$0", "");
    assert_eq!(PROJECT.matches(&plain).count(), 1, "{excerpt}");
    Fixture::new(&PROJECT.replace(&plain, excerpt))
}

fn assert_marks(fixture: &Fixture, found: Option<&Location>, expected: &str) {
    let marked = found.map_or("nothing".to_owned(), |location| fixture.marked(location));
    assert!(marked.contains(expected), "expected {expected}, found {marked}");
}

#[test]
fn every_sort_of_name_leads_to_its_declaration() {
    for (excerpt, expected) in [
        ("\\(to$0pic)", "«topic»: text"),
        ("{ topic$0, mail", "«topic»: text"),
        ("mail: $0Mail", "record «Mail»"),
        ("call $0sort_mail", "lib/classify.algal: program «classify»"),
        ("import $0score", "std:judge/score.algal: program «score»"),
        ("./lib/$0classify", "program «classify»"),
        ("call $0send", "tool «send»"),
        ("{ $0body: mails", "classify(«body»"),
        ("over $0body", "classify(«body»"),
        ("mails[0].$0body", "Mail { «body»"),
        ("{ $0body: word", "Mail { «body»"),
        ("first.$0kind", "Verdict { «kind»"),
        ("rating.$0reason", "std:judge/score.algal: record Score { «reason»"),
        ("$0bug =>", "Verdict { kind: text in [«\"bug\"»"),
        ("kind: \"$0bug\"", "body: text, kind: text in [«\"bug\"»"),
        ("probabilities.$0calm", "{ «calm»:"),
        ("(\"$0angry\")", "«angry»:"),
        ("with \"$0calm\"", "{ «calm»:"),
        ("{ $0mails: []", "inbox(«mails»"),
        ("sort_mail.$0verdict", "let «verdict»"),
        ("{ $0kind: \"how-to\"", "Verdict { «kind»"),
        ("answer $0mood", "let «mood»"),
        ("calls.$0send", "tool «send»"),
        ("[0].$0message", "send(«message»"),
        ("result.$0why", "«why»: rating"),
        ("$0result.why", "nothing"),
        ("mood.$0probabilities", "nothing"),
        ("\"$0Clear\"", "nothing"),
    ] {
        let fixture = at(excerpt);
        let link = fixture.analysis().definition(&fixture.key, fixture.offset);
        assert_marks(&fixture, link.as_ref().map(|link| &link.target), expected);
    }
    assert_eq!(
        Fixture::new(PROJECT).analysis().compiler.compile("main.algal", <_>::default()).diagnostics,
        []
    );
}

#[test]
fn a_value_leads_to_its_record() {
    for (excerpt, expected) in [
        ("$0mails[0]", "record «Mail»"),
        ("let $0first", "record «Verdict»"),
        ("call $0send", "record «Sent»"),
        ("$0rating.reason", "record «Score»"),
        ("let $0word", "nothing"),
    ] {
        let fixture = at(excerpt);
        let link = fixture.analysis().type_definition(&fixture.key, fixture.offset);
        assert_marks(&fixture, link.as_ref().map(|link| &link.target), expected);
    }
}

#[test]
fn references_reach_importers() {
    let check = |excerpt, with_declaration, expected: &[&str]| {
        let fixture = at(excerpt);
        let found = fixture.analysis().references(&fixture.key, fixture.offset, with_declaration);
        assert_eq!(found.len(), expected.len(), "{excerpt}");
        found
            .iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_marks(&fixture, Some(found), expected));
    };
    check("classify($0body", true, &["(«body»", "using «body»", "{ «body»: mails", "over «body»"]);
    check("classify($0body", false, &["using «body»", "{ «body»: mails", "over «body»"]);
    check("program $0classify", false, &["import «", "call «", "each «", "answer «"]);
}

#[test]
fn highlights_stay_in_the_file_and_mark_the_declaration() {
    let fixture = at("call $0send");
    let found = fixture.analysis().highlights(&fixture.key, fixture.offset);
    assert_eq!(found.iter().map(|each| each.is_declaration).collect::<Vec<_>>(), [true, false, false]);
    let fixture = at("first.$0kind");
    assert_eq!(fixture.analysis().highlights(&fixture.key, fixture.offset).len(), 2);
}

#[test]
fn moved_files_keep_their_imports() {
    let text = "import a from \"./lib/a.algal\"\nimport s from \"std/judge/score.algal\"\n\
                //- lib/a.algal\nimport b from \"././b.algal\"\nimport c from \"../c.algal\"\n//- lib/b.algal\n";
    let fixture = Fixture::new(text);
    let moved = |old: &str, new: &str| {
        let (analysis, moves) = (fixture.analysis(), [(old.into(), new.into())]);
        let edit = |key: &Text| FileEdit {
            source: key.clone(),
            edits: analysis.moved_imports(key, &format!("root/{key}"), &moves),
        };
        fixture.applied(&analysis.files.iter().map(edit).collect::<Vec<_>>())
    };
    assert_eq!(moved("root/main.algal", "root/app/main.algal"), text.replace("./lib/a", "../lib/a"));
    assert_eq!(moved("root/lib/b.algal", "root/é b.algal"), text.replace("././b", "../é b"));
    assert_eq!(moved("root/lib", "root/x/y"), text.replace("./lib/a", "./x/y/a").replace("../c", "../../c"));
    assert_eq!(moved("root/lib", "out"), text.replace("./lib/a", "../out/a").replace("../c", "../root/c"));
    assert_eq!(moved("root/li", "root/x"), text);
    assert_eq!(moved("root", "other/root"), text);
    assert_eq!(moved("root/lib/b.algal", "root/lib/b.algal.old"), text);
    // The missing `c.algal` has no link.
    assert_eq!(fixture.analysis().links("lib/a.algal").len(), 1);
}

#[test]
fn tokens_tell_names_from_keywords() {
    let text = r#"record R { map: text in ["a"] }
program p(r: R) -> json { budget { max_depth: 1 } let score = map over x in [r] using len(x.map) return { score } }"#;
    let tokens = Fixture::new(text).analysis().tokens("main.algal");
    let shown = tokens.iter().map(|token| {
        format!(
            "{}:{}{}",
            &text[token.range],
            token.kind.as_str(),
            if token.is_declaration { "!" } else { "" }
        )
    });
    let expected = r#"record:keyword R:struct! map:property! text:type in:keyword "a":enumMember! program:keyword
        p:function! r:parameter! R:struct json:type budget:keyword max_depth:property let:keyword score:variable!
        map:keyword over:keyword x:variable! in:keyword r:parameter using:keyword len:function x:variable
        map:property return:keyword score:variable"#;
    assert_eq!(shown.collect::<Vec<_>>(), expected.split_whitespace().collect::<Vec<_>>());
    assert!(TokenKind::ALL.iter().enumerate().all(|(index, kind)| *kind as usize == index));
}

fn outline(symbols: &[Symbol]) -> String {
    let line = |symbol: &Symbol| {
        assert!(symbol.range.contains_range(symbol.name_range) && !symbol.name.is_empty());
        let detail = symbol.detail.as_ref().map(|detail| format!(" {detail}")).unwrap_or_default();
        let inner = if symbol.children.is_empty() {
            String::new()
        } else {
            format!(" <{}>", outline(&symbol.children))
        };
        format!("{:?} {}{detail}{inner}", symbol.kind, symbol.name)
    };
    symbols.iter().map(line).collect::<Vec<_>>().join("; ")
}

#[test]
fn the_outline_nests() {
    let text = "import a from \"./a.algal\"\nrecord R { n: number\n  min 0? }\n\
                program p(r: R) -> text { let x: text = { let y = 1 yield \"\" } let = 2 return x }\ntest \"t\" {}";
    assert_eq!(
        outline(&Fixture::new(text).analysis().symbols("main.algal")),
        "Import a ./a.algal; Record R <Field n number min 0?>; \
         Program p (r) -> text <Parameter r R; Binding x text <Binding y>>; Test t"
    );
}

#[test]
fn workspace_symbols_put_the_best_match_first() {
    let found = |query| {
        let found = Fixture::new(PROJECT).analysis().workspace_symbols(query);
        found.into_iter().map(|(key, symbol)| format!("{key} {}", symbol.name)).collect::<Vec<_>>()
    };
    assert_eq!(found("ID"), ["main.algal id", "main.algal kind", "lib/classify.algal kind"]);
    assert_eq!(found("clsy"), ["lib/classify.algal classify"]);
}

#[test]
fn half_typed_code_and_stray_offsets_are_safe() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut links = 0;
    for _ in 0..150 {
        let mut text = PROJECT.to_owned();
        let start = random.usize(..PROJECT.find("\n//-").unwrap() - 40);
        text.replace_range(start..start + random.usize(..40), ["", "é", ".", "{", "\""][random.usize(..5)]);
        let analysis = Fixture::new(&text).analysis();
        assert!(analysis.tokens("main.algal").is_sorted_by(|a, b| a.range.end() <= b.range.start()));
        outline(&analysis.symbols("main.algal"));
        for offset in [start + 1, random.usize(..text.len()), usize::from(u16::MAX)] {
            let offset = TextSize::try_from(offset).unwrap();
            links += usize::from(analysis.definition("main.algal", offset).is_some());
            analysis.references("main.algal", offset, true);
            drop(analysis.rename("main.algal", offset, "other"));
        }
    }
    assert!(links > 30, "{links}");
}

#[test]
fn imports_that_fan_out_or_form_a_ring_come_to_an_end() {
    let level = |depth: usize, next: usize| {
        let lets: String = (0..12).map(|n| format!("let v{n} = call next using {{ p }}\n")).collect();
        let all: Vec<String> = (0..12).map(|n| format!("v{n}")).collect();
        let program = format!("program f(p: json) -> json {{ {lets} return {{ {} }} }}", all.join(", "));
        format!("\n//- f{depth}.algal\nimport next from \"./f{next}.algal\"\n{program}")
    };
    for last in [0, 8] {
        let files: String =
            (0..8).map(|depth| level(depth, if depth == 7 { last } else { depth + 1 })).collect();
        let fixture = Fixture::new(&files.replacen("f(p", "f($0p", 1));
        assert_eq!(fixture.analysis().highlights(&fixture.key, fixture.offset).len(), 13);
    }
}
