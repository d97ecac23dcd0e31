//! Packing, unpacking and fetching.

use std::fs;

use algal_runtime::contract::{Bundle, ErrorCode, Manifest, value};
use algal_runtime::{DirectoryTransport, MemoryStore, Runtime, Shelf, Store, pack, unpack};
use tempfile::tempdir;

use crate::support::{assert_verifies, child, constant, manifest, run};

fn leaf() -> Manifest {
    let cells = value!([constant("pin", "ref", value!("payload").digest()), { "id": "get", "kind": "load" }]);
    child(cells, &[("pin.v", "get.ref")], "get.data")
}

fn middle() -> Manifest {
    child(value!([{ "id": "leaf", "kind": "organism", "manifest": leaf().digest() }]), &[], "leaf.v")
}

fn root() -> Manifest {
    let cell = |id| value!({ "id": id, "kind": "organism", "manifest": middle().digest(), "via": "depot" });
    manifest(value!([cell("first"), cell("second")]), &[])
}

fn bundle_of(root: &Manifest) -> Bundle {
    let mut store = MemoryStore::new();
    store.put(Shelf::Values, &value!("payload")).unwrap();
    store.put(Shelf::Values, &value!("unrelated")).unwrap();
    store.put_manifest(&leaf()).unwrap();
    store.put_manifest(&middle()).unwrap();
    pack(root, &store).unwrap()
}

#[test]
fn a_bundle_carries_all_that_its_root_needs() {
    let bundle = Bundle::parse(&bundle_of(&root()).to_value()).unwrap();
    assert_eq!((bundle.manifests().len(), bundle.values().len()), (3, 1));
    let mut store = MemoryStore::new();
    unpack(&bundle, &mut store).unwrap();
    let receipt = run(&Runtime::new(), bundle.root(), &mut store);
    assert_eq!(receipt.output("second", "v"), Some(&value!("payload")));
    assert_eq!(receipt.cells["first"].via, None);
}

#[test]
fn packing_names_what_is_missing() {
    let mut store = MemoryStore::new();
    assert_eq!(
        pack(&middle(), &store).unwrap_err().to_string(),
        format!(
            "STORE_MISS: cell \"leaf\" manifest {} not in store — pack needs the full closure",
            leaf().digest()
        )
    );
    store.put_manifest(&leaf()).unwrap();
    assert_eq!(
        pack(&middle(), &store).unwrap_err().to_string(),
        format!(
            "STORE_MISS: const \"pin\" ref {} not in store — pack needs the payload",
            value!("payload").digest()
        )
    );
}

#[test]
fn a_missing_child_is_fetched_once() {
    let folder = tempdir().unwrap();
    let depot = DirectoryTransport::new(folder.path().join("depot"));
    let file = depot.publish(&bundle_of(&middle())).unwrap();
    assert!(file.ends_with(format!("depot/{}.bundle.json", middle().digest().hex())));
    let (runtime, mut store) = (Runtime::new().with_transport("depot", depot), MemoryStore::new());

    runtime.admit(&root(), &store).unwrap();
    assert_eq!(store, MemoryStore::new());

    let receipt = run(&runtime, &root(), &mut store);
    assert_eq!(
        (receipt.cells["first"].via.as_deref(), receipt.cells["second"].via.as_deref()),
        (Some("depot"), None)
    );
    assert_eq!(receipt.output("first", "v"), Some(&value!("payload")));
    assert_verifies(&Runtime::new(), &receipt, &root(), &store);

    let local = run(&runtime, &root(), &mut store);
    assert_eq!(local.cells["first"].via, None);
    assert_verifies(&runtime, &local, &root(), &MemoryStore::new());
}

#[test]
fn a_bad_bundle_is_refused_before_anything_is_stored() {
    let folder = tempdir().unwrap();
    let depot = DirectoryTransport::new(folder.path());
    let (file, runtime) = (depot.path(middle().digest()), Runtime::new().with_transport("depot", depot));
    let refusal = || {
        let mut store = MemoryStore::new();
        let error = runtime.run(&root(), &value!({}), &mut store).unwrap_err();
        assert_eq!(store, MemoryStore::new());
        error
    };
    assert_eq!(refusal().code, ErrorCode::StoreMiss);

    fs::write(&file, bundle_of(&leaf()).to_value().canonical()).unwrap();
    assert!(refusal().message.ends_with(&format!("gave a bundle rooted at {}", leaf().digest())));

    fs::write(&file, bundle_of(&middle()).to_value().canonical().replace("payload", "edited")).unwrap();
    assert_eq!(refusal().code, ErrorCode::DigestMismatch);

    fs::write(&file, "{").unwrap();
    assert!(refusal().message.starts_with(file.to_str().unwrap()));
}
