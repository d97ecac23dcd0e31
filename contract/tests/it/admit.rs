//! Admission: expansion limits, reuse, transports, tools and the places of faults.

use std::iter::repeat_n;
use std::sync::Arc;

use algal_contract::admit::{
    Admitter, CONTEXT_TOOL, Callee, Catalog, Fetched, Graph, MemoryCatalog, PortIndex, Site, ToolSignature,
    admit,
};
use algal_contract::{Digest, ErrorCode, Manifest, Result, Value, value};

use crate::fixtures::{caller, constant, manifest, with};

/// A store that counts its lookups, with one transport called `post`.
#[derive(Default)]
struct Host {
    store: MemoryCatalog,
    post: MemoryCatalog,
    lookups: usize,
}

impl Host {
    fn storing(manifests: &[Manifest]) -> Host {
        Host { store: manifests.iter().cloned().collect(), ..Host::default() }
    }
}

impl Catalog for Host {
    fn manifest(&mut self, digest: Digest) -> Result<Option<Manifest>> {
        self.lookups += 1;
        self.store.manifest(digest)
    }

    fn fetch(&mut self, transport: &str, digest: Digest) -> Result<Fetched> {
        if transport != "post" {
            return Ok(Fetched::NoTransport);
        }
        let Some(manifest) = self.post.manifest(digest)? else { return Ok(Fetched::NoBundle) };
        self.store.insert(manifest.clone());
        Ok(Fetched::Found(manifest))
    }
}

/// `leaf`, then `levels` manifests that each call the one before `calls` times.
fn tower(leaf: Manifest, levels: usize, calls: usize) -> Vec<Manifest> {
    std::iter::successors(Some(leaf), |below| Some(caller(repeat_n(below, calls)))).take(levels + 1).collect()
}

fn edge(from: (&str, &str), to: (&str, &str)) -> Value {
    value!({ "from": { "cell": from.0, "port": from.1 }, "to": { "cell": to.0, "port": to.1 } })
}

fn echoes(ids: &[&str]) -> Value {
    ids.iter().map(|&id| value!({ "id": id, "kind": "fn", "fn": "echo.v1" })).collect()
}

#[test]
fn a_hundred_billion_instances_are_refused_without_expanding_them() {
    let files = tower(constant(value!(0)), 8, 24);
    let mut host = Host::storing(&files);
    let refusal = admit(&files[8], &mut host).unwrap_err();
    assert_eq!(refusal.to_string(), "BUDGET_EXHAUSTED: expanded compilation count budget exceeded");
    assert_eq!(host.lookups, 8);
    assert_eq!((&refusal.trail[0].manifest, &refusal.trail[0].site), (&files[8], &Site::Cell(0)));
}

#[test]
fn the_bytes_of_the_root_count_towards_the_limit() {
    let files = |letters: usize| tower(constant("x".repeat(letters).into()), 2, 16);
    let bytes = files(0).into_iter().zip([256, 16, 1]).map(|(file, uses)| uses * file.to_value().size());
    let most = ((64 << 20) - bytes.sum::<usize>()) / 256;
    let is_admitted = |files: Vec<Manifest>| admit(&files[2], &mut Host::storing(&files)).is_ok();
    assert!(is_admitted(files(most)) && !is_admitted(files(most + 1)));
}

#[test]
fn a_helper_is_admitted_once_and_counted_at_every_use() {
    let files = tower(constant(value!(0)), 2, 24);
    let (mut host, mut admitter) = (Host::storing(&files), Admitter::default());
    let graph = admitter.admit(&files[2], &mut host).unwrap();
    let total = graph.expansion();
    assert_eq!((total.manifests, total.cells, total.depth), (601, 24 + 576 + 576, 2));
    let size = |level: usize| files[level].to_value().size();
    assert_eq!(total.child_bytes, 24 * size(1) + 576 * size(0));

    assert!(Arc::ptr_eq(&graph, &admitter.admit(&files[2], &mut host).unwrap()));
    assert_eq!(admitter.admit(&caller([&files[1]]), &mut host).unwrap().expansion().manifests, 26);
    assert_eq!(host.lookups, 2);
}

#[test]
fn a_known_child_is_still_refused_when_embedded_too_deeply() {
    let chain = tower(constant(value!(0)), 64, 1);
    let mut host = Host::storing(&chain);
    assert_eq!(admit(&caller([&chain[63]]), &mut host).unwrap().expansion().depth, 64);
    let refusal = admit(&caller([&chain[63], &chain[64]]), &mut host).unwrap_err();
    assert_eq!(refusal.error.code, ErrorCode::DepthExceeded);
    assert_eq!((refusal.trail.len(), &refusal.trail[0].site), (66, &Site::Cell(1)));
}

#[test]
fn expanded_bytes_are_limited() {
    let files = tower(constant("x".repeat(1_000_000).into()), 2, 9);
    assert_eq!(
        admit(&files[2], &mut Host::storing(&files)).unwrap_err().to_string(),
        "BUDGET_EXHAUSTED: expanded compilation manifest byte budget exceeded"
    );
}

