//! Runs the largest input that each doc comment states. The inputs are built from the comment's own figures.

use std::sync::atomic::{AtomicUsize, Ordering};

use algal_process::BuiltIn;
use algal_runtime::contract::admit::ToolSignature;
use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{Map, Value, value};
use algal_runtime::{EffectKind, Executor, MemoryStore, Reply, Request, Runtime, Tool, ToolCall};

use crate::{compile, stated};

/// One program's stated figures, and a host to run it on.
struct Trial {
    key: String,
    statement: String,
    runtime: Runtime,
}

impl Trial {
    /// The figures of the statement, which must read as `wording` with `#` for each.
    fn of<const N: usize>(name: &str, wording: &str) -> (Trial, [usize; N]) {
        let key = format!("std:{name}.algal");
        let statement = stated(algal_stdlib::find(&key).unwrap(), "Tested up to: ");
        let mut figures = Vec::new();
        let words = statement.trim_end_matches('.').split(' ').map(|word| {
            word.replace(',', "").parse().map(|figure| figures.push(figure)).map_or(word, |()| "#")
        });
        assert_eq!(words.collect::<Vec<_>>().join(" "), wording, "{key}");
        (Trial { key, statement, runtime: Runtime::new() }, figures.try_into().unwrap())
    }

    /// Each answer serves the cells whose id holds its name.
    fn answering(self, answers: Value) -> Trial {
        Trial { runtime: self.runtime.with_executor(Answers(answers)), ..self }
    }

    /// The result of a run within the default budgets, after its receipt has verified.
    fn run(&self, arguments: Value) -> Value {
        let program = compile(&self.key);
        let runtime = program.modules.into_iter().fold(self.runtime.clone(), Runtime::with_module);
        let ports = program
            .parameters
            .iter()
            .map(|each| (each.port.clone(), arguments.get(&each.name).unwrap().clone()));
        let (manifest, mut store) = (program.manifest, MemoryStore::new());
        let receipt =
            runtime.run(&manifest, &value!({ "input": ports.collect::<Map>() }), &mut store).unwrap();
        assert_eq!(
            receipt.outcome,
            Outcome::Complete,
            "{}, {} {:?}",
            self.key,
            self.statement,
            receipt.failure
        );
        assert!(runtime.verify(&receipt, &manifest, &store).unwrap().is_ok());
        let interface = manifest.to_value();
        let place = |part| at(&interface, &["interface", "outputs", "result", part]).as_str().unwrap();
        receipt.output(place("cell"), place("port")).unwrap().clone()
    }
}

struct Answers(Value);

impl Executor for Answers {
    fn id(&self) -> &str {
        "answers"
    }

    fn execute(&self, request: &Request) -> Reply {
        let found = self.0.as_map().unwrap().iter().find(|(name, _)| request.cell_id.contains(name.as_str()));
        Reply::answer(found.unwrap_or_else(|| panic!("no answer for {}", request.cell_id)).1)
    }

    fn is_script(&self) -> bool {
        true
    }

    fn serves(&self, _: EffectKind) -> bool {
        true
    }
}

/// A tool that gives these outputs in turn.
struct Outputs(Vec<Value>, AtomicUsize);

impl Tool for Outputs {
    fn call(&self, _: &ToolCall) -> Reply {
        Reply::answer(&self.0[self.1.fetch_add(1, Ordering::Relaxed)])
    }
}

fn at<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, step| value.get(step).unwrap_or_else(|| panic!("no {step} in {value}")))
}

fn list<T: Into<Value>>(length: usize, item: impl FnMut(usize) -> T) -> Value {
    (0..length).map(item).map(Into::into).collect()
}

fn row(id: usize) -> Value {
    value!({ "id": id, "team": "ops" })
}

fn bytes(count: usize) -> String {
    "x".repeat(count)
}

#[test]
fn lookup() {
    let (trial, [count]) = Trial::of("data/lookup", "# items");
    let found = trial.run(value!({ "items": list(count, row), "field": "id", "value": count - 1 }));
    assert_eq!(found, value!({ "found": true, "item": row(count - 1) }));
}

