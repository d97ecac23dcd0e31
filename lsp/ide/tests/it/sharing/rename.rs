use std::collections::BTreeSet;

use algal_analysis::{NameKind, Questions};

use super::{PROJECT, at, errors};
use crate::fixture::Fixture;
use crate::rename::{refuses, renames, verdicts};

fn renamed(excerpt: &str, new_name: &str) -> Result<String, String> {
    let fixture = at(excerpt);
    Ok(fixture.applied(&fixture.analysis().rename(&fixture.key, fixture.offset, new_name)?))
}

#[test]
fn a_declaration_is_renamed_in_every_importer_from_any_of_them() {
    let cases = [
        ("record $0Invoice", "Invoice", "Account"),
        ("{ $0Invoice as", "Invoice", "Account"),
        ("action: $0Action,", "Action", "Step"),
        ("$0refund {", "refund ", "repay "),
        ("kind == \"$0reply", "reply", "respond"),
        ("$0escalate =>", "escalate", "hand_on"),
        ("action.$0body", "body", "words"),
        ("unpaid.$0due !=", "due", "deadline"),
        ("?.$0city", "city", "town"),
        ("$0is_late(invoice", "is_late", "overdue"),
        ("* $0rate", "rate", "factor"),
        ("$0lookup with", "lookup", "find"),
        ("= \"$0en\"", "\"en\"", "\"fr\""),
    ];
    for (excerpt, old, new) in cases {
        let mut wanted = PROJECT.replace(old, new).replace("crm.find", "crm.lookup");
        if old == "refund " {
            wanted = wanted.replace("\"refund\"", "\"repay\"");
        }
        assert_eq!(renamed(excerpt, new.trim_matches([' ', '"'])), Ok(wanted), "{excerpt}");
    }
}

#[test]
fn an_alias_and_its_declaration_are_renamed_apart() {
    assert_eq!(renamed("$0word(action)", "said_as"), Ok(PROJECT.replace("word", "said_as")));
    assert_eq!(renamed("unpaid: $0Bill", "Debt"), Ok(PROJECT.replace("Bill", "Debt")));
    let declaration = PROJECT.replace("verb(", "deed(").replace("verb as", "deed as");
    assert_eq!(renamed("fn $0verb", "deed"), Ok(declaration));
}

#[test]
fn a_rename_that_would_break_or_change_a_program_is_refused() {
    let cases = [
        ("fn $0total", "upper", "cannot become"),
        ("fn $0total", "sum", "cannot become"),
        ("fn $0total", "word", "appears twice"),
        ("{ $0body: text", "kind", "cannot have a field `kind`"),
        ("action.$0kind", "tag", "the language gives"),
        ("{ $0kind: \"refund\"", "tag", "the language gives"),
        ("$0reply {", "escalate", "cannot become"),
        ("$0reply {", "a b", "is not a word"),
        ("$0assert total", "check", "no name here"),
        ("$0limit:", "most", "the host knows"),
    ];
    for (excerpt, new_name, reason) in cases {
        let refusal = renamed(excerpt, new_name).expect_err(excerpt);
        assert!(refusal.contains(reason), "{excerpt}: {refusal}");
    }
    let hidden = "fn $0big(t: text) -> text { t }\nfn loud(t: text) -> text { upper(big(t)) }";
    refuses(hidden, "upper", "would change the meaning");
    refuses(
        "record R { $0a: text }\nfn f() -> R { parse_json(\"{\\\"a\\\":\\\"\\\"}\") }",
        "b",
        "how it is spelt",
    );
    for reader in ["matches(u.kind, \"a\")", "slice(u.kind, 0, 1) == \"\"", "later(u.kind)"] {
        let later = "fn later(t: text) -> boolean { len(t) > 1 }";
        refuses(
            &format!("union U {{ $0a, b }}\nfn f(u: U) -> boolean {{ {reader} }}\n{later}"),
            "c",
            "is spelt",
        );
    }
}

#[test]
fn labels_and_fields_follow_values_through_calls_and_defaults() {
    renames(
        r#"record R { k: text in ["«$0a|z»", "b"] }
fn first(r: R) -> boolean { is_a(r.k) && is_a() }
fn is_a(t: text = "«a|z»") -> boolean { t == "«a|z»" }"#,
        "z",
    );
    renames(
        r#"record R { «$0a|z»: number }
fn same(value: json) -> json { value }
fn both(r: R, rs: [R]) -> json { [same(r).«a|z», zip(rs, [1])[0][0].«a|z», same({ a: 1 }).a] }"#,
        "z",
    );
    renames(
        r#"union U { a { «$0id|key»: text }, b { «id|key»: text } }
fn f(u: U?, other: U) -> text { u?.«id|key» ?? (u ?? other)["«id|key»"] }"#,
        "key",
    );
}

#[test]
fn a_label_is_followed_down_the_longest_chain_of_calls() {
    let link = |n: usize| format!("fn f{n}(t: text) -> boolean {{ f{0}(t) && f{0}(t) }}\n", n + 1);
    let chain: String = (1..63).map(link).collect();
    let ends = r#"fn f0(t: text in ["«$0a|z»"]) -> boolean { f1(t) }
fn f63(t: text) -> boolean { t == "«a|z»" }"#;
    renames(&(chain + ends), "z");
}

#[test]
fn a_field_called_kind_is_free_outside_a_union() {
    renames(
        "record R { «$0kind|sort_of»: text }\nunion U { a, b }\nfn f(r: R, u: U) -> text { r.«kind|sort_of» + u.kind }",
        "sort_of",
    );
}

#[test]
fn renaming_any_name_keeps_the_project_sound_and_its_tests_passing() {
    let fixture = Fixture::new(PROJECT);
    let (analysis, mut seen, mut done) = (fixture.analysis(), BTreeSet::new(), 0);
    for found in analysis.compiler.names_across(&analysis.files).occurrences {
        let new_name = if matches!(found.kind, NameKind::Record | NameKind::Union) { "Zed" } else { "zed" };
        if seen.insert(found.name)
            && let Ok(changes) =
                analysis.rename(&found.location.source, found.location.range.start(), new_name)
        {
            let edited = Fixture::new(&fixture.applied(&changes));
            assert_eq!(errors(&edited), [""; 0], "{found:?}");
            assert_eq!(verdicts(&edited.analysis().compiler, "main.algal"), Some(vec![true]), "{found:?}");
            done += 1;
        }
    }
    assert!(done > 35, "{done}");
}
