//! Stores: what they keep, their damage, and what a run or a replay does to them.

use std::fs;

use algal_runtime::contract::receipt::Outcome;
use algal_runtime::contract::{ErrorCode, Manifest, Value, value};
use algal_runtime::{MemoryStore, Overlay, Runtime, Shelf, Store};
use algal_store::{Database, params};
use tempfile::tempdir;

use crate::support::{assert_verifies, child, constant, document, failure, manifest, run, scripted, with};

fn keeper() -> Manifest {
    let cells = value!([
        constant("seed", "json", value!({ "b": 1, "a": 2 })),
        { "id": "keep", "kind": "store" },
        { "id": "note", "kind": "slot", "name": "last", "mode": "write" },
    ]);
    manifest(cells, &[("seed.v", "keep.data"), ("seed.v", "note.data")])
}

fn overwrite(store: &Database, bytes: &[u8]) {
    store.write(|tx| tx.run("UPDATE objects SET body = CAST(? AS TEXT)", params![bytes])).unwrap();
}

fn loader(data: &Value) -> Manifest {
    manifest(
        value!([constant("pin", "ref", data.digest()), { "id": "get", "kind": "load" }]),
        &[("pin.v", "get.ref")],
    )
}

#[test]
fn what_is_stored_is_there_for_the_next_to_open_it() {
    let folder = tempdir().unwrap();
    let (mut store, program) = (Database::at(folder.path()), keeper());
    let receipt = run(&Runtime::new(), &program, &mut store);
    store.put_manifest(&program).unwrap();
    let address = store.put_receipt(&receipt).unwrap();
    assert_ne!(address, receipt.digest);

    let (store, data) = (Database::at(folder.path()), value!({ "a": 2, "b": 1 }));
    assert_eq!(
        [store.get(Shelf::Values, data.digest()), store.slot("last")],
        [Ok(Some(data.clone())), Ok(Some(data))]
    );
    assert_eq!(store.list(Shelf::Runs).unwrap(), [address]);
    assert_eq!(store.list(Shelf::Manifests).unwrap(), [program.digest()]);
    assert_eq!(store.slots().unwrap(), ["last"]);
    assert_eq!(store.receipt(address).unwrap(), Some(receipt));
    assert_eq!(store.manifest(program.digest()).unwrap(), Some(program));
}

#[test]
fn reading_and_verifying_create_nothing() {
    let folder = tempdir().unwrap();
    let store = Database::at(folder.path().join("store"));
    let receipt = run(&Runtime::new(), &keeper(), &mut Overlay::new(&store));
    assert_verifies(&Runtime::new(), &receipt, &keeper(), &store);
    assert_eq!(store.list(Shelf::Values).unwrap(), []);
    assert_eq!(store.slot("last").unwrap(), None);
    assert!(!store.root().unwrap().exists());
}

#[test]
fn an_overlay_shows_both_layers() {
    let mut base = MemoryStore::new();
    let one = base.put(Shelf::Values, &value!(1)).unwrap();
    base.set_slot("a", &value!("old")).unwrap();
    let mut overlay = Overlay::new(&base);
    let two = overlay.put(Shelf::Values, &value!(2)).unwrap();
    overlay.put(Shelf::Values, &value!(1)).unwrap();
    overlay.set_slot("a", &value!("new")).unwrap();
    assert_eq!(overlay.list(Shelf::Values).unwrap(), [one.min(two), one.max(two)]);
    assert_eq!((overlay.slot("a").unwrap(), overlay.slots().unwrap().len()), (Some(value!("new")), 1));
    assert_eq!(base.slot("a").unwrap(), Some(value!("old")));
}

#[test]
fn a_damaged_object_is_named_and_storing_it_again_mends_it() {
    let folder = tempdir().unwrap();
    let (mut store, data) = (Database::at(folder.path()), value!(["tide", 4]));
    for damage in [&br#"["tide",5]"#[..], br#"["ti"#, b"", b"\xff\xfe"] {
        store.put(Shelf::Values, &data).unwrap();
        assert_eq!(run(&Runtime::new(), &loader(&data), &mut store).output("get", "data"), Some(&data));
        overwrite(&store, damage);
        let error = Runtime::new().run(&loader(&data), &value!({}), &mut store).unwrap_err();
        assert_eq!(error.code, ErrorCode::DigestMismatch);
        assert!(
            error.message.starts_with(folder.path().to_str().unwrap())
                && error.message.contains(&data.digest().hex()),
            "{error}"
        );
    }
    overwrite(&store, "\u{feff}[\r\n\t\"tide\", 4.0\r\n]\r\n".as_bytes());
    assert_eq!(store.get(Shelf::Values, data.digest()).unwrap(), Some(data));
}

#[test]
fn a_damaged_child_is_not_blamed_on_the_spawn_that_needs_it() {
    let folder = tempdir().unwrap();
    let mut store = Database::at(folder.path());
    store.put_manifest(&four()).unwrap();
    overwrite(&store, b"{}");
    let error = Runtime::new().run(&spawner_of(&four(), None), &value!({}), &mut store).unwrap_err();
    assert_eq!(error.code, ErrorCode::DigestMismatch);
}

#[test]
fn a_store_that_cannot_be_written_ends_the_run() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("sqlite"), "").unwrap();
    let error = Runtime::new().run(&keeper(), &value!({}), &mut Database::at(folder.path())).unwrap_err();
    assert_eq!(error.code, ErrorCode::IoFailed);
    assert!(error.message.contains("sqlite"), "{error}");
}