#[test]
fn group_by() {
    let (trial, [count, groups]) = Trial::of("data/group_by", "# items, in one group or in #");
    let by = |field: &str| trial.run(value!({ "items": list(count, row), "field": field }));
    assert_eq!(by("team"), list(1, |_| value!({ "key": "ops", "items": list(count, row) })));
    assert_eq!(by("id"), list(groups, |id| value!({ "key": id, "items": vec![row(id)] })));
}

#[test]
fn count() {
    let (trial, [count, kinds]) = Trial::of("data/count", "# values, of which # differ");
    let counts = trial.run(value!({ "values": list(count, |n| n % kinds) }));
    assert_eq!(counts, list(kinds, |kind| value!({ "value": kind, "count": count / kinds })));
}

#[test]
fn top_k() {
    let (trial, [count]) = Trial::of("data/top_k", "# items");
    let top = trial.run(value!({ "items": list(count, row), "field": "id", "k": count }));
    assert_eq!(top, list(count, |n| row(count - 1 - n)));
}

#[test]
fn chunk() {
    let (trial, [count, lists]) = Trial::of("data/chunk", "# items in # lists");
    let size = count.div_ceil(lists);
    let chunks = trial.run(value!({ "items": list(count, row), "size": size }));
    assert_eq!(chunks, list(lists, |n| list(size.min(count - n * size), |k| row(n * size + k))));
}

#[test]
fn merge_updates() {
    let (trial, [count, updates]) = Trial::of("data/merge_updates", "# items and # updates");
    let moved = |id: usize| value!({ "id": id, "team": "dev" });
    // Every update changes an item, and then every one adds an item.
    for first in [count - updates, count] {
        let changes = list(updates, |n| moved(first + n));
        let merged = trial.run(value!({ "items": list(count, row), "updates": changes, "field": "id" }));
        assert_eq!(merged, list(first + updates, |id| if id < first { row(id) } else { moved(id) }));
    }
}

#[test]
fn unique_by() {
    let (trial, [count]) = Trial::of("data/unique_by", "# items that all differ");
    assert_eq!(trial.run(value!({ "items": list(count, row), "field": "id" })), list(count, row));
}

#[test]
fn stats() {
    let (trial, [count]) = Trial::of("data/stats", "# numbers");
    let stats = trial.run(value!({ "values": list(count, |n| 2 * (count - n)) }));
    assert_eq!([at(&stats, &["mean"]), at(&stats, &["median"])], [&Value::from(count + 1); 2]);
}

#[test]
fn first_words() {
    let (trial, [words, lines, width]) = Trial::of("text/first_words", "# words from # lines of # bytes");
    let content = vec![format!("{:width$}", "abcde ".repeat(width / 6)); lines].join("\n");
    assert_eq!(
        trial.run(value!({ "content": content, "count": words })),
        vec!["abcde"; words].join(" ").into()
    );
}

#[test]
fn chunk_lines() {
    let (trial, [lines, width, parts]) =
        Trial::of("text/chunk_lines", "# lines of # bytes, in one part or in #");
    let content = vec![bytes(width); lines].join("\n");
    let cut = |length: usize| trial.run(value!({ "content": &content, "max_length": length }));
    assert_eq!(cut(content.len()), list(1, |_| &content));
    assert_eq!(cut(width), list(parts, |_| bytes(width)));
}

#[test]
fn summarise() {
    let (trial, [size]) = Trial::of("write/summarise", "# bytes of content");
    let trial = trial.answering(value!({ "summary": "Short" }));
    assert_eq!(trial.run(value!({ "content": bytes(size), "max_words": 100 })), "Short".into());
}

#[test]
fn summarise_parts() {
    let wording = "# parts of # bytes, with summaries of # bytes";
    let (trial, [parts, size, summary]) = Trial::of("write/summarise_parts", wording);
    let trial = trial.answering(value!({ "summary": bytes(summary) }));
    let whole = trial.run(value!({ "parts": list(parts, |_| bytes(size)), "max_words": 300 }));
    assert_eq!(whole, bytes(summary).into());
}

#[test]
fn rewrite() {
    let (trial, [size]) = Trial::of("write/rewrite", "# bytes of content");
    let trial = trial.answering(value!({ "rewritten": "y".repeat(size) }));
    assert_eq!(trial.run(value!({ "content": bytes(size), "change": "Be kind" })), "y".repeat(size).into());
}

