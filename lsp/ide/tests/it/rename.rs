use std::collections::BTreeMap;
use std::path::Path;

use algal_analysis::{Form, NameKind, Occurrence, Questions};
use algal_compiler::{Compiler, Dialect, stdlib};
use algal_testing::Subject;

use crate::fixture::Fixture;

/// A program with this signature and body, and room for effects.
fn program(signature: &str, body: &str) -> String {
    format!("program {signature} {{\n  budget {{ max_agent_calls: 4 }}\n  {body}\n}}\n")
}

/// `«old|new»` in `text` is what the rename must change, and nothing else.
#[track_caller]
pub(crate) fn renames(text: &str, new_name: &str) {
    let side = |index: usize| -> String {
        let parts = text.split(['«', '»']).enumerate();
        parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('|').nth(index).unwrap() }).collect()
    };
    let fixture = Fixture::new(&side(0));
    let changes = fixture.analysis().rename(&fixture.key, fixture.offset, new_name).unwrap();
    assert_eq!(fixture.applied(&changes), side(1).replace("$0", ""));
}

#[track_caller]
pub(crate) fn refuses(text: &str, new_name: &str, reason: &str) {
    let fixture = Fixture::new(text);
    let refusal = fixture.analysis().rename(&fixture.key, fixture.offset, new_name).unwrap_err();
    assert!(refusal.contains(reason), "{refusal}");
}

#[test]
fn a_binding_is_renamed_in_shorthands_strings_and_tests() {
    let body = r#"let $0«a|b» = generate "Go." using 1
  return { «a|a: b», s: "\(«a|b») a", t: map over a in [1] using a }"#;
    let test = r#"test "t" { answer «a|b» with "x" expect result.a == "x" && len(calls.«a|b») == 1 }"#;
    renames(&(program("p() -> json", body) + test), "b");
}

