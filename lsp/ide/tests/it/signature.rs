//! Signature help.

use algal_ide::Signature;

use crate::fixture::Fixture;

fn signature(value: &str, tests: &str) -> Option<Signature> {
    let fixture = Fixture::new(&format!(
        r#"import draft from "./draft.algal"
record Found {{ hits: [text] }}
read tool search(query: text, limit: integer min 1) -> Found from "web.search.v1"
program main(email: text, box: cap "out", n: number) -> json {{
  budget {{ max_agent_calls: 9 }}
  let a = {value}
  return a
}}
{tests}
//- draft.algal
// Drafts a <img src=x> reply.
program helper(email: text, tone: text) -> text {{ budget {{ max_agent_calls: 0 }} return email }}"#
    ));
    fixture.analysis().signature(&fixture.key, fixture.offset)
}

/// The label, with the active parameter in `«»`.
pub(crate) fn shown(signature: Option<Signature>) -> String {
    let Some(Signature { mut label, parameters, active, .. }) = signature else { return String::new() };
    if let Some(range) = active.map(|active| &parameters[active]) {
        label.insert(range.end, '»');
        label.insert(range.start, '«');
    }
    label
}

#[test]
fn functions_count_their_commas() {
    for (value, wanted) in [
        ("take($0", "take(«list: list», count: number) -> list"),
        ("take([1, 2], $0)", "take(list: list, «count: number») -> list"),
        ("take(split(email, \",$0\"), 1)", "split(value: text, «separator: text») -> [text]"),
        ("take(keys({})$0, 1)", "take(«list: list», count: number) -> list"),
        ("\"\\(max(1, 2, $0))\"", "max(«number: number, …») -> number"),
        ("abs(1, $0)", "abs(number: number) -> number"),
        ("abs(1)$0", ""),
        ("ab$0s(1)", ""),
        ("unknown($0)", ""),
    ] {
        assert_eq!(shown(signature(value, "")), wanted, "{value}");
    }
}

#[test]
fn arguments_are_found_by_name() {
    let (email, tone) =
        ("draft(«email: text», tone: text) -> text", "draft(email: text, «tone: text») -> text");
    for (value, wanted) in [
        ("call draft using $0", email),
        ("call draft using { $0", email),
        ("call draft using { tone: $0 }", tone),
        ("call draft using { to$0 }", tone),
        ("call draft using {\n email,\n $0\n }", tone),
        ("call draft using { email, tone: \"\", $0 }", "draft(email: text, tone: text) -> text"),
        ("call draft using { email }$0", ""),
        ("call draft using { email: trim($0) }", "trim(«value: text») -> text"),
        ("call search using { limit: $0 }", "search(query: text, «limit: integer min 1») -> Found"),
        ("call missing using { $0 }", ""),
        ("each draft over email in $0", email),
        ("each draft over email in [] using { $0 } max_items 2", tone),
        ("each draft over email in [] using {} max_items $0", ""),
    ] {
        assert_eq!(shown(signature(value, "")), wanted, "{value}");
    }
    let documentation = signature("call draft using { $0 }", "").unwrap().documentation;
    assert_eq!(documentation.unwrap(), "Drafts a \\<img src=x> reply.");
}

#[test]
fn a_test_supplies_all_but_the_capabilities() {
    let arguments = signature("1", "test \"t\" using { email: \"\", $0 } {}");
    assert_eq!(shown(arguments), "main(email: text, «n: number») -> json");
    assert_eq!(signature("1", "test \"t\" using {} { expect $0 }"), None);
}
