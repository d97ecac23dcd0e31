//! The targets that take a record of past work: a report, an export, an old store, an expedition.

use std::sync::LazyLock;

use algal::store::Database;
use algal::{Digest, Host, Options};
use algal_contract::{Value, json};
use algal_foundry::reference::{Kind, Saved};
use platonik::expedition::Expedition;

use crate::documents::parse;
use crate::scratch::Scratch;

/// How many states are checked after the first that has a changed object. Each takes time, and few look far back.
const LATER_STATES: usize = 2;

/// An application's history, taken apart.
struct Export {
    /// The oldest first.
    states: Vec<Digest>,
    /// The text of each, and the number of the first state that leads to it.
    objects: Vec<(String, usize)>,
}

static EXPORT: LazyLock<Export> = LazyLock::new(|| {
    let export = json::parse(include_str!("../../hosts/application/tests/history.v1.json")).unwrap();
    let (objects, digest) = (list(&export, "objects"), |it: &Value| Digest::parse(it.as_str()?));
    let previous = |state: &Digest| digest(objects.iter().find(|it| it.digest() == *state)?.get("previous")?);
    let mut states = Vec::from_iter(std::iter::successors(export.get("head").and_then(digest), previous));
    states.reverse();
    let (mut firsts, names) =
        (vec![None; objects.len()], Vec::from_iter(objects.iter().map(|it| it.digest().hex())));
    for (number, state) in states.iter().enumerate() {
        let mut texts = vec![state.to_string()];
        while let Some(text) = texts.pop() {
            for ((object, name), first) in objects.iter().zip(&names).zip(&mut firsts) {
                if first.is_none() && text.contains(name) {
                    *first = Some(number);
                    texts.push(object.canonical());
                }
            }
        }
    }
    let objects = objects.iter().zip(firsts).map(|(it, first)| (it.canonical(), first.unwrap_or(0)));
    Export { states, objects: objects.collect() }
});
static OLD_STORE: LazyLock<Value> =
    LazyLock::new(|| json::parse(include_str!("../../cli/tests/it/process/released/store.json")).unwrap());

/// With the store in which the seeds' runs are kept, if there is one.
static HOST: LazyLock<Host> = LazyLock::new(|| {
    let store = std::env::var_os("ALGAL_FUZZ_STORE").map_or_else(Database::in_memory, Database::at);
    Host::builder(Options::default()).store(store).build().unwrap()
});

fn list<'v>(document: &'v Value, key: &str) -> Vec<&'v Value> {
    document.get(key).and_then(Value::as_list).into_iter().flatten().collect()
}

/// An input `{"at": N, "put": VALUE}` changes one of `count` parts of a document that is too large to be an input.
fn change(data: &[u8], count: usize) -> Option<(usize, Value)> {
    let input = parse(data)?;
    Some((input.get("at")?.as_u64()? as usize % count, input.get("put")?.clone()))
}

/// A report of `eval`, `improve` or `foundry`, sealed anew.
pub(crate) fn report(data: &[u8]) {
    let Some(body) = parse(data).and_then(|it| Some(it.as_map()?.without("digest"))) else { return };
    let (scratch, digest) = (Scratch::new(), Value::from(body.clone()).digest());
    let path = scratch.write("report.json", Value::from(body.with("digest", digest)).canonical());
    _ = algal_foundry::eval::read(&path).map(|report| report.document());
    let saved = [Kind::Foundry, Kind::Search].into_iter().filter_map(|kind| Saved::read(&path, kind).ok());
    let checks = saved.map(|saved| {
        _ = (saved.summary(), saved.winner(&HOST));
        saved.verify(&HOST)
    });
    for checked in checks.chain([algal_foundry::verify(&HOST, &path)]).flatten() {
        assert_eq!((checked.ok, checked.digest), (checked.mismatches.is_empty(), digest));
    }
}

/// One object of an application's history is changed, and all that names it follows.
pub(crate) fn export(data: &[u8]) {
    let Some((at, put)) = change(data, EXPORT.objects.len()) else { return };
    let last = (EXPORT.objects[at].1 + LATER_STATES).min(EXPORT.states.len() - 1);
    let is_kept = |(_, first): &&(String, usize)| *first <= last;
    let mut objects: Vec<String> = EXPORT.objects.iter().filter(is_kept).map(|it| it.0.clone()).collect();
    let at = EXPORT.objects[..at].iter().filter(is_kept).count();
    let hex = |text: &str| Digest::of_bytes(text.as_bytes()).hex().to_string();
    let mut names: Vec<String> = objects.iter().map(|text| hex(text)).collect();
    let mut head = Value::from(EXPORT.states[last]).canonical();
    // One that named a later object would change for ever.
    let mut mends = 0..4 * objects.len();
    objects[at] = put.canonical();
    let mut stale = std::collections::VecDeque::from([at]);
    while let Some((at, _)) = stale.pop_front().zip(mends.next()) {
        let new = hex(&objects[at]);
        let old = std::mem::replace(&mut names[at], new.clone());
        head = head.replace(&old, &new);
        for (other, text) in
            objects.iter_mut().enumerate().filter(|(_, text)| old != new && text.contains(&old))
        {
            *text = text.replace(&old, &new);
            if !stale.contains(&other) {
                stale.push_back(other);
            }
        }
    }
    let scratch = Scratch::new();
    let text =
        format!(r#"{{"contract":"algal.app-export.v1","head":{head},"objects":[{}]}}"#, objects.join(","));
    if let Ok(audit) = algal_application::verify(&scratch.write("export.json", text)) {
        assert_eq!(audit.ok, audit.mismatches.is_empty());
    }
}

/// One damaged file of an old store keeps nothing else from opening, and no file is lost.
pub(crate) fn migration(data: &[u8]) {
    let files = list(&OLD_STORE, "files");
    let Some((at, put)) = change(data, files.len()) else { return };
    let (scratch, mut kept) = (Scratch::new(), Vec::new());
    for (index, file) in files.iter().enumerate() {
        let part = |at: usize| file.as_list().unwrap()[at].as_str().unwrap();
        let Some(name) = part(0).strip_prefix(".algal/") else { continue };
        let is_changed = index == at && name != "format.json";
        scratch.write(name, if is_changed { put.canonical() } else { part(1).into() });
        kept.push(name);
    }
    let (root, store) = (scratch.0.path(), Database::at(scratch.0.path()));
    store.check_writable().unwrap();
    store.problems().unwrap();
    assert!(kept.iter().all(|name| root.join(name).exists() || root.join("store-v1").join(name).exists()));
    let processes = Host::builder(Options::default()).store(store).build().unwrap().processes();
    // Replaying all five would take most of the time.
    let (names, file) =
        (["waiting", "finished", "uncertain", "abandoned", "listener"], files[at].canonical());
    let name = names.into_iter().find(|name| file.contains(name)).unwrap_or(names[data.len() % names.len()]);
    _ = processes.open(name).map(|it| (it.verify(), it.question(), it.journal(), it.export()));
    assert!(["ready", "listener"].iter().any(|name| processes.open(name).is_ok()));
}

/// The file in which players of Platonik share a trial.
pub(crate) fn expedition(data: &[u8]) {
    _ = Expedition::parse(data).map(|expedition| expedition.replay(|_| {}));
}
