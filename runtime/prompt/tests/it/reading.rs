//! Replies as models really write them.

use algal_contract::guide::{Guide, Layout};
use algal_contract::{Value, json, value};
use algal_prompt::{Alternative, Enforcer, Source, Task, Token, in_order};

fn task(schema: &str) -> Task {
    let output = match schema {
        "text" => value!({ "kind": "text" }),
        _ => value!({ "kind": "json", "schema": json::parse(schema).unwrap() }),
    };
    Task::new(&value!({ "prompt": "Go.", "output": output }), &Guide::default(), None)
}

/// The answer as canonical JSON, or the reason why there is none or why it does not fit.
fn read(schema: &str, reply: &str) -> String {
    let task = task(schema);
    match task.read(reply, &[]) {
        Ok(answer) => task.misfit(&answer.value).unwrap_or_else(|| answer.value.canonical()),
        Err(refusal) => refusal.reason,
    }
}

const ORDER: &str = r#"{"type":"object","required":["item","count"],"properties":{
    "item":{"type":"string"},"count":{"type":"integer"},"tone":{"type":"string","enum":["warm","US","us"]},
    "parts":{"type":"array","items":{"type":"object","properties":{"note":{"type":"string"},"ok":{"type":"boolean"}}}}}}"#;
const LAMP: &str = r#"{"count":2,"item":"lamp"}"#;

