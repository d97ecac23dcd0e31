use algal_compiler::Dialect;
use algal_ide::{Analysis, CompletionKind as Kind};

use super::beside;
use crate::completion::{accepted, check, labels, named, of_kind};
use crate::fixture::Fixture;

const IMPORT: &str = "import { Invoice, Action, total, verb as word, lookup } from \"./types.algal\"\n";

fn in_body(statements: &str) -> String {
    let header = "program main(invoice: Invoice, action: Action, maybe: Action?) -> json {";
    beside(&format!("{IMPORT}{header}\n  budget {{ max_agent_calls: 1 }}\n  {statements}\n}}\n"))
}

fn after_import(declarations: &str) -> String {
    beside(&format!("{IMPORT}{declarations}"))
}

/// The line of the cursor, once the offer with this label is taken.
fn written(label: &str, text: &str) -> String {
    let line = text[..text.find("$0").unwrap()].matches('\n').count();
    accepted(text, &named(label, text)).lines().nth(line).unwrap().trim().to_owned()
}

#[test]
fn declarations_come_in_any_order_after_the_imports() {
    let all = "record | closed record | union | fn | read tool | write tool";
    let program = "program p() -> json { budget { max_agent_calls: 0 } return 1 }";
    check(
        labels,
        &[
            ("$0", &format!("import | import {{ }} | {all} | program")),
            (&format!("{program}\n$0"), &format!("{all} | test")),
            ("fn f() -> number { 1 }\n$0\nrecord R { a: text }", &format!("{all} | program | test")),
            ("$0\nimport { A } from \"./a.algal\"", "import | import { }"),
            ("fn f() -> number { 1 }\ntest \"t\" {\n  $0\n}", "expect"),
        ],
    );
    assert_eq!(written("test", "fn f() -> number { 1 }\n$0"), "test \"title\" {");
}

#[test]
fn an_import_offers_what_its_file_declares() {
    check(
        |main| labels(&beside(main)),
        &[
            (
                "import { Line, total as sum, $0 } from \"./types.algal\"",
                "Buyer | Boss | Invoice | Action | Found | lookup | verb",
            ),
            ("import { $0 } from \"./lib/late.algal\"", "is_late"),
            ("import { is$0 } from \"./lib/late.algal\"", "is_late"),
            ("import { is_late $0 } from \"./lib/late.algal\"", "as"),
            ("import { is_late as $0 } from \"./lib/late.algal\"", ""),
            ("import { $0 } from \"./absent.algal\"", ""),
            ("import { A } $0", "from"),
            ("import { A } from \"$0\"", "./types.algal | ./lib/late.algal"),
        ],
    );
    let cycle = beside("").replace("record Line", "import { A } from \"$0\"\nrecord Line");
    assert_eq!(labels(&cycle), "");
}

#[test]
fn types_are_declared_anywhere_or_imported() {
    let types = of_kind(Kind::Type, &after_import("fn f(a: $0) -> text { \"\" }\nunion Later { a }"));
    assert!(types.starts_with("Later | Invoice | Action | text") && types.contains("date"), "{types}");
    check(
        |text| labels(&after_import(text)),
        &[
            ("read tool t() -> $0", "Invoice"),
            ("record R { a: [text] min 1 $0 }", "max | unique"),
            ("record R { a: [text] unique $0 }", "min | max"),
        ],
    );
    assert!(!labels(&after_import("fn f(a: $0) -> text { \"\" }")).contains("cap"));
    assert!(
        of_kind(Kind::Type, &after_import("union U { a { b: $0 } }")).starts_with("Invoice | Action | text")
    );
}

#[test]
fn calls_ask_only_for_what_has_no_default() {
    assert_eq!(written("total", &in_body("return $0")), "return total(bill)");
    assert_eq!(written("word", &in_body("return $0")), "return word()");
    assert_eq!(written("lookup", &in_body("return call $0")), "return call lookup using { vendor: \"\" }");
    let limit = named("limit", &in_body("return call lookup using { $0 }"));
    assert_eq!(limit.detail.as_deref(), Some("integer = 3"));
    let total = named("total", &in_body("return $0"));
    assert_eq!(total.documentation.as_deref(), Some("The sum of its lines."));
    assert!(
        of_kind(Kind::Function, &after_import("test \"t\" { expect $0 }")).starts_with("total | word | len")
    );
}

