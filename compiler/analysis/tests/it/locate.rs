//! From paths in receipts to places in source.

use algal_analysis::{Located, Questions, Site};
use algal_compiler::{Compiler, Dialect};

use crate::fixture::project;

const PROJECT: &str = r#"import leaf from "./leaf.algal"
import twin from "./twin.algal"
import middle from "./middle.algal"
program main(go: json, rows: json) -> json {
  budget { max_agent_calls: 0 }
  let all = each middle over row in rows using {} max_items 12
  return if go { call leaf using {} } else { call twin using {} }
}
//- middle.algal
import leaf from "./leaf.algal"
program middle(row: json) -> json { budget { max_agent_calls: 0 } return call leaf using {} }
//- leaf.algal
program leaf() -> json { budget { max_agent_calls: 0 } return 1 / 0 }
//- twin.algal
program leaf() -> json { budget { max_agent_calls: 0 } return 1/0 }
"#;

fn shown(compiler: &Compiler, site: Option<&Site>) -> String {
    site.map_or("nowhere".into(), |site| {
        format!("{}: {}", site.source, &compiler.text(&site.source).unwrap()[site.cell.range])
    })
}

/// Each frame, then the cell.
fn route(path: &str) -> Vec<String> {
    let compiler = project(PROJECT);
    let Located { site, frames, .. } = compiler.locate("main.algal", path).unwrap();
    let frames = frames.iter().map(|frame| {
        let caller = shown(&compiler, frame.caller.as_ref());
        format!("{} {} {:?} {caller}", frame.path, frame.kind.as_str(), frame.index)
    });
    frames.chain([shown(&compiler, site.as_ref())]).collect()
}

#[test]
fn a_path_leads_through_each_and_call() {
    assert_eq!(
        route("b1-all-each/i11/result/result"),
        [
            "b1-all-each/i11 each Some(11) main.algal: each middle over row in rows using {} max_items 12",
            "b1-all-each/i11/result call None middle.algal: call leaf using {}",
            "leaf.algal: 1 / 0"
        ]
    );
}

#[test]
fn a_wrapper_has_a_frame_and_no_place() {
    let outer = "branch-1-arm-1 call None main.algal: call leaf using {}";
    assert_eq!(route("branch-1-arm-1/call"), [outer, "nowhere"]);
    assert_eq!(
        route("branch-1-arm-1/call/result"),
        [outer, "branch-1-arm-1/call call None nowhere", "leaf.algal: 1 / 0"]
    );
}

#[test]
fn files_with_one_digest_are_told_apart() {
    let compiler = project(PROJECT);
    let digest = compiler.compile("leaf.algal", Dialect::Extended).program.unwrap().manifest.digest();
    for (arm, file) in [(1, "leaf.algal"), (2, "twin.algal")] {
        let located = compiler.locate("main.algal", &format!("branch-1-arm-{arm}/call/result")).unwrap();
        assert_eq!(located.frames[1].manifest_digest, digest);
        assert_ne!(located.frames[0].manifest_digest, digest);
        assert_eq!(located.site.unwrap().source, file);
    }
}

#[test]
fn a_path_that_names_no_cell_has_no_place() {
    let compiler = project(PROJECT);
    let items =
        ["i12", "i01", "i+1", "i-1", "i", "r0", "result"].map(|item| format!("b1-all-each/{item}/result"));
    let others =
        ["", "/", "nope", "result/", "/result", "result/result", "b1-all-each/i0", "b1-all-each/i0/é"];
    for path in items.iter().map(String::as_str).chain(others) {
        assert!(compiler.locate("main.algal", path).is_none(), "{path}");
    }
}
