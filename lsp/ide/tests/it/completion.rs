//! What is offered where, mostly in half-typed code.

use algal_compiler::{Dialect, Edit, TextRange, TextSize, stdlib};
use algal_ide::{Analysis, Completion, CompletionKind as Kind, FileEdit};

use crate::fixture::Fixture;

const HEAD: &str = r#"import draft from "./lib/draft.algal"
record Ticket {
  // What it is about.
  kind: text in ["bug", "how-to", "other"],
  from: text,
  note: text?,
}
record Found { hits: [text] }
read tool search(query: text, limit: integer) -> Found from "web.search.v1"
"#;
const LIBRARY: &str = r#"
//- lib/draft.algal
// Drafts a <b>reply</b>, as `<p>`.
program draft(email: text, tone: text in ["dry", "warm"]) -> text {
  budget { max_agent_calls: 1 }
  let reply = generate "Reply." using { email, tone }
  return reply
}
//- lib/shout.algal
program shout(line: text) -> text { budget { max_agent_calls: 0 } return upper(line) }
//- top.algal
import main from "./main.algal"
program top() -> json { budget { max_agent_calls: 0 } return null }
"#;

fn in_body(statements: &str) -> String {
    let header = "program main(email: text, ticket: Ticket, tickets: [Ticket]) -> json {";
    format!("{HEAD}{header}\n  budget {{ max_agent_calls: 9 }}\n  {statements}\n}}\n{LIBRARY}")
}

fn in_test(statements: &str) -> String {
    let body = r#"let mood = decide "Mood?" using email as choice { calm: "c", cross: "x" }
  let found = call search using { query: email, limit: 1 }
  let letter = call draft using { email, tone: "dry" }
  let plain = 1
  return generate "Sort." using email as Ticket"#;
    let test = format!("test \"t\" using {{ email: \"\" }} {{\n  {statements}\n}}");
    let header = "program main(email: text, box: cap \"mailbox-send\") -> Ticket {";
    format!("{HEAD}{header}\n  budget {{ max_agent_calls: 9 }}\n  {body}\n}}\n{test}{LIBRARY}")
}

pub(crate) fn offers(text: &str) -> Vec<Completion> {
    let fixture = Fixture::new(text);
    fixture.analysis().completions(&fixture.key, fixture.offset)
}

fn joined(offers: impl IntoIterator<Item = Completion>) -> String {
    offers.into_iter().map(|offer| offer.label).collect::<Vec<_>>().join(" | ")
}

pub(crate) fn labels(text: &str) -> String {
    joined(offers(text))
}

pub(crate) fn of_kind(kind: Kind, text: &str) -> String {
    joined(offers(text).into_iter().filter(|offer| offer.kind == kind))
}

pub(crate) fn named(label: &str, text: &str) -> Completion {
    offers(text)
        .into_iter()
        .find(|offer| offer.label == label)
        .unwrap_or_else(|| panic!("no {label} in {text}"))
}

/// Reports every case that differs, not just the first.
pub(crate) fn check(shown: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(text, wanted)| (text, wanted, shown(text)));
    let wrong = results.filter(|(_, wanted, found)| found != *wanted);
    let report: String =
        wrong.map(|(text, wanted, found)| format!("{text}\n  wanted {wanted}\n  found  {found}\n")).collect();
    assert!(report.is_empty(), "{report}");
}

/// A snippet with its placeholders left as they are.
fn filled(snippet: &str) -> String {
    let (mut text, mut chars, mut is_open) = (String::new(), snippet.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => text.extend(chars.next()),
            '$' if chars.next() == Some('{') => is_open = chars.any(|c| c == ':'),
            '$' => {}
            '}' if is_open => is_open = false,
            c => text.push(c),
        }
    }
    text
}

pub(crate) fn accepted(text: &str, offer: &Completion) -> String {
    let written = offer.snippet.as_deref().map_or(offer.plain.clone(), filled);
    let edits =
        offer.extra_edits.iter().cloned().chain([Edit { range: offer.range, text: written }]).collect();
    Fixture::new(text).applied(&[FileEdit { source: "main.algal".into(), edits }])
}

