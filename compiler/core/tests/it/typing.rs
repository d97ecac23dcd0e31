//! What the checker knows through branches, lists and optional values, and the lints that follow from it.

use algal_compiler::{Dialect, Settings};

use crate::fixture::{compile, objections, outcome, project};

const RECORDS: &str = r#"record Account { flagged: boolean, owner: text }
record Note { body: text?, by: Account?, stars: integer? }
closed record Owner { owner: text }
record Done { ok: boolean }
"#;
const PARAMETERS: &str = "a: Account, b: Account, n: Note, xs: [text]";
const INPUT: &str = r#"{"a": {"flagged": true, "owner": "Al"}, "b": {"flagged": false, "owner": "Bo"}, "n": {}, "xs": ["x"]}"#;

fn program(result: &str, body: &str) -> String {
    let import = if body.contains(" same ") { "import same from \"./same.algal\"\n" } else { "" };
    format!(
        "{import}{RECORDS}program p({PARAMETERS}) -> {result} {{ budget {{ max_agent_calls: 9 }}\n{body}\n}}\n\
         //- same.algal\n{RECORDS}program same(note: Note) -> Note {{ budget {{ max_agent_calls: 0 }} return note }}"
    )
}

#[test]
fn a_misspelt_field_is_found_wherever_the_record_went() {
    let routes = [
        "if a.flagged { a } else { b }",
        "if a.flagged { generate \"Go.\" using a as Account } else { b }",
        "match generated { x => a, y => b }",
        "try { a } catch { b }",
        "concat([a], [b])[0]",
        "flat([[a], [b]])[1]",
        "merge(a, { extra: 1 })",
        "n.by ?? a",
        "(fold over kept, x in xs from [] using concat(kept, [a]))[0]",
    ];
    for route in routes {
        let body = format!(
            "let generated = generate \"Go.\" using 1 as text in [\"x\", \"y\"]\nlet v = {route}\nreturn [v.flaged]"
        );
        assert_eq!(objections(&program("json", &body)), ["error unknown-field flaged"], "{route}");
    }
    let body =
        "let all = each same over note in [n] using {} max_items 1\nreturn map over x in all using x.bdy";
    assert_eq!(objections(&program("json", body)), ["error unknown-field bdy"]);
}

#[test]
fn what_the_reference_accepts_keeps_its_digest_and_can_be_allowed() {
    let cases = [
        ("json", "return [(if a.flagged { a } else { b }).flaged]", "unknown-field", "flaged"),
        (
            "json",
            "return (if a.flagged { a } else { b }).owner * 2",
            "type-mismatch",
            "(if a.flagged { a } else { b }).owner",
        ),
        ("json", "return n.stars + 1", "possible-null", "n.stars"),
        ("json", "return [n.by.owner]", "possible-null", "n.by"),
        ("Owner", "return { owner: n.body }", "possible-null", "n.body"),
        ("Owner", "return a", "wider-record", "a"),
        ("Owner", "return if a.flagged { { owner: \"\" } } else { b }", "wider-record", "b"),
        (
            "Owner",
            "return if a.flagged { {} } else { {} }",
            "missing-field",
            "if a.flagged { {} } else { {} }",
        ),
        ("json", "return a.flagged != \"deny\"", "impossible-comparison", "a.flagged != \"deny\""),
        ("json", "return null == a.owner", "impossible-comparison", "null == a.owner"),
        ("Note", "return call same using { note: { body: n.body } }", "possible-null", "{ body: n.body }"),
    ];
    for (result, body, code, marked) in cases {
        let text = program(result, body);
        assert_eq!(objections(&text), [format!("error {code} {marked}")], "{body}");
        let compiler = project(&text);
        let [strict, extended] =
            [Dialect::Strict, Dialect::Extended].map(|it| compiler.compile("main.algal", it).program);
        assert_eq!(strict.unwrap().manifest.digest(), extended.unwrap().manifest.digest(), "{body}");
        assert_eq!(compiler.objections_to_running("main.algal", &Settings::default()).len(), 1, "{body}");

        let allowed = program(result, &format!("// algal: allow({code})\n{body}"));
        assert_eq!(objections(&allowed), [""; 0], "{body}");
        assert!(project(&allowed).objections_to_running("main.algal", &Settings::default()).is_empty());
    }
}

#[test]
fn what_the_reference_refuses_is_still_an_error() {
    let text = program("json", "// algal: allow(unknown-field)\nreturn [a.flaged]");
    assert!(compile(&text).program.is_none());
}

