//! In strict mode, no feature writes what strict mode refuses.

use algal_compiler::Dialect;
use algal_ide::{ActionKind, Analysis};

use crate::fixture::Fixture;

const HELPER: &str = "\n//- f.algal\nprogram f(n: json) -> json { budget { max_agent_calls: 0 } return n }";
const PROGRAM: &str = "program p() -> json { budget { max_agent_calls: 0 } return 1 }";

fn in_body(statements: &str) -> String {
    let header = "record R { k: text in [\"a\", \"b\"] }\nprogram p(r: R) -> json {";
    format!("{header}\n  budget {{ max_agent_calls: 1 }}\n  {statements}\n}}")
}

fn analysed(text: &str, dialect: Dialect) -> (Fixture, Analysis) {
    let fixture = Fixture::new(&format!("{text}{HELPER}"));
    let analysis = Analysis { dialect, ..fixture.analysis() };
    (fixture, analysis)
}

fn labels(text: &str, dialect: Dialect) -> String {
    let (fixture, analysis) = analysed(text, dialect);
    let offers = analysis.completions(&fixture.key, fixture.offset);
    offers.into_iter().map(|offer| offer.label).collect::<Vec<_>>().join(" | ")
}

#[test]
fn completion_offers_only_shared_forms() {
    let values = "r | generate | decide | call | each | if | match | map over | filter over | fold over \
                  | true | false | null";
    let cases = [
        (in_body("return $0"), values),
        (in_body("return if true { $0 } else { 1 }"), values),
        (in_body("return if true { 1 } else $0"), ""),
        (in_body("return if true { let a = 1\n  $0 } else { 1 }"), ""),
        (in_body("return $0(r)"), ""),
        (in_body("return { $0 }"), ""),
        (in_body("return generate \"Go.\" using r $0"), "as"),
        (in_body("return match r.k { a => 1, $0 }"), "b"),
        (in_body("return any $0"), ""),
        (in_body("return call $0"), "f"),
        (in_body("return each x $0"), "over"),
        (format!("import f from \"$0\"\n{PROGRAM}"), "./f.algal"),
        (format!("$0\n{PROGRAM}"), "import | record | closed record"),
        (format!("{PROGRAM}\n$0"), ""),
        (PROGRAM.replace("()", "(a: $0)"), "text | json"),
        (PROGRAM.replace("()", "(a: text $0)"), ""),
        (PROGRAM.replace("-> json", "-> $0"), "text | json"),
    ];
    for (text, shared) in cases {
        assert_eq!(labels(&text, Dialect::Strict), shared, "{text}");
        assert_ne!(labels(&text, Dialect::Extended), shared, "{text}");
    }
}

#[test]
fn a_list_or_a_field_can_still_have_any_type() {
    for text in [PROGRAM.replace("()", "(a: [$0])"), format!("record R {{ a: $0 }}\n{PROGRAM}")] {
        assert!(labels(&text, Dialect::Strict).contains("integer"), "{text}");
    }
}

#[test]
fn a_let_is_extracted_only_into_the_programs_own_body() {
    let is_offered = |statements: &str, dialect| {
        let (fixture, analysis) = analysed(&in_body(statements), dialect);
        analysis
            .actions(&fixture.key, fixture.range, &[])
            .iter()
            .any(|action| action.kind == ActionKind::Extract)
    };
    assert!(is_offered("return [$0r.k$0]", Dialect::Strict));
    for nested in ["return if true { [$0r.k$0] } else { 1 }", "return match r.k { a => [$0r.k$0], b => 1 }"] {
        assert!(is_offered(nested, Dialect::Extended) && !is_offered(nested, Dialect::Strict), "{nested}");
    }
}

#[test]
fn a_rename_that_needs_an_extension_is_refused() {
    let rename = |dialect| {
        let (fixture, analysis) = analysed(&in_body("return r.$0k"), dialect);
        analysis.rename(&fixture.key, fixture.offset, "from")
    };
    assert!(rename(Dialect::Extended).is_ok());
    assert!(rename(Dialect::Strict).unwrap_err().contains("strict mode refuses"));
}