#[test]
fn one_whole_answer_is_taken_whatever_stands_round_it() {
    for answer in [LAMP.to_owned(), format!(r#"{{"value": {LAMP}}}"#)] {
        for frame in [
            "@",
            "Here is the order {as asked} [1]:\n\n```json\n@\n```\nSee [the note] too.",
            "```\n@",
            "They want {\"count\": 3 or so.\n</think>\n\n@",
            "<think>{\"item\":\"draft\",\"count\":1}</think>@",
            "[THINK]{\"value\": 1}[/THINK] @",
            "The form is {\"value\": {\"item\": string}}, so: @",
            "Given {\"id\": 7}, it is @. Again: @",
            "\u{feff} @\r\n",
            "In [0, 10) and 5 [6\" tall]: @\nSee [1, p. 3] and [2024-01-01 report](a).",
            "<answer>@</answer>\n<reasoning>Not {\"count\": 1}.</reasoning>",
            "<|channel|>analysis<|message|>{\"count\":1}<|end|><|start|>assistant<|channel|>final<|message|>@",
            "◁think▷{\"count\":1}◁/think▷@",
        ] {
            assert_eq!(read(ORDER, &frame.replace('@', &answer)), LAMP, "{frame}");
        }
    }
    assert_eq!(read(ORDER, &format!(r#"{{"why":"so","value":{LAMP}}}"#)), LAMP);
}

#[test]
fn a_draft_or_a_part_is_never_taken() {
    for (reply, reason) in [
        (r#"Draft: @ Final: {"item":"lamp","count":3}"#, "differ at `value.count`"),
        (r#"Draft: @ Final: {"value":{"item":"lamp"}}"#, "differ at `value.count`"),
        (r#"Draft: @ Final: {"value":{"item":"la"#, "cut short"),
        (r#"{"value":{"parts":[@],"#, "cut short"),
        ("Draft: @ Final: {item: \"lamp\", count: 3}", "malformed"),
        ("Draft: @ Final: {'item': 'lamp', 'count': 3}", "malformed"),
        ("{\n // The order.\n \"count\": 3, \"was\": @", "malformed"),
        ("{\"item\":\"a\\\nb\",\"count\":1}", "malformed"),
        ("<think>@", "empty"),
        ("<Think>@ or", "empty"),
        ("<seed:think>@</seed:think>I cannot tell.", "no JSON"),
        ("@ <think>No, wait.</think>", "no JSON"),
        (r#"{"item":"lamp","count":2,"count":3}"#, "`count` is there twice"),
        ("Sure!", "no JSON"),
    ] {
        let said = read(ORDER, &reply.replace('@', LAMP));
        assert!(said.contains(reason), "{reply}: {said}");
    }
}

#[test]
fn a_spelling_with_one_meaning_is_accepted_and_any_other_named() {
    let with = |more: &str| read(ORDER, &format!(r#"{{"item":"a",{more}}}"#));
    assert_eq!(with(r#""count":" 4","tone":"WARM""#), r#"{"count":4,"item":"a","tone":"warm"}"#);
    assert_eq!(
        with("\"count\":1,\"tone\":null,\"parts\":[{\"note\":null,\"ok\":\"True\"},{\"note\":\"a\n\tb\"}]"),
        r#"{"count":1,"item":"a","parts":[{"ok":true},{"note":"a\n\tb"}]}"#
    );
    for (more, said) in [
        (r#""count":1,"tone":"Us""#, r#"`value.tone` must be "warm" | "US" | "us", and is "Us""#),
        (r#""count":"1,000""#, r#"`value.count` must be integer, and is "1,000""#),
        (
            r#""count":"12345678901234567891""#,
            r#"`value.count` must be integer, and is "12345678901234567891""#,
        ),
        (r#""count":null"#, "`value.count` must be integer, and is null"),
        (r#""count":1,"parts":[{},{"ok":2}]"#, "`value.parts[1].ok` must be boolean, and is 2"),
        (r#""tone":"us""#, "`value.count` is missing"),
    ] {
        assert_eq!(with(more), said);
    }
}

#[test]
fn a_record_may_have_a_field_called_value() {
    let schema = r#"{"type":"object","required":["value"],"properties":{"value":{"type":"number"}}}"#;
    for reply in [r#"{"value":3}"#, r#"{"value":{"value":"3"}}"#] {
        assert_eq!(read(schema, reply), r#"{"value":3}"#);
    }
}

#[test]
fn a_label_or_a_number_may_be_bare() {
    let (label, number) = (r#"{"type":"string","enum":["warm","cold","1"]}"#, r#"{"type":"number"}"#);
    for (schema, reply, answer) in [
        (label, "Warm.", r#""warm""#),
        (label, "It reads kindly.\n\nAnswer: **warm**", r#""warm""#),
        (label, r#"{"value": 1}"#, r#""1""#),
        (number, "It is:\n```json\n4.5\n```", "4.5"),
        (label, "Tone: warm", r#""warm""#),
        (label, "warm\n\nIt thanks the reader.", r#""warm""#),
        (number, "<think>3?</think>\n42", "42"),
        (number, "<thinking>\n3\n</thinking>\n4", "4"),
        (number, "Step 1: 12\n**Final answer:** 24", "24"),
    ] {
        assert_eq!(read(schema, reply), answer, "{reply}");
    }
    for (schema, reply) in [
        (label, "It is not warm"),
        (label, "warm\ncold"),
        (label, "Option: warm\nBut I pick another."),
        (label, "warm\nNo, cold."),
        (number, "3 or 4"),
        (number, "Error: 404"),
        (number, "Step 1: 12\nThe final answer is 24."),
        (number, "<thinking>\n3\nWait"),
        (number, "Draft:\n```\n3\n```\nFinal: 4"),
    ] {
        assert!(read(schema, reply).contains("no JSON"), "{reply}");
    }
    assert!(read(number, "{\"value\": 3}\nCorrection: 4").contains("several answers"));
}

#[test]
fn a_citation_or_a_box_to_tick_is_no_list() {
    let list = r#"{"type":"array","items":{"type":"number"}}"#;
    for (reply, answer) in
        [("They are [2, 3], see [1].", "[2,3]"), ("Only one: [7].", "[7]"), ("None:\n[]", "[]")]
    {
        assert_eq!(read(list, reply), answer);
    }
    for reply in
        ["I cannot tell [1].", "- [ ] Call", "[1] Smith, 2020", "{all: [1, 2], more: ", "['a', [1, 2]]"]
    {
        assert!(task(list).read(reply, &[]).is_err(), "{reply}");
    }
}

#[test]
fn a_field_of_any_json_is_asked_for_and_must_be_whole() {
    let fields = ["data", "extra"].map(|name| (name.into(), Layout::default())).to_vec();
    let guide = Guide { answer: Layout { fields, ..Layout::default() }, ..Guide::default() };
    let document = value!({ "output": { "schema": { "type": "object", "required": ["data"] } } });
    let task = Task::new(&document, &guide, Some(Enforcer::OpenAi));
    let form = r#"{"data": string (holding any JSON), "extra": string (holding any JSON) | null}"#;
    assert!(task.joined().contains(form), "{}", task.joined());
    let read = |data: &str| task.read(&value!({ "value": { "data": data, "extra": null } }).canonical(), &[]);
    assert_eq!(read(r#"{"a": 1}"#).unwrap().value, value!({ "data": { "a": 1 } }));
    assert!(read(r#"{"a": 1"#).unwrap_err().reason.contains("`value.data`"));
}

#[test]
fn a_text_answer_stays_as_it_was_written() {
    for text in [
        "Send {\"value\": \"x\"} to it.",
        "```json\n{\"a\": 1}\n```",
        "<reasoning>As asked.</reasoning> So.",
        "    indented\nUse </think> here.",
        "42",
        "It ends with </think>\nand then answers.",
    ] {
        assert_eq!(read("text", &format!("\n{text}\n")), Value::from(text).canonical());
    }
    for reply in [
        "<think>Hm.</think>\n\nOslo",
        "Hm.\n</think>\n\nOslo",
        "Hm.</think>Oslo",
        "Hm.</think>\r\nOslo",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Oslo",
        " Oslo",
        "```json\n{\"value\": \"Oslo\"}\n```",
    ] {
        assert_eq!(read("text", reply), r#""Oslo""#, "{reply}");
    }
}

#[test]
fn any_answer_survives_its_wrapping_and_no_start_of_it_is_taken() {
    let mut random = fastrand::Rng::with_seed(16);
    let pieces =
        ["{", "}", "[", "]", "\"", "\\", "\n", "```", "</think>\n", "<think>", "é", "value", ":", " "];
    for _ in 0..500 {
        let item: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let answer = value!({ "item": item, "count": random.u8(..) as u64 });
        let written = in_order(&value!({ "value": &answer }));
        assert_eq!(read(ORDER, &format!("Here:\n```json\n{written}\n```")), answer.canonical());
        let cut = &written[..written.floor_char_boundary(random.usize(..written.len()))];
        assert!(
            task(ORDER).read(cut, &[]).ok().is_none_or(|it| task(ORDER).misfit(&it.value).is_some()),
            "{cut}"
        );
    }
}

fn deciding(form: &str, label_suffices: bool) -> Task {
    let question =
        value!({ "type": form, "instructions": "Well?", "criteria": { "yes": "It is", "no": "It is not" } });
    let guide = Guide { label_suffices, ..Guide::default() };
    Task::new(&value!({ "questions": { "q": question } }), &guide, Some(Enforcer::OpenAi))
}

/// The decision on a reply of `yes` with these stated numbers and these tokens in its place.
fn decision(
    task: &Task,
    stated: &str,
    alternatives: &[(&str, f64)],
) -> Result<(String, Option<Source>), &'static str> {
    let one = |&(text, probability): &(&str, f64)| Alternative { bytes: text.into(), probability };
    let token = |all: &[(&str, f64)]| {
        Some(Token { written: one(all.first()?), likeliest: all.iter().map(one).collect() })
    };
    let tokens: Vec<_> = [token(&[(r#"{"q":""#, 1.0)]), token(alternatives)].into_iter().flatten().collect();
    let answer =
        task.read(&format!(r#"{{"q":"yes","q_probabilities":{stated}}}"#), &tokens).map_err(|it| it.event)?;
    Ok((answer.value.get("answers").unwrap().get("q").unwrap().canonical(), answer.source))
}

#[test]
fn a_decision_invents_no_certainty() {
    let (noul, choice) = (deciding("noul", false), deciding("choice", false));
    let yes = |number: &str, source| Ok((format!(r#"{{"noul":{number}}}"#), Some(source)));
    let doubted = [("yes", 0.04), ("No", 0.90), ("NO", 0.05)];
    assert_eq!(decision(&noul, "null", &doubted), yes("0.045", Source::Tokens));
    assert!(
        decision(&choice, "null", &doubted).unwrap().0.starts_with(r#"{"choice":"no","confidence":0.955,"#)
    );
    assert_eq!(decision(&noul, "null", &[("yes", 0.6), ("Hm", 0.4)]), yes("0.8", Source::Tokens));
    for stated in [
        r#"{"yes":0.7,"no":0.3}"#,
        r#"{"Yes":"70%","No":30}"#,
        r#"{"yes":0.6,"no":0.2}"#,
        r#"{"yes":0.7,"no":0,"NO ":0.3}"#,
        r#"{"yes":0.9,"no":0.3,"unsure":0.3}"#,
    ] {
        assert_eq!(decision(&noul, stated, &[]), yes("0.7", Source::Stated), "{stated}");
        assert_eq!(decision(&noul, stated, &[("yes", 0.04), ("Maybe", 0.9)]), yes("0.7", Source::Stated));
    }
    for stated in [
        "null",
        "{}",
        r#"{"yes":0.1}"#,
        r#"{"yes":"sure"}"#,
        r#"{"yes":1,"no":-1}"#,
        r#"{"yes":5}"#,
        r#"{"yes":1,"nope":99}"#,
    ] {
        assert_eq!(
            decision(&choice, stated, &[]),
            Err("gave no probabilities, and the program reads one"),
            "{stated}"
        );
    }
    let unmeasured = r#"{"choice":"yes","confidence":0,"probabilities":{"no":0,"yes":0}}"#;
    assert_eq!(decision(&deciding("choice", true), "null", &[]), Ok((unmeasured.into(), None)));
}