#[test]
fn only_the_use_that_fetched_a_child_names_the_transport() {
    let far = constant(value!(0));
    let near = manifest(
        value!([{ "id": "a", "kind": "organism", "manifest": far.digest(), "via": "post" }]),
        value!([]),
    );
    let root = caller([&near, &near]);
    let (mut host, mut admitter) = (Host::storing(&[near]), Admitter::default());
    assert_eq!(
        admitter.admit(&root, &mut host).unwrap_err().error.message,
        format!(r#"cell "a": transport "post" has no bundle rooted at {}"#, far.digest())
    );

    host.post.insert(far);
    let child = |graph: &Graph, index: usize| graph.nodes()[index].child.clone().unwrap();
    let transports =
        |graph: Arc<Graph>| [0, 1].map(|index| child(&child(&graph, index).graph, 0).fetched_via);
    assert_eq!(transports(admitter.admit(&root, &mut host).unwrap()), [Some("post".into()), None]);
    assert_eq!(transports(admitter.admit(&root, &mut host).unwrap()), [None, None]);
}

#[test]
fn a_fault_in_a_child_is_traced_from_the_root() {
    let edges = value!([edge(("a", "value"), ("b", "value")), edge(("a", "value"), ("c", "nowhere"))]);
    let files = [constant(value!(0)), manifest(echoes(&["a", "b", "c"]), edges)];
    let refusal = admit(&caller(&files), &mut Host::storing(&files)).unwrap_err();
    let trail: Vec<_> =
        refusal.trail.iter().map(|place| (&place.site, place.cell_id().unwrap().as_str())).collect();
    assert_eq!(trail, [(&Site::Cell(1), "call-1"), (&Site::Edge(1), "c")]);
    assert_eq!(refusal.trail[1].manifest, files[1]);
}

#[test]
fn a_cycle_is_blamed_on_a_cell_that_lies_on_it() {
    let edges = [("b", "a"), ("c", "b"), ("b", "c")].map(|(from, to)| edge((from, "value"), (to, "value")));
    let refusal =
        admit(&manifest(echoes(&["a", "b", "c"]), edges.to_vec().into()), &mut Host::default()).unwrap_err();
    assert_eq!((refusal.error.code, &refusal.trail[0].site), (ErrorCode::GraphCycle, &Site::Cell(1)));
}

#[test]
fn cells_are_ordered_by_passes_and_know_their_edges() {
    let edges = value!([
        with(&edge(("b", "value"), ("a", "value")), "on", "fail"),
        edge(("b", "value"), ("c", "value"))
    ]);
    let graph = admit(&manifest(echoes(&["a", "b", "c", "d"]), edges), &mut Host::default()).unwrap();
    assert_eq!(graph.order(), [1, 2, 3, 0]);
    assert_eq!(graph.wires()[1].to, PortIndex { cell: 2, port: 0 });
    assert_eq!(graph.nodes()[2].incoming, [1]);
    assert_eq!(
        graph.nodes().iter().map(|node| node.handled).collect::<Vec<_>>(),
        [false, true, false, false]
    );
}

fn signature() -> Value {
    value!({ "inputs": { "port": "text" }, "outputs": { "height": "json" }, "effect": "read", "cost": 5, "maxOutputBytes": 1024 })
}

#[test]
fn tools_come_from_the_catalog_and_functions_hide_them() {
    let mut catalog = MemoryCatalog::default();
    for name in ["tide.v1", "echo.v1", CONTEXT_TOOL] {
        catalog.insert_tool(name, ToolSignature::parse(&signature(), &name).unwrap());
    }
    let cells = value!([
        { "id": "a", "kind": "tool", "tool": "tide.v1" },
        { "id": "b", "kind": "agent", "prompt": "", "output": { "kind": "text" }, "tools": ["tide.v1", "echo.v1", CONTEXT_TOOL] },
    ]);
    let graph = admit(&manifest(cells, value!([])), &mut catalog).unwrap();
    assert_eq!(graph.nodes()[0].outputs.to_value(), value!({ "height": { "type": "json" } }));
    let agent = &graph.nodes()[1];
    assert!(matches!(agent.callee("tide.v1"), Some(Callee::Tool(tool)) if tool.cost == 5));
    assert!(matches!(agent.callee("echo.v1"), Some(Callee::Function(_))));
    assert!(matches!(agent.callee(CONTEXT_TOOL), Some(Callee::Context)));
}

#[test]
fn tool_signatures_are_checked_and_normalised() {
    let parse = |document: Value| ToolSignature::parse(&document, &"tide").map(|tool| tool.to_value());
    assert_eq!(
        parse(signature()).unwrap().canonical(),
        r#"{"cost":5,"effect":"read","inputs":{"port":{"type":"text"}},"maxOutputBytes":1024,"outputs":{"height":{"type":"json"}}}"#
    );
    for (key, member, message) in [
        ("effect", value!("look"), r#"tide.effect must be "read" or "write""#),
        ("cost", value!(1_000_001), "tide.cost must be an integer in [0, 1000000]"),
        ("maxOutputBytes", value!(0), "tide.maxOutputBytes must be an integer in [1, 262144]"),
        (
            "outputs",
            value!({ "a": { "type": "text", "many": true } }),
            "tide.outputs.a: many is only valid on input ports",
        ),
        ("exec", value!(""), r#"tide has unknown key "exec""#),
    ] {
        assert_eq!(parse(with(&signature(), key, member)).unwrap_err().message, message);
    }
}