#[test]
fn a_slot_name_must_be_an_id() {
    let folder = tempdir().unwrap();
    let stores: [&mut dyn Store; 2] =
        [&mut Database::at(folder.path().join("store")), &mut MemoryStore::new()];
    for store in stores {
        assert_eq!(store.set_slot("../last", &value!(1)).unwrap_err().code, ErrorCode::ParseFailed);
        assert_eq!(store.slot("").unwrap_err().code, ErrorCode::ParseFailed);
    }
}

#[test]
fn replay_does_not_read_todays_slots() {
    let reader = manifest(value!([{ "id": "get", "kind": "slot", "name": "last", "mode": "read" }]), &[]);
    let mut store = MemoryStore::new();
    let empty = run(&Runtime::new(), &reader, &mut store);
    store.set_slot("last", &value!(1)).unwrap();
    let full = run(&Runtime::new(), &reader, &mut store);
    store.set_slot("last", &"x".repeat(300_000).into()).unwrap();
    assert_eq!((empty.outcome, full.output("get", "data")), (Outcome::Failed, Some(&value!(1))));
    assert_verifies(&Runtime::new(), &empty, &reader, &store);
    assert_verifies(&Runtime::new(), &full, &reader, &store);
    assert_eq!(
        Runtime::new().run(&reader, &value!({}), &mut store).unwrap_err().code,
        ErrorCode::BudgetExhausted
    );
}

#[test]
fn a_value_stored_later_does_not_strand_a_receipt() {
    let (mut store, data) = (MemoryStore::new(), value!("late"));
    let receipt = run(&Runtime::new(), &loader(&data), &mut store);
    assert_eq!(failure(&receipt), format!("INPUT_MISSING: pin.v: ref {} not in store", data.digest()));
    store.put(Shelf::Values, &data).unwrap();
    assert_verifies(&Runtime::new(), &receipt, &loader(&data), &store);
}

#[test]
fn a_receipt_cannot_claim_to_miss_what_its_run_had_stored() {
    let data = value!("early");
    let program = |stored: &Value| {
        let cells = value!([
            { "id": "given", "kind": "input", "outputs": { "v": "json" } },
            { "id": "keep", "kind": "store" },
            constant("pin", "ref", data.digest()),
        ]);
        (manifest(cells, &[("given.v", "keep.data")]), value!({ "given": { "v": stored } }))
    };
    let run =
        |stored| Runtime::new().run(&program(stored).0, &program(stored).1, &mut MemoryStore::new()).unwrap();
    let other = value!("other");
    let (honest, mut forged) = (run(&data), run(&other));
    forged.args = honest.args.clone();
    forged.cells.extend(honest.cells.clone().into_iter().filter(|(path, _)| path != "pin"));
    forged.seal().unwrap();
    let verification = Runtime::new().verify(&forged, &program(&data).0, &MemoryStore::new()).unwrap();
    assert_eq!(verification.mismatches[0], "outcome: failed vs complete");
}

fn four() -> Manifest {
    child(value!([constant("four", "json", 4)]), &[], "four.v")
}

fn spawner_of(module: &Manifest, via: Option<&str>) -> Manifest {
    let cell = value!({ "id": "sub", "kind": "organism", "manifest": module.digest() });
    let cell = via.map_or(cell.clone(), |via| with(&cell, "via", via.into()));
    let cells =
        value!([constant("plan", "json", document(value!([cell]), &[])), { "id": "go", "kind": "spawn" }]);
    manifest(cells, &[("plan.v", "go.manifest")])
}

#[test]
fn a_manifest_stored_later_does_not_strand_a_receipt() {
    let folder = tempdir().unwrap();
    let host = Runtime::new().with_transport("depot", algal_runtime::DirectoryTransport::new(folder.path()));
    for via in [None, Some("depot"), Some("unknown")] {
        let (mut store, program) = (MemoryStore::new(), spawner_of(&four(), via));
        let receipt = run(&host, &program, &mut store);
        assert!(failure(&receipt).starts_with("STORE_MISS"), "{receipt:?}");
        store.put_manifest(&four()).unwrap();
        assert_verifies(&Runtime::new(), &receipt, &program, &store);
        assert_eq!(run(&host, &program, &mut store).outcome, Outcome::Complete);
    }
}

#[test]
fn only_the_root_keeps_the_written_order_of_its_questions() {
    let asker = |questions: Value| {
        child(value!([{ "id": "ask", "kind": "decide", "questions": questions }]), &[], "ask.out")
    };
    let question = value!({ "type": "noul", "instructions": "Well?" });
    let (sorted, unsorted) = (
        asker(value!({ "a": &question, "b": &question })),
        asker(value!({ "b": &question, "a": &question })),
    );
    let request = |runtime: &Runtime, root: &Manifest, store: &mut dyn Store| {
        run(runtime, root, store).effects[0].request_digest
    };
    let (runtime, mut store) = (scripted(&value!({})), MemoryStore::new());
    let canonical = request(&runtime, &sorted, &mut store);
    assert_ne!(request(&runtime, &unsorted, &mut store), canonical);

    let parent = manifest(value!([{ "id": "sub", "kind": "organism", "manifest": unsorted.digest() }]), &[]);
    assert_eq!(request(&runtime.clone().with_module(unsorted.clone()), &parent, &mut store), canonical);
    store.put_manifest(&unsorted).unwrap();
    assert_eq!(request(&runtime, &parent, &mut store), canonical);
}