#[test]
fn answer_from() {
    let (trial, [size]) = Trial::of("write/answer_from", "# bytes of source");
    let trial = trial.answering(value!({ "quoted-reply": { "answer": "Yes", "quote": "xy" } }));
    let answer = trial.run(value!({ "question": "Is it?", "source": bytes(size - 1) + "y" }));
    assert_eq!(answer, value!({ "found": true, "answer": "Yes", "quote": "xy" }));
}

#[test]
fn best_of() {
    let wording = "# bytes of material, with # drafts of # bytes";
    let (trial, [size, samples, draft]) = Trial::of("write/best_of", wording);
    let trial =
        trial.answering(value!({ "candidate": bytes(draft), "pick": { "reason": "r", "winner": samples } }));
    let best = trial.run(value!({ "task": "A note", "material": bytes(size), "samples": samples }));
    assert_eq!(best, value!({ "draft": bytes(draft), "sample": samples, "reason": "r" }));
}

#[test]
fn refine() {
    let wording = "# bytes of material, with # drafts of # bytes";
    let (trial, [size, rounds, draft]) = Trial::of("write/refine", wording);
    let trial =
        trial.answering(value!({ "revision": bytes(draft), "critique": { "notes": "n", "passes": false } }));
    let refined = trial.run(value!({ "task": "A note", "material": bytes(size) }));
    assert_eq!(refined, value!({ "draft": bytes(draft), "accepted": false, "notes": "n", "rounds": rounds }));
}

#[test]
fn yes_no() {
    let (trial, [size]) = Trial::of("judge/yes_no", "# bytes of material");
    let trial = trial.answering(value!({ "probability-of-yes": { "answers": { "answer": { "noul": 1 } } } }));
    let verdict = trial.run(value!({ "question": "Is it?", "material": bytes(size), "min_confidence": 1 }));
    assert_eq!(verdict, value!({ "answer": "yes", "probability": 1 }));
}

#[test]
fn score() {
    let (trial, [size]) = Trial::of("judge/score", "# bytes of material");
    let score = value!({ "reason": "r", "score": 4 });
    let trial = trial.answering(value!({ "assessment": &score }));
    assert_eq!(trial.run(value!({ "material": bytes(size), "rubric": "Is clear" })), score);
}

#[test]
fn majority_vote() {
    let wording = "# bytes of material, with # options and # samples";
    let (trial, [size, options, samples]) = Trial::of("judge/majority_vote", wording);
    let last = format!("option {}", options - 1);
    let trial = trial.answering(value!({ "ballot": { "reason": "r", "vote": &last } }));
    let options = list(options, |n| format!("option {n}"));
    let vote = trial.run(
        value!({ "question": "Which?", "material": bytes(size), "options": options, "samples": samples }),
    );
    let tally = vec![value!({ "value": &last, "count": samples })];
    assert_eq!(vote, value!({ "decided": true, "answer": last, "tally": tally }));
}

#[test]
fn approve_each() {
    let (trial, [count, size]) = Trial::of("review/approve_each", "# proposals of # bytes");
    let (trial, proposals) =
        (trial.answering(value!({ "approval": "approve" })), list(count, |_| bytes(size)));
    let reviewed = trial.run(value!({ "question": "Send?", "proposals": &proposals }));
    assert_eq!(reviewed, value!({ "approved": proposals, "denied": list(0, row) }));
}

#[test]
fn propose() {
    let (mut trial, [size, messages]) = Trial::of("review/propose", "# bytes of proposal, with # messages");
    let cap = |class: &str| value!({ "type": "cap", "capability": class });
    let (text, json) = (value!({ "type": "text" }), value!({ "type": "json" }));
    let mail = |n: usize| value!({ "id": "m", "message": { "proposal": format!("p{n}"), "approved": true } });
    let send = (
        "mailbox.send.v1",
        value!({ "mailbox": cap("mailbox-send"), "message": &json }),
        value!({ "id": &text }),
        vec![value!({ "id": format!("p{messages}") })],
    );
    let receive = (
        "mailbox.receive.v1",
        value!({ "mailbox": cap("mailbox-receive") }),
        value!({ "id": text, "message": json }),
        (1..=messages).map(mail).collect(),
    );
    for (name, inputs, outputs, answers) in [send, receive] {
        let signature = value!({ "inputs": inputs, "outputs": outputs, "effect": "write", "cost": 100, "maxOutputBytes": 256 });
        let signature = ToolSignature::parse(&signature, &name).unwrap();
        trial.runtime = trial.runtime.with_tool(name, signature, Outputs(answers, AtomicUsize::new(0)));
    }
    let [outbox, inbox] =
        ["send", "receive"].map(|class| format!("cap:mailbox-{class}:sha256:{}", "0".repeat(64)));
    let decision = trial.run(value!({ "proposal": bytes(size), "outbox": outbox, "inbox": inbox }));
    assert_eq!(decision, value!({ "status": "approved", "note": "" }));
}

