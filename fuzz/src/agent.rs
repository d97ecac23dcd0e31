//! The target that takes what a coding agent sends to the ACP executor, a message on each line.
//!
//! A line with the id `@id` answers the executor's latest request, and those after it wait for the next.

use std::fs;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use algal::{Program, RunOptions, Value, value};
use algal_contract::json;

use crate::scratch::{Scratch, host, program};

/// It keeps all that it is told. After its last part it closes its output, so no turn is left waiting.
const AGENT: &str = r#"
for part in part-*; do
  line=
  until [ "${line#*'"method"'}" != "$line" ]; do
    read -r line || exit
    printf '%s\n' "$line" >>told
  done
  id=${line#*'"id":'}
  LC_ALL=C sed "s/\"@id\"/${id%%[,\}]*}/g" "$part"
done
exec cat >>told
"#;
const RESULTS: [(&str, &str); 2] = [("text", ""), ("Order", "as Order")];
/// `initialize`, `session/new` and `session/prompt`.
const REQUESTS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(30);

static ASKERS: LazyLock<[Program; 2]> = LazyLock::new(|| {
    RESULTS.map(|(kind, shape)| {
        let source = format!(
            "record Order {{ item: text }}\n\
             program ask(note: text) -> {kind} {{ budget {{ max_agent_calls: 1 }} return generate \"Go.\" using note {shape} }}"
        );
        program(&host("").build().unwrap(), &source)
    })
});

/// The run ends at once with a receipt that verifies, and no leave that lasts is ever chosen.
pub(crate) fn turn(data: &[u8]) {
    let (scratch, mut parts, mut messages) = (Scratch::new(), vec![Vec::new()], Vec::new());
    for line in data.split(|byte| *byte == b'\n') {
        let message = json::parse(line).unwrap_or_default();
        parts.last_mut().unwrap().extend([line, b"\n"].concat());
        if is_answer(&message) && parts.len() < REQUESTS {
            parts.push(Vec::new());
        }
        messages.push(message);
    }
    parts.iter().enumerate().for_each(|(number, part)| _ = scratch.write(&format!("part-{number}"), part));
    let (folder, timeout) = (scratch.0.path().display(), PATIENCE.as_millis());
    let options = format!("[executors.default]\ntimeout_ms = {timeout}\nacp = '''cd \"{folder}\"{AGENT}'''");
    let host = host(&options).build().unwrap().with_permit(|wish, _| wish.account()[0].starts_with("edit"));

    let (asker, began) = (&ASKERS[data.len() % ASKERS.len()], Instant::now());
    let options = RunOptions { on_event: Some(Arc::new(|_| {})), ..RunOptions::default() };
    let run = host.run(asker, value!({ "note": "n" }), &options).unwrap();
    assert!(began.elapsed() < PATIENCE, "it waited for an answer that had come");
    assert_eq!(host.verify(asker, run.receipt()).unwrap().mismatches, [""; 0]);

    let told = fs::read_to_string(scratch.0.path().join("told")).unwrap();
    for answer in told.lines().filter_map(|line| json::parse(line).ok()) {
        let Some(chosen) = answer.get("result").and_then(|it| it.get("outcome")?.get("optionId")) else {
            continue;
        };
        let offers = messages.iter().filter_map(|it| it.get("params")?.get("options")?.as_list()).flatten();
        let kinds =
            offers.filter(|it| it.get("optionId") == Some(chosen)).filter_map(|it| it.get("kind")?.as_str());
        let kinds: Vec<&str> = kinds.collect();
        assert!(kinds.is_empty() || kinds.iter().any(|kind| kind.ends_with("_once")), "{answer}");
    }
}

fn is_answer(message: &Value) -> bool {
    let (text, has) = (|key| message.get(key).and_then(Value::as_str), |key| message.get(key).is_some());
    (text("jsonrpc"), text("id")) == (Some("2.0"), Some("@id"))
        && !has("method")
        && (has("result") || has("error"))
}