#[test]
fn names_are_in_scope_inside_what_cannot_be_compiled() {
    check(
        |body| of_kind(Kind::Variable, &in_body(body)),
        &[
            ("let a = 1\n  return a\n  return $0", "a | tickets | ticket | email"),
            ("return fold over sum, in tickets from 0 using $0", "sum | tickets | ticket | email"),
            ("return each in tickets max_items 2 { let u = 1 yield $0 }", "u | tickets | ticket | email"),
            ("return nope(map over t in tickets using $0)", "t | tickets | ticket | email"),
        ],
    );
}

#[test]
fn names_in_scope_come_nearest_first() {
    check(
        |body| of_kind(Kind::Variable, &in_body(body)),
        &[
            ("let a = 1\n  let b = $0\n  let c = 2", "a | tickets | ticket | email"),
            ("let a = { let inner = 1 yield inner }\n  return em$0", "a | tickets | ticket | email"),
            ("return map over email in tickets using $0", "email | tickets | ticket"),
            ("return map over t in $0", "tickets | ticket | email"),
            ("return fold over sum, t in tickets from 0 using [$0", "t | sum | tickets | ticket | email"),
            (
                "return each t in tickets max_items 2 {\n let u = 1\n yield $0\n }",
                "u | t | tickets | ticket | email",
            ),
            ("return try { 1 } catch error { $0 }", "error | tickets | ticket | email"),
            ("return repeat s from 1 as number until $0", "s | tickets | ticket | email"),
            ("return \"Hi \\($0)\"", "tickets | ticket | email"),
            ("return generate \"Go.\" using { email, $0 }", "tickets | ticket"),
            ("let a = in$0", "tickets | ticket | email"),
            ("let a: text = $0", "email | tickets | ticket"),
        ],
    );
    assert_eq!(named("a", &in_body("let a = take(tickets, 1)\n  let b = $0")).detail.unwrap(), "[Ticket]");
}

#[test]
fn a_capability_is_offered_only_as_an_argument() {
    let text = |body: &str| {
        format!(
            "record Sent {{ id: text }}\nwrite tool send(to: cap \"out\") -> Sent from \"send\"\n\
             program p(box: cap \"out\", n: number) -> json {{ budget {{ max_agent_calls: 0 }} return {body} }}"
        )
    };
    check(
        |body| of_kind(Kind::Variable, &text(body)),
        &[("[$0]", "n"), ("call send using { to: $0 }", "box | n")],
    );
}