#[test]
fn lets_of_one_name_go_together_only_when_a_test_shares_their_queue() {
    let arms = |second: &str| {
        let body = r#"return if c { let $0«a|b» = generate "1" using 1 yield «a|b» }
          else { let X = generate "2" using 2 yield X }"#;
        program("p(c: boolean) -> text", &body.replace('X', second))
    };
    renames(&arms("a"), "b");
    renames(&(arms("«a|b»") + r#"test "t" using { c: true } { answer «a|b» with "x" }"#), "b");
}

#[test]
fn a_parameter_is_renamed_in_importers_and_tests() {
    let body =
        "let one = call f using { «x|y: x» }\n  return each f over «x|y» in [one] using {} max_items 2";
    let main = "import f from \"./f.algal\"\n".to_owned() + &program("p(x: text) -> json", body);
    let helper = program("f($0«x|y»: text) -> text", "return «x|y»");
    let test = r#"test "t" using { "«x|y»": "x" } { expect result == "x" }"#;
    renames(&format!("{main}\n//- f.algal\n{helper}{test}"), "y");
}

#[test]
fn items_are_renamed() {
    let text =
        "import «f|g» from \"./f.algal\"\nrecord «R|S» { n: number }\nread tool «t|u»() -> «R|S» from \"t\"\n"
            .to_owned()
            + &program(
                "p() -> [«R|S»]",
                "let a = call «f|g» using {}\n  let b = call «t|u» using {}\n  return [b]",
            )
            + "test \"t\" { answer «f|g».«h|i» with \"x\" answer «t|u» with { n: 1 } }\n//- f.algal\n"
            + &program("«h|i»() -> text", "return generate \"Go.\" using 1");
    let pairs = [("f", "g"), ("R", "S"), ("t", "u"), ("h", "i")];
    for (old, new) in pairs {
        let others = pairs.iter().filter(|pair| pair.0 != old);
        let text = others.fold(text.clone(), |text, (old, new)| text.replace(&format!("«{old}|{new}»"), old));
        renames(&text.replacen('«', "$0«", 1), new);
    }
}

#[test]
fn a_field_is_followed_through_literals_json_and_twins() {
    let body = r#"let id = { «id|key»: 1 }
  let made: A = if true { id } else { { "«id|key»": 2 } }
  let back = call f using { b: made, extra: { id } }
  return [back.«id|key», made["«id|key»"], has(merge(made, {}), "«id|key»"), other.id]"#;
    let main = "import f from \"./f.algal\"\nrecord A { $0«id|key»: number }\nrecord Other { id: number }\n"
        .to_owned()
        + &program("p(other: Other) -> json", body);
    let helper = program("f(b: B, extra: json) -> json", "let id = b.«id|key»\n  return b");
    renames(&format!("{main}\n//- f.algal\nrecord B {{ «id|key»: number }}\n{helper}"), "key");
    renames(
        &("record A { $0«a|from»: text }\n".to_owned()
            + &program("p(a: text) -> A", "return { «a|from: a» }")),
        "from",
    );
}

#[test]
fn two_callers_of_one_program_do_not_meet_in_it() {
    let body =
        "let x = call same using { v: a }\n  let y = call same using { v: b }\n  return [x.«id|key», y.id]";
    let main = "import same from \"./f.algal\"\nrecord A { $0«id|key»: number }\nrecord B { id: number }\n"
        .to_owned()
        + &program("p(a: A, b: B) -> json", body);
    renames(&format!("{main}\n//- f.algal\n{}", program("f(v: json) -> json", "return v")), "key");
}

#[test]
fn a_label_gains_quotes_where_it_needs_them() {
    let body = r#"let m = match k { $0«bug|"a \"b\""» => "bug", else => "\(k)" }
  return { m, is: contains([«"bug"|"a \"b\""»], k) }"#;
    let test = r#"test "t" using { k: «"bug"|"a \"b\""» } { expect result.is }"#;
    renames(&(program(r#"p(k: text in [«"bug"|"a \"b\""», "ok"]) -> json"#, body) + test), "a \"b\"");
}

#[test]
fn a_label_of_a_decision_is_renamed_in_all_its_forms() {
    let body = r#"let d = decide "?" using "bug" as choice { $0«bug|fault»: "bug", ok: "Fine" }
  let k: text in ["«bug|fault»", "ok"] = d.value
  return { same: k == "«bug|fault»", p: d.probability("«bug|fault»") + d.probabilities.«bug|fault» }"#;
    renames(&(program("p() -> json", body) + r#"test "t" { answer d with "«bug|fault»" }"#), "fault");

    let body =
        r#"let d = decide "?" using 1 as score { "$0«low|poor»", "high" } return d.probabilities.«low|poor»"#;
    renames(&program("p() -> json", body), "poor");
    let plain = program("p() -> json", &body.replace("«low|poor»", "low"));
    refuses(&plain, "so so", "line 3 of main.algal needs one");
    let fixture = Fixture::new(&plain);
    let range = fixture.analysis().prepare_rename(&fixture.key, fixture.offset).unwrap();
    assert_eq!(&fixture.files[0].1[range], "low");
}

#[test]
fn bad_names_clashes_and_capture_are_refused() {
    let text = program("p(xs: [number]) -> json", "let $0a = 1\n  return map over x in xs using x + a");
    for (new_name, reason) in [
        ("", "empty"),
        ("a b", "not a name"),
        ("é", "not a name"),
        ("match", "reserved"),
        ("xs", "already in use"),
        ("x", "change the meaning of line 4"),
    ] {
        refuses(&text, new_name, reason);
    }
    refuses(&("record $0R { a: text }\n".to_owned() + &program("p(r: R) -> R", "return r")), "r", "capital");
    refuses(&program("p(k: json) -> json", "return merge({ $0a: 1 }, { b: 2 })"), "b", "change the meaning");
    refuses(&program("p(k: text in [\"$0a\"]) -> json", "return k == \"b\""), "b", "change the meaning");
    let test = "test \"t\" { expect all over $0x in [1] using x == result }";
    refuses(&(program("p() -> number", "return 1") + test), "result", "change the meaning");
}

#[test]
fn what_cannot_be_followed_is_refused() {
    let field = |body| "record R { $0a: text }\n".to_owned() + &program("p(r: R, k: text) -> json", body);
    refuses(&field("return r[k]"), "b", "line 4 of main.algal reads fields");
    refuses(&field("let all: json = [r]\n  return keys(all[0])"), "b", "line 5 of main.algal reads fields");
    refuses(&field("return to_text(r) == k"), "b", "how it is spelt");
    refuses(&field("return nope(r).a"), "b", "until the errors are fixed");
    let label = |body| program("p(k: text in [\"$0a\", \"z\"], m: json) -> json", body);
    for body in [
        "return m[k]",
        "return starts_with(k, \"a\")",
        "return k < \"m\"",
        "return upper(k) == \"A\"",
        "return k == lower(\"A\")",
        "return contains(keys(m), k)",
    ] {
        refuses(&label(body), "b", "how it is spelt");
    }
    let helper = program("f(t: text) -> boolean", "return \"\\(t)!\" == \"a!\"");
    let main = label("return call f using { t: k }");
    refuses(&format!("import f from \"./f.algal\"\n{main}\n//- f.algal\n{helper}"), "b", "line 3 of f.algal");
}

#[test]
fn names_that_others_own_are_refused() {
    let tool = "record R { a: text }\nread tool t(q: text) -> R from \"t\"\n".to_owned();
    refuses(&tool.replace("a:", "$0a:"), "b", "the host");
    refuses(&tool.replace("q:", "$0q:"), "b", "the host");
    let call = program("p() -> json", "return call s using { $0rubric: \"\", material: 1 }");
    refuses(&format!("import s from \"std/judge/score.algal\"\n{call}"), "b", "standard library");
    refuses(&program("p() -> text", "return try { \"\" } catch e { e.$0code }"), "b", "the language");
    refuses(&program("p(m: json) -> json", "return m.$0a"), "b", "no program declares it");
    refuses(&program("p() -> text", "return \"$0a\""), "b", "no name here");
}

#[test]
fn an_error_elsewhere_does_not_stop_a_rename() {
    renames(&program("p($0«a|b»: text) -> json", "let broken = 1 +\n  return [«a|b», missing]"), "b");
}

/// Each example as a project, and the library as one more.
fn projects() -> Vec<Vec<(String, String)>> {
    let entries = |folder: &Path| {
        let mut paths: Vec<_> =
            folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.into_iter()
    };
    let example = |folder: std::path::PathBuf| {
        let sources = entries(&folder).filter(|path| path.extension().is_some_and(|it| it == "algal"));
        let read = |path: std::path::PathBuf| {
            (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(path).unwrap())
        };
        sources.map(read).collect()
    };
    let library = stdlib::PROGRAMS.iter().map(|it| (it.path().to_owned(), it.text().to_owned())).collect();
    entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"))
        .map(example)
        .chain([library])
        .collect()
}

/// Whether each test of a file passes, if it compiles.
pub(crate) fn verdicts(compiler: &Compiler, entry: &str) -> Option<Vec<bool>> {
    let program = compiler.compile(entry, Dialect::Extended).program?;
    let subject = Subject { compiler, entry, program: &program };
    Some(compiler.tests(entry).iter().map(|test| subject.run(test).passed()).collect())
}

#[test]
fn renaming_any_name_in_the_examples_and_the_library_keeps_their_tests_passing() {
    let mut random = fastrand::Rng::with_seed(6);
    let (mut structural, mut refused) = (0, 0);
    for files in projects() {
        let fixture = Fixture { files, ..Fixture::new("") };
        let analysis = fixture.analysis();
        let before: BTreeMap<_, _> =
            analysis.files.iter().map(|key| (key, verdicts(&analysis.compiler, key))).collect();
        let mut by_name: BTreeMap<usize, Vec<Occurrence>> = BTreeMap::new();
        for found in analysis.compiler.names_across(&analysis.files).occurrences {
            if found.form != Form::ShorthandKey
                && before.get(&found.location.source).is_some_and(Option::is_some)
            {
                by_name.entry(found.name).or_default().push(found);
            }
        }
        for occurrences in by_name.values() {
            let found = random.choice(occurrences).unwrap();
            let (key, offset) = (&found.location.source, found.location.range.start());
            let new_name = format!(
                "{}{}",
                if matches!(found.kind, NameKind::Record | NameKind::Union) { 'Z' } else { 'z' },
                random.u8(..)
            );
            let is_structural = matches!(found.kind, NameKind::Field | NameKind::Label);
            structural += usize::from(is_structural && found.declaration.is_some());
            let changes = match analysis.rename(key, offset, &new_name) {
                Ok(changes) => changes,
                Err(reason) => {
                    let is_foreign =
                        ["standard library", "the host", "the language"].iter().any(|it| reason.contains(it));
                    assert!(is_foreign || is_structural, "{key}: {reason}");
                    refused += usize::from(!is_foreign && found.declaration.is_some());
                    continue;
                }
            };
            let edited = |file: &(String, String)| {
                let alone = Fixture { files: vec![file.clone()], ..Fixture::new("") }.applied(&changes);
                (file.0.clone(), alone.replacen(&format!("\n//- {}\n", file.0), "", 1))
            };
            let compiler = Compiler::new(fixture.files.iter().map(edited).collect::<Vec<_>>());
            let is_edited = |key: &_| changes.iter().any(|change| change.source == *key);
            for (entry, passed) in &before {
                if analysis.compiler.imported_keys(entry).iter().any(is_edited) {
                    assert_eq!(verdicts(&compiler, entry), *passed, "{entry}, after renaming {found:?}");
                }
            }
        }
    }
    assert!(
        structural > 100 && refused * 10 < structural,
        "{refused} of {structural} fields and labels were refused"
    );
}