#[test]
fn memory() {
    let facts = |snapshot: &Value| at(snapshot, &["facts"]).as_list().unwrap().clone();
    let of = |facts: &[Value]| value!({ "contract": "algal.memory.v1", "facts": facts.to_vec() });

    let (trial, [count]) = Trial::of("memory/remember", "# facts");
    let tuples: Value = (0..count).map(|n| value!([n, n + 1])).collect();
    let whole =
        trial.run(value!({ "relation": "e", "tuples": tuples, "source": "log", "snapshot": of(&[]) }));
    assert_eq!(facts(&whole).len(), count);

    let (trial, [stated]) = Trial::of("memory/combine", "# facts");
    let halves: Value = facts(&whole).chunks(stated / 2).map(of).collect();
    assert_eq!((stated, trial.run(value!({ "snapshots": halves }))), (count, whole));

    let (trial, [count]) = Trial::of("memory/remember_records", "# facts");
    let records: Vec<Value> = (0..count).map(|n| value!({ "a": n, "b": n + 1 })).collect();
    let arguments =
        value!({ "relation": "e", "records": records.clone(), "fields": ["a", "b"], "snapshot": of(&[]) });
    let sources: Vec<_> =
        facts(&trial.run(arguments)).iter().map(|fact| at(fact, &["sources"]).clone()).collect();
    assert_eq!(sources, records.iter().map(|record| value!([record.digest()])).collect::<Vec<_>>());
}

#[test]
fn time() {
    let (now, [year]) = Trial::of("time/now", "times in the year #");
    let (sleep, [days]) = Trial::of("time/sleep", "# days");
    let (utc, ms, duration) =
        (format!("{year}-01-01T00:00:00.000Z"), 253_370_764_800_000_u64, format!("{days}d"));
    algal_runtime::contract::duration::parse_duration(&duration).unwrap();
    for (mut trial, tool) in [(now, BuiltIn::Now), (sleep, BuiltIn::Sleep)] {
        let clock = Outputs(vec![value!({ "utc": &utc, "unix-ms": ms })], AtomicUsize::new(0));
        trial.runtime = trial.runtime.with_tool(tool.name(), tool.signature(), clock);
        assert_eq!(trial.run(value!({ "duration": &duration })), value!({ "utc": &utc, "unix_ms": ms }));
    }
}

#[test]
fn every_program_has_a_trial() {
    for program in algal_stdlib::PROGRAMS {
        let call = format!("Trial::of(\"{}\"", program.path().trim_end_matches(".algal"));
        assert!(include_str!("largest.rs").contains(&call), "{}", program.key());
    }
}

#[test]
fn application_policies() {
    let id = |n: usize| format!("option-{n}");
    let options = |count| list(count, |n| value!({ "id": id(n), "needed_by": list(n, id), "again": n == 0 }));
    let (trial, [count]) = Trial::of("application/investigate", "# options");
    assert_eq!(trial.run(value!({ "options": options(count) })), list(count, |n| id(count - 1 - n)));
    let (trial, [count]) = Trial::of("application/plan", "# options");
    assert_eq!(trial.run(value!({ "options": options(count) })), list(count, |n| id((n + 1) % count)));
    let (trial, [count]) = Trial::of("application/exact", "# items");
    assert_eq!(trial.run(value!({ "result": list(count, row), "expect": list(count, row) })), value!(true));
}

#[test]
fn application_amend() {
    let (trial, [size]) = Trial::of("application/amend", "# bytes of source");
    let trial = trial.answering(value!({ "reply": format!("```algal\n{}```", bytes(size)) }));
    let given = value!({ "source": bytes(size), "failures": [], "rejected": "", "problems": [], "round": 1 });
    assert_eq!(trial.run(given), bytes(size).into());
}