#[test]
fn members_follow_a_dot() {
    let decision = "let d = decide \"Q?\" using email as choice { yes: \"y\", no: \"n\" }\n  return";
    check(
        |body| labels(&in_body(body)),
        &[
            ("let a = ticket.$0\n  return a", "kind | from | note"),
            ("return (tickets[0]).fr$0om", "kind | from | note"),
            ("return \"Hi \\(ticket.$0)\"", "kind | from | note"),
            ("return \"Hi \\(ticket.$0", "kind | from | note"),
            ("return lenn(ticket.$0", "kind | from | note"),
            ("return filter over t in tickets using t.$0", "kind | from | note"),
            ("let f = call search using { query: email }\n  return f.$0", "hits"),
            ("let r = { a: 1, \"b c\": 2 }\n  return r.$0", "a"),
            ("return try { 1 } catch e { e.$0 }", "code | message"),
            ("return email.$0", ""),
            (&format!("{decision} d.$0"), "value | confidence | probabilities | probability"),
            (&format!("{decision} d.probabilities.$0"), "yes | no"),
            (&format!("{decision} d.probability(\"$0\")"), "yes | no"),
        ],
    );
    let kind = named("kind", &in_body("return ticket.$0"));
    assert_eq!(kind.detail.unwrap(), r#"text in ["bug", "how-to", "other"]"#);
    assert_eq!(kind.documentation.unwrap(), "What it is about.");
}

#[test]
fn a_match_offers_the_labels_it_lacks() {
    check(
        |body| labels(&in_body(body)),
        &[
            ("return match ticket.kind { $0 }", r#"bug | "how-to" | other | else | bug, "how-to", other"#),
            ("return match ticket.kind {\n bug => 1,\n o$0", r#""how-to" | other | else | "how-to", other"#),
            ("return match ticket.kind {\n $0\n bug => 1, other => 2 }", r#""how-to""#),
            ("return match ticket.kind {\n bug => 1, other => 2\n $0\n }", r#""how-to" | else"#),
            ("return match ticket.kind { bug => 1, \"$0\" }", "how-to | other"),
            ("return match email { $0 }", ""),
        ],
    );
    let text = in_body("return match ticket.kind {\n bug => 1,\n $0\n }");
    assert!(
        accepted(&text, &named("\"how-to\", other", &text)).contains("\"how-to\" => null,\nother => null\n")
    );
    assert_eq!(named("bug", &in_body("return match ticket.kind { b$0 => 1 }")).plain, "bug");
}

#[test]
fn missing_arguments_and_fields_are_offered() {
    check(
        |body| of_kind(Kind::Field, &in_body(body)),
        &[
            ("return call draft using { $0 }", "email | tone"),
            ("let a = call draft using { email, $0\n  return a", "tone"),
            ("return call search using { li$0: 1, query: email }", "limit"),
            ("return each draft over email in [] using { $0 }", "tone"),
            ("return each draft over $0", "email | tone"),
            ("return each draft over $0 in [] using { tone: \"dry\" }", "email"),
            ("let t: Ticket = { from: email, $0 }", "kind | note"),
            ("let t: [Ticket] = [{ $0", "kind | from | note"),
            ("let t: Found = try { null } catch { { $0 } }", "hits"),
            ("let t: Found = if true { null } else { { $0 } }", "hits"),
            ("return repeat s from { $0 } as Found until true max_rounds 2 { s }", "hits"),
            ("return repeat s from null as Found until true max_rounds 2 { { $0 } }", "hits"),
        ],
    );
    assert_eq!(labels(&in_body("return call draft using $0")), r#"{ email: email, tone: "dry" }"#);
    assert_eq!(labels(&in_body("return call draft using { email, tone: \"dry\", $0 }")), "");
}

#[test]
fn labels_are_offered_where_a_choice_is_expected() {
    check(
        |body| of_kind(Kind::Label, &in_body(body)),
        &[
            ("return ticket.kind == \"$0\"", "bug | how-to | other"),
            ("return if ticket.kind != \"ho$0", "bug | how-to | other"),
            ("return call draft using { email, tone: \"$0\" }", "dry | warm"),
            ("return call draft using { tone: $0", "\"dry\" | \"warm\""),
            ("let t: Ticket = { kind: if true { \"$0\" } else { \"bug\" } }", "bug | how-to | other"),
        ],
    );
    for typed in ["\"h$0o\"", "\"h$0", "h$0"] {
        let text = in_body(&format!("return ticket.kind == {typed}"));
        assert!(accepted(&text, &offers(&text)[1]).contains("kind == \"how-to\"\n"), "{typed}");
    }
}

#[test]
fn nothing_is_offered_in_prose_or_for_a_new_name() {
    let bodies = [
        "// ticket.$0",
        "/* $0 */",
        "return \"Dear $0\"",
        "return \"Dear \\(email) $0\"",
        "return \"\"\"\n  $0\n  \"\"\"",
        "return 1$0",
        "let $0",
        "let em$0 = 1",
        "let a $0",
        "return map over $0",
        "return fold over a, $0",
        "return each t$0 in tickets",
        "return repeat $0",
        "return try { 1 } catch $0",
        "return decide \"Q?\" using email as choice { $0 }",
        "return each t in tickets max_items $0",
        "return each t in tickets max_items 2 $0",
        "return generate \"Go.\" using email route $0",
        "return if true $0",
        "return 1\n  $0",
    ];
    check(|body| labels(&in_body(body)), &bodies.map(|body| (body, "")));
    let files = [
        "program $0",
        "program p($0",
        "program p(a: text, b$0",
        "record $0",
        "record R { $0 }",
        "import $0",
        "read tool $0",
    ];
    check(labels, &files.map(|file| (file, "")));
}

#[test]
fn effects_are_offered_only_where_they_may_stand() {
    let has_effects = |text: &str| offers(text).iter().any(|offer| offer.label == "generate").to_string();
    check(
        |body| has_effects(&in_body(body)),
        &[
            ("let a = $0", "true"),
            ("return if true { 1 } else if false { $0 }", "true"),
            ("return match ticket.kind { bug => gen$0", "true"),
            ("return each t in tickets max_items 2 { let a = $0 }", "true"),
            ("return try { $0 }", "true"),
            ("return if $0", "false"),
            ("return match $0", "false"),
            ("return 1 + $0", "false"),
            ("return [if true { $0 } else { 1 }]", "false"),
            ("return map over t in tickets using { let a = $0 }", "false"),
            ("return generate \"Go.\" using $0", "false"),
        ],
    );
    assert_eq!(has_effects(&in_test("expect $0")), "false");
}

#[test]
fn a_half_typed_construct_offers_its_next_keyword() {
    check(
        |body| labels(&in_body(body)),
        &[
            ("let a = generate \"Go.\" $0", "using"),
            ("let a = generate \"Go.\" us$0\n  return a", "using"),
            ("let a = generate \"Go.\" using email $0", "as | history | ensure | route | max_attempts"),
            ("let a = generate \"Go.\" using email route \"r\" $0", "as | history | ensure | max_attempts"),
            (
                "let a = generate \"Go.\" using email as text $0",
                "min | max | in | history | ensure | route | max_attempts",
            ),
            ("let a = approve \"Go?\" using email\n  $0", "within | route | let | assert | return"),
            ("let a = decide \"Q?\" using { email }\n    $0", "as"),
            ("let a = decide \"Q?\" using email as $0", "choice | score | noul"),
            ("let a = call draft $0", "using"),
            ("let a = each draft $0", "over"),
            ("let a = each t $0", "in"),
            ("let a = each t in tickets $0", "max_items"),
            ("let a = each draft over email in [] $0", "using"),
            ("let a = each draft over email in [] using {} $0", "max_items"),
            ("let a = repeat s $0", "from"),
            ("let a = repeat s from 1 as boolean $0", "until"),
            ("let a = repeat s from 1 as boolean until s $0", "max_rounds"),
            ("let a = try { 1 } $0", "catch"),
            ("let a = if true { 1 } $0", "else"),
            ("let a = if true { 1 } else $0", "if"),
            ("let a = map $0", "over"),
            ("let a = len(map over t in tickets $0)", "using"),
            ("let a = fold over n, t in tickets $0", "from"),
            ("let a = generate \"Go.\" using [email $0]", ""),
        ],
    );
}

#[test]
fn statements_and_declarations_keep_their_order() {
    check(
        |body| labels(&in_body(body)),
        &[
            ("$0", "let | assert | return"),
            ("le$0\n  return 1", "let | assert"),
            ("return try {\n let a = 1\n $0\n }", "let | assert | yield"),
        ],
    );
    let program = "program p() -> json { budget { max_agent_calls: 0 } return 1 }";
    check(
        labels,
        &[
            (
                "$0",
                "import | import { } | record | closed record | union | fn | read tool | write tool | program",
            ),
            (
                &format!("record R {{ a: text }}\n$0\n{program}"),
                "record | closed record | union | fn | read tool | write tool | test",
            ),
            ("im$0\nimport a from \"./a.algal\"", "import | import { }"),
            (
                &format!("{program}\nte$0"),
                "record | closed record | union | fn | read tool | write tool | test",
            ),
            (&format!("{program}\ntest \"t\" $0"), "using"),
            ("read $0", "tool"),
            ("import a $0", "from"),
            ("read tool t() -> R $0", "from"),
            ("program p() -> json {\n  $0\n}", "budget"),
            (
                "program p() -> json { budget { max_agent_calls: 1, max_work: 9, $0",
                "max_steps | max_context_bytes | max_output_bytes | max_depth",
            ),
        ],
    );
}

#[test]
fn types_and_their_modifiers() {
    let builtin = "text | number | integer | boolean | json | date | image | uri | slug | name | digest";
    check(
        labels,
        &[
            (
                "record A { a: text }\nrecord B { b: [$0\n}\nrecord C { c: text }",
                &format!("A | C | {builtin}"),
            ),
            ("program p(a: $0", &format!("{builtin} | cap")),
            ("program p() -> $0 {", builtin),
            ("record A { a: text }\nread tool t() -> $0", "A"),
            ("record A { a: integer $0 }", "min | max | in"),
            ("record A { a: text min 1 m$0 }", "max"),
            ("record A { a: [text] $0 }", "unique | min | max"),
            ("record A { a: json $0 }", ""),
        ],
    );
    assert_eq!(labels(&in_body("let a: $0")), format!("Ticket | Found | {builtin}"));
}

#[test]
fn callees_bring_their_import() {
    let text = in_body("return call $0");
    assert!(labels(&text).starts_with("draft | search | shout | amend | "), "no cycle, and nothing twice");
    assert!(labels(&in_body("return each $0")).starts_with("draft | shout | "));
    let draft = named("draft", &text);
    assert_eq!(draft.extra_edits, []);
    assert_eq!(draft.documentation.unwrap(), "Drafts a \\<b>reply\\</b>, as `<p>`.");
    assert_eq!(named("draft", &in_body("return call d$0 using {}")).snippet, None);

    let text = in_body("let shout = call $0\n  return [shout]");
    let done = accepted(&text, &named("shout_2", &text));
    assert!(done.contains("draft.algal\"\nimport shout_2 from \"./lib/shout.algal\"\nrecord"), "{done}");
    assert_eq!(
        Fixture::new(&done).analysis().compiler.compile("main.algal", Dialect::Extended).diagnostics,
        []
    );

    let text = "// Licence.\r\n\r\n// Its doc.\r\nprogram p() -> json { return call $0 }";
    let top = "// Licence.\r\n\r\nimport stats from \"std/data/stats.algal\"\r\n\r\n// Its doc.\r\nprogram";
    assert!(accepted(text, &named("stats", text)).starts_with(top));
}

#[test]
fn import_paths_are_relative_to_the_file() {
    let text = format!("{}//- lib/new.algal\nimport a from \"$0\"", in_body("return 1"));
    let paths =
        "../main.algal | ./draft.algal | ./shout.algal | ../top.algal | std/application/amend.algal | ";
    assert!(labels(&text).starts_with(paths), "{}", labels(&text));
    for text in ["import a from \"std/da$0\"", "import a from \"std/da$0", "import a from $0"] {
        let chunk = offers(text).into_iter().find(|offer| offer.label.contains("data/chunk")).unwrap();
        assert_eq!(accepted(text, &chunk), "import a from \"std/data/chunk.algal\"");
    }
}

#[test]
fn tests_know_the_program() {
    let targets = "mood | search | main | draft.reply";
    check(
        |body| labels(&in_test(body)),
        &[
            ("$0", "answer | expect"),
            ("expect true\n  an$0", "answer | expect"),
            ("answer $0", targets),
            ("answer draft.$0", "reply"),
            ("answer mood $0", "with"),
            ("answer mood with fail, \"$0\"", "calm | cross"),
            ("answer search with { $0 }", "hits"),
            ("expect result.$0", "kind | from | note"),
            ("expect result.kind == \"$0\"", "bug | how-to | other"),
            ("expect len(calls.$0", targets),
            ("expect calls.draft.$0", "reply"),
            ("expect calls.draft.reply[0].$0", "instruction | context"),
            ("expect calls.search[0].$0", "query | limit"),
        ],
    );
    assert!(labels(&in_test("answer mood with $0")).starts_with("\"calm\" | \"cross\" | fail | wait | "));
    assert_eq!(of_kind(Kind::Variable, &in_test("expect $0")), "result | outcome | failure | calls");
    assert_eq!(labels(&in_test("").replace("email: \"\" }", "$0 }")), "email");
}

#[test]
fn every_snippet_parses_once_it_is_filled() {
    let program = "program p() -> json { budget { max_agent_calls: 0 } return 1 }";
    let bodies = [
        "return $0",
        "$0\n  return 1",
        "return call $0",
        "return each $0",
        "return call draft using $0",
        "return call draft using { $0 }",
        "return match ticket.kind {\n $0\n }",
        "return if true { 1 } else $0",
        "let d = decide \"Q?\" using 1 as $0\n  return 1",
        "let d = decide \"Q?\" using 1 as score { \"a$}\\\\\" }\n  return d.$0",
    ];
    let files = [
        format!("$0\n{program}"),
        format!("{program}\n$0"),
        program.replace("()", "(a: $0)"),
        program.replace("max_agent_calls: 0", "$0"),
        program.replace("budget { max_agent_calls: 0 }", "$0\n"),
        "record R { a: text }\nread tool t() -> R from \"t\"\n$0".to_owned(),
        in_test("$0"),
    ];
    for text in bodies.map(in_body).into_iter().chain(files) {
        let snippets: Vec<_> = offers(&text).into_iter().filter(|offer| offer.snippet.is_some()).collect();
        assert!(!snippets.is_empty(), "{text}");
        for offer in snippets {
            let mut done = Fixture::new(&accepted(&text, &offer)).files.remove(0).1;
            if !done.contains("program ") {
                done = format!("{done}\n{program}");
            }
            assert_eq!(algal_syntax::parse(&done).errors(), [], "{done}");
        }
    }
}

#[test]
fn a_name_in_a_snippet_is_typed_once_for_all_its_uses() {
    for (label, stop) in [("program", "${2:input}"), ("fn", "${2:input}"), ("import", "${1:name}")] {
        let written = filled(&named(label, "$0").snippet.unwrap().replace(stop, "mine"));
        assert_eq!(written.matches("mine").count(), 2, "{written}");
    }
}

#[test]
fn any_offset_of_any_prefix_gets_an_answer() {
    let mut texts = [
        include_str!("../../../../examples/triage/main.algal"),
        include_str!("../../../../examples/polish/main.algal"),
        include_str!("../../../../examples/research/main.algal"),
        include_str!("../../../../examples/release/main.algal"),
        include_str!("../../../../examples/inbox/main.algal"),
        include_str!("../../../../examples/support/main.algal"),
        include_str!("../../../../examples/scan/main.algal"),
    ]
    .map(String::from)
    .to_vec();
    texts.push(stdlib::find("std:data/top_k.algal").unwrap().text().replace('\n', " /* é🙂 */\r\n"));
    let (mut random, mut offered) = (fastrand::Rng::with_seed(6), 0);
    for text in texts {
        let prefix = &text[..text.floor_char_boundary(random.usize(text.len() / 2..=text.len()))];
        let compiler = algal_compiler::Compiler::new(vec![("main.algal", prefix.to_owned())]);
        let analysis = Analysis {
            compiler,
            files: ["main.algal".into()].into(),
            dialect: Dialect::Extended,
            rates: Default::default(),
        };
        for offset in (0..prefix.len() as u32 + 3).map(TextSize::new) {
            for offer in analysis.completions("main.algal", offset) {
                assert!(
                    offer.range.contains_range(TextRange::empty(offset))
                        && !prefix[offer.range].contains('\n')
                );
                offered += 1;
            }
            if let Some(signature) = analysis.signature("main.algal", offset) {
                assert!(signature.active.is_none_or(|active| active < signature.parameters.len()));
            }
        }
    }
    assert!(offered > 1_000);
}

#[test]
fn nothing_is_offered_between_quotes_of_another_kind() {
    for string in ["“b$0”", "‘b$0’", "'b$0'"] {
        assert_eq!(labels(&in_body(&format!("return ticket.kind == {string}"))), "");
    }
}