#[test]
fn conditions_narrow_optional_values() {
    let cases = [
        ("if n.body != null { len(n.body) } else { 0 }", "2", "0"),
        ("if null == n.body { 0 } else { len(n.body + \"!\") }", "3", "0"),
        ("n.body != null && contains(n.body, \"h\")", "true", "false"),
        ("n.body == null || len(n.body) > 5", "false", "true"),
        ("if !(n.body == null || n.stars == null) { len(n.body) + n.stars } else { 0 }", "6", "0"),
        ("if n.by?.owner != null { n.by.flagged } else { false }", "true", "false"),
        ("if has(n, \"stars\") { n.stars * 2 } else { 0 }", "8", "0"),
        ("if is_text(n.body) { len(n.body) } else { 0 }", "2", "0"),
        ("sum(filter over x in [n.stars, 1] using x != null)", "5", "1"),
        ("sum(map over x in filter over y in [n] using y.stars != null using x.stars)", "4", "0"),
        ("{ let ns = [n] yield if ns[0].stars != null { ns[0].stars + 1 } else { 0 } }", "5", "0"),
        ("{ let lacks = n.stars == null yield if lacks { 0 } else { n.stars + 1 } }", "5", "0"),
        (
            "{ let r = if n.stars == null { { ok: false } } else { { ok: true, v: 1 } } yield if r.ok { r.v + 1 } else { 0 } }",
            "2",
            "0",
        ),
        ("{ let m = { x: 1 } yield if has(m, xs[0]) { m[xs[0]] + 1 } else { 0 } }", "2", "2"),
        ("{ let m = { x: 1, y: 2 } yield sum(map over k in keys(m) using m[k] + 1) }", "5", "5"),
        ("if to_number(a.owner) != null { to_number(a.owner) + 1 } else { 0 }", "0", "0"),
        ("n.stars ?? 0 + 7", "4", "7"),
        ("n.stars ?? 0 > 3", "true", "false"),
        ("len(n.by?.owner ?? n.body ?? \"none\")", "2", "4"),
    ];
    let given = INPUT.replace("{}", r#"{"body": "hi", "stars": 4, "by": {"flagged": true, "owner": "Cy"}}"#);
    for (expression, present, absent) in cases {
        let text = program("json", &format!("return {expression}"));
        assert_eq!(objections(&text), [""; 0], "{expression}");
        assert_eq!([outcome(&text, &given), outcome(&text, INPUT)], [present, absent], "{expression}");
    }
    for wrong in [
        "n.body != null || len(n.body) > 0",
        "if n.stars != null { 0 } else { n.stars + 1 }",
        "if n.body != null { n.stars + 1 } else { 0 }",
        "{ let lacks = n.stars == null yield if lacks { n.stars + 1 } else { 0 } }",
    ] {
        let found = objections(&program("json", &format!("return {wrong}")));
        assert!(
            matches!(&found[..], [only] if only.starts_with("error possible-null n.")),
            "{wrong}: {found:?}"
        );
    }
}

#[test]
fn a_narrowed_text_serves_wherever_text_does() {
    let body = "return if n.body != null { generate n.body using 1 } else { n.by?.owner ?? \"nobody\" }";
    assert_eq!(objections(&program("text", body)), [""; 0]);
    assert_eq!(outcome(&program("text", body), INPUT), "\"nobody\"");
    let joined = program("[text]", "return map over x in concat(xs, xs) using x + x");
    assert_eq!(outcome(&joined, INPUT), r#"["xx","xx"]"#);
}

#[test]
fn a_copy_of_an_absent_field_is_absent() {
    let cases = [
        ("Note", "return { body: n.body, stars: 1 }", r#"{"stars":1}"#),
        ("Note", "let copy = { body: n.body }\nreturn copy", "{}"),
        ("Note", "return call same using { note: { body: n?.body } }", "{}"),
        ("Note", "return if a.flagged { { body: n.body } } else { generate \"Go.\" using 1 as Note }", "{}"),
        ("Note", "return merge(n, { body: null })", "{}"),
        ("[Note]", "return each x in xs max_items 1 { { body: n.body } }", "[{}]"),
        ("[Note]", "return each same over note in [{ by: n?.by }] using {} max_items 1", "[{}]"),
        ("json", "return { body: n.body }", r#"{"body":null}"#),
    ];
    for (result, body, expected) in cases {
        assert_eq!(objections(&program(result, body)), [""; 0], "{body}");
        assert_eq!(outcome(&program(result, body), INPUT), expected, "{body}");
    }
}

#[test]
fn a_copy_of_a_json_field_tells_absent_from_null() {
    let file = |result: &str, body: &str| {
        format!(
            "record Bag {{ extra: json?, note: text? }} record Outer {{ bag: Bag? }} record Full {{ extra: json }}
            program p(b: Bag, o: Outer, yes: boolean) -> {result} {{ budget {{ max_agent_calls: 0 }}\n{body}\n}}"
        )
    };
    let (absent, null, one) = ("{}", r#"{"extra":null}"#, r#"{"extra":1}"#);
    let cases = [
        ("Bag", "return { extra: b.extra }", [absent, null, one]),
        ("Bag", "return { extra: b[\"extra\"] }", [absent, null, one]),
        ("Bag", "return { extra: o.bag?.extra }", [absent, null, one]),
        ("Bag", "let copy = { extra: b.extra }\nreturn copy", [absent, null, one]),
        ("Bag", "return if yes { { extra: b.extra } } else { { extra: null } }", [absent, null, one]),
        ("Bag", "return if !yes { { extra: b.extra } } else { { extra: null } }", [null; 3]),
        ("Bag", "return try { { extra: b.extra } } catch { {} }", [absent, null, one]),
        (
            "Bag",
            "let all: [Bag] = map over x in [b] using { extra: x.extra }\nreturn all[0]",
            [absent, null, one],
        ),
        (
            "Bag",
            "let all: [Bag] = each x in [b] max_items 1 { { extra: x.extra } }\nreturn all[0]",
            [absent, null, one],
        ),
        (
            "Bag",
            "let outer: Outer = { bag: { extra: b.extra, note: b.note } }\nreturn outer.bag ?? b",
            [absent, null, one],
        ),
        ("Bag", "let extra = b.extra\nreturn { extra }", [absent, absent, one]),
        ("Bag", "return merge({ extra: 2 }, { extra: b.extra })", [absent, absent, one]),
        (
            "Bag",
            "return fold over kept, x in [b] from { extra: 2 } using { extra: x.extra }",
            [absent, absent, one],
        ),
        ("Bag", "return merge({ extra: b.extra }, { extra: null })", [null; 3]),
        ("Full", "let copy = { extra: b.extra }\nlet _bag: Bag = copy\nreturn copy", [null, null, one]),
        ("Full", "return { extra: b.extra }", [null, null, one]),
    ];
    let input = |bag: &str| format!(r#"{{"b": {bag}, "o": {{"bag": {bag}}}, "yes": true}}"#);
    for (result, body, expected) in cases {
        let text = file(result, body);
        assert_eq!(objections(&text), [""; 0], "{body}");
        assert_eq!([absent, null, one].map(|bag| outcome(&text, &input(bag))), expected, "{body}");
    }
    assert_eq!(outcome(&file("Bag", "return { note: b.extra }"), &input(absent)), absent);

    let shared = file("Bag", "return { extra: b.extra }").replace("boolean", "json");
    assert_eq!(objections(&shared), ["warning absent-as-null extra"]);
    assert_eq!(outcome(&shared, &input(absent)), null);
}

#[test]
fn bounds_that_are_not_proved_get_a_warning() {
    let proved = [
        ("integer min 1", "len(xs) + 1"),
        ("integer min 0 max 10", "clamp(round(len(xs) / 2), 0, 10)"),
        ("number in [1, 5]", "if a.flagged { 1 } else { 5 }"),
        ("text in [\"x\", \"y\"]", "if a.flagged { \"x\" } else { \"y\" }"),
        ("[text] min 1 max 3", "take(concat([\"x\"], xs), 3)"),
        ("[text] unique", "unique(xs)"),
        ("[text] min 1", "if len(xs) > 0 { xs } else { [\"x\"] }"),
        ("integer min 0", "if n.stars != null && n.stars >= 0 { n.stars } else { 0 }"),
        ("text", "xs[len(xs) - 1]"),
        ("text max 3", "slice(a.owner, 0, 3)"),
        ("text max 80", "if len(a.owner) <= 80 { a.owner } else { \"\" }"),
        ("text min 1", "if a.owner != \"\" { a.owner } else { \"x\" }"),
        ("integer min 0", "{ let k = len(xs) yield if k != 0 { k - 1 } else { 0 } }"),
    ];
    for (result, expression) in proved {
        assert_eq!(objections(&program(result, &format!("return {expression}"))), [""; 0], "{expression}");
    }
    let doubted = [
        ("integer", "len(xs) / 2"),
        ("integer min 0", "len(xs) - 1"),
        ("date", "a.owner"),
        ("text max 3", "slice(a.owner, 0, -3)"),
        ("[text] min 1", "xs"),
    ];
    for (result, expression) in doubted {
        let found = objections(&program(result, &format!("return {expression}")));
        assert_eq!(found, [format!("warning may-not-fit {expression}")]);
        let tested = program(result, &format!("let tested: {result} = {expression}\nreturn tested"));
        assert_eq!(objections(&tested), [""; 0], "{expression}");
    }
    assert_eq!(
        objections(&program("json", "return take(xs, n.stars ?? 1)")),
        ["warning may-not-fit n.stars ?? 1"]
    );
}

#[test]
fn a_write_must_depend_on_the_approval_before_it() {
    let with_tool = |body: &str| {
        let tools =
            "write tool wipe(why: json) -> Done from \"w\"\nread tool look() -> Done from \"r\"\nprogram p";
        let imports = "import ask from \"./ask.algal\"\nimport act from \"./act.algal\"\n";
        format!(
            "{imports}{}\n//- ask.algal\nprogram ask() -> boolean {{ budget {{ max_agent_calls: 1 }} return approve \"Go?\" using 1 }}\n\
             //- act.algal\n{RECORDS}{tools}() -> Done {{ budget {{ max_agent_calls: 0 }} return call wipe using {{ why: 1 }} }}",
            program("json", body).replacen("program p", tools, 1)
        )
    };
    let (ask, wipe) = ("let ok = approve \"Wipe?\" using a\n", "call wipe using { why: 1 }");
    let heeded = [
        format!("{ask}return if ok {{ {wipe} }} else {{ null }}"),
        format!("{ask}let go = ok && a.flagged\nreturn if go {{ {wipe} }} else {{ null }}"),
        format!("{ask}assert ok else \"Denied.\"\nreturn {wipe}"),
        format!("{ask}return call wipe using {{ why: [ok] }}"),
        format!(
            "{ask}let chosen = if ok {{ xs }} else {{ [] }}\nreturn each x in chosen max_items 2 {{ {wipe} }}"
        ),
        format!("{ask}let done = if ok {{ {wipe} }} else {{ null }}\nreturn {wipe}"),
        format!("{ask}let seen = if ok {{ call look using {{}} }} else {{ null }}\nreturn {wipe}"),
        format!("let first = {wipe}\n{ask}return call look using {{}}"),
        format!("return if a.flagged {{ approve \"Go?\" using a }} else {{ {wipe} }}"),
    ];
    for body in heeded {
        assert_eq!(objections(&with_tool(&body)), [""; 0], "{body}");
    }
    let ignored = [
        (format!("{ask}return {wipe}"), "wipe"),
        (format!("{ask}let done = {wipe}\nreturn if ok {{ done }} else {{ null }}"), "wipe"),
        (format!("{ask}return if a.flagged {{ {wipe} }} else {{ ok }}"), "wipe"),
        (
            format!("{ask}let tried = try {{ assert ok else \"No.\" yield 1 }} catch {{ 0 }}\nreturn {wipe}"),
            "wipe",
        ),
        (
            format!(
                "{ask}let second = approve \"Sure?\" using a\nreturn if ok {{ {wipe} }} else {{ second }}"
            ),
            "wipe",
        ),
        (format!("let ok = call ask using {{}}\nreturn {wipe}"), "wipe"),
        (format!("{ask}return call act using {{}}"), "act"),
    ];
    for (body, marked) in ignored {
        assert_eq!(objections(&with_tool(&body)), [format!("error ignored-approval {marked}")], "{body}");
    }
}

#[test]
fn a_comparison_with_a_stray_label_is_denied() {
    let kind = "let k = generate \"Go.\" using 1 as text in [\"yes\"]\n";
    for test in ["k == \"Yes\"", "\"Yes\" != k", "contains([k], \"Yes\")"] {
        let found = objections(&program("json", &format!("{kind}return {test}")));
        assert_eq!(found, ["error impossible-comparison \"Yes\""], "{test}");
    }
    let switch = "let mode = \"fast\"\nreturn mode == \"slow\"";
    assert_eq!(objections(&program("json", switch)), [""; 0]);
}

#[test]
fn what_one_test_rules_out_stays_possible_elsewhere() {
    let flags = "let r = fold over r, x in xs from { ok: true, v: 1 } using { ok: false, v: n.stars }\nreturn if r.ok { 0 } else { r.v + 1 }";
    let cases = [
        (
            "json",
            "let ns = [n, n]\nreturn if ns[0].stars != null { ns[1].stars + 1 } else { 0 }",
            "possible-null",
        ),
        (
            "json",
            "let m = { x: 1 }\nreturn if has(m, a.owner) { m[b.owner] + 1 } else { 0 }",
            "possible-null",
        ),
        ("json", flags, "possible-null"),
        ("[text]", "return fold over all, x in xs from [] using [all, x]", "type-mismatch"),
        ("json", "let day: date = a.owner\nreturn day == \"2020-1-5\"", "impossible-comparison"),
    ];
    for (result, body, code) in cases {
        let found = objections(&program(result, body));
        assert!(
            !found.is_empty() && found.iter().all(|it| it.starts_with(&format!("error {code}"))),
            "{body}: {found:?}"
        );
    }
}