#[test]
fn a_function_is_offered_no_effect_and_not_itself() {
    for body in ["$0", "let a = $0\n yield a", "if true { $0 } else { 1 }", "let a = 1\n yield $0"] {
        let offered = labels(&after_import(&format!("fn own(x: number) -> number {{ {body} }}")));
        let has = |label| offered.split(" | ").any(|it| it == label);
        assert!(has("x") && has("total") && !has("own") && !has("generate") && !has("call"), "{offered}");
    }
}

#[test]
fn an_assertion_takes_pure_values() {
    assert_eq!(labels(&in_body("assert invoice.po != null $0\n  return 1")), "else");
    for statement in ["assert $0", "assert $0 else \"m\"", "assert true else $0"] {
        let offered = labels(&in_body(&format!("{statement}\n  return 1")));
        assert!(offered.contains("invoice") && !offered.contains("generate"), "{statement}: {offered}");
    }
}

#[test]
fn fields_follow_narrowing_and_guards() {
    let cases = [
        ("return invoice.buyer?.$0", "city | boss"),
        ("return match action { refund => action.$0, else => 1 }", "kind | order | cents"),
        ("return match action {\n reply => action.$0\n }", "kind | body"),
        ("return if action.kind == \"reply\" { action.$0 }", "kind | body"),
        ("return action.$0", "kind | order | cents | body"),
    ];
    check(|body| labels(&in_body(body)), &cases);
    let guarded = |label, body: &str| !named(label, &in_body(body)).extra_edits.is_empty();
    assert_eq!(written("city", &in_body("return invoice.buyer.$0")), "return invoice.buyer?.city");
    assert!(guarded("body", "return action.$0") && guarded("kind", "return maybe.k$0"));
    assert!(!guarded("kind", "return action.$0") && !guarded("city", "return invoice.buyer?.$0"));
    assert!(!guarded("phone", "return invoice.buyer?.boss.$0"));
    assert!(!guarded("city", "return invoice.buyer != null && invoice.buyer.$0"));
    assert!(!guarded("kind", "assert maybe != null else \"m\"\n  return maybe.$0"));
    assert_eq!(named("po", &in_body("return invoice.$0")).detail.as_deref(), Some("text?"));
    assert_eq!(labels(&after_import("fn f(a: Invoice) -> text { a.lines[0].$0 }")), "title | cents");
}

#[test]
fn variants_are_offered_in_arms_tags_and_literals() {
    let all = "refund | reply | escalate";
    check(
        |body| labels(&in_body(body)),
        &[
            ("return match action { refund => 1, $0 }", "reply | escalate | else | reply, escalate"),
            ("return action.kind == \"$0\"", all),
            ("return maybe?.kind == \"$0\"", all),
            ("return word({ kind: \"$0\" })", all),
            ("let a: Action? = { kind: \"reply$0\" }", all),
            ("let a: [Action] = [{ $0 }]", "kind"),
            ("return word({ kind: \"refund\", $0 })", "order | cents | order, cents"),
            ("let a: Invoice? = { vendor: \"\", lines: [], buyer: { boss: { $0 } } }", "phone"),
        ],
    );
    let literals =
        r#"{ kind: "refund", order: "", cents: 0 } | { kind: "reply", body: "" } | { kind: "escalate" }"#;
    for text in [in_body("return word($0)"), after_import("fn f() -> Action { $0 }")] {
        assert!(labels(&text).starts_with(literals), "{}", labels(&text));
    }
    assert_eq!(
        labels(&after_import("fn f(a: Action = $0) -> text { \"\" }")),
        format!("{literals} | true | false | null")
    );
}

#[test]
fn strict_mode_is_offered_none_of_it() {
    let texts =
        ["$0", "import { $0 } from \"./types.algal\"", "record R { a: $0 }", "record R { a: [text] $0 }"];
    for text in texts.map(beside).into_iter().chain([in_body("$0"), in_body("return $0")]) {
        let fixture = Fixture::new(&text);
        let analysis = Analysis { dialect: Dialect::Strict, ..fixture.analysis() };
        for offer in analysis.completions(&fixture.key, fixture.offset) {
            let new = ["import { }", "fn", "union", "assert", "date", "min", "total"];
            assert!(!new.contains(&offer.label.as_str()), "{} in {text}", offer.label);
        }
    }
}
