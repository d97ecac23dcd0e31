//! What must hold of every program, and what may never change.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use algal_compiler::{Compiler, Settings};
use algal_stdlib::PROGRAMS;

use crate::{comment, compile, declaration, stated};

/// Lines of `PATH DIGEST`. A new program adds one; none is ever changed or removed.
const PINS: &str = include_str!("digests.txt");

#[test]
fn published_programs_keep_their_digests() {
    let pinned: BTreeMap<&str, String> = PINS
        .lines()
        .map(|line| line.split_once(' ').map(|(path, pin)| (path, pin.into())).unwrap())
        .collect();
    let digest = |key| compile(key).manifest.digest().to_string();
    let now: BTreeMap<&str, String> = PROGRAMS.iter().map(|each| (each.path(), digest(each.key()))).collect();
    let moved: Vec<_> = now.iter().filter(|(path, digest)| pinned.get(*path) != Some(digest)).collect();
    assert!(moved.is_empty(), "a changed program needs a new name, and a new one a pin: {moved:#?}");
    assert_eq!(now.len(), pinned.len(), "a published program is gone");
}

#[test]
fn the_table_holds_every_file_in_order() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|item| item.unwrap().into_path());
    let files: Vec<_> = files.filter(|path| path.extension() == Some("algal".as_ref())).collect();
    assert_eq!(files, PROGRAMS.iter().map(|program| folder.join(program.path())).collect::<Vec<_>>());
    for (file, program) in files.iter().zip(PROGRAMS) {
        assert_eq!(fs::read_to_string(file).unwrap(), program.text());
        assert_eq!(declaration(program).name().unwrap().text(), file.file_stem().unwrap().to_str().unwrap());
    }
}

/// Under its own keys the library gets no lints, so this checks it as the project that vendoring makes.
#[test]
fn copies_have_no_lints_and_the_same_digests() {
    let copies = Compiler::new(PROGRAMS.iter().map(|each| (each.path(), each.text())).collect::<Vec<_>>());
    for program in PROGRAMS {
        let checked = copies.check(program.path(), &Settings::default());
        assert!(checked.diagnostics.is_empty(), "{:#?}", checked.diagnostics);
        assert_eq!(checked.program.unwrap().manifest.digest(), compile(program.key()).manifest.digest());
    }
}

#[test]
fn comments_state_the_inferred_cost() {
    let counted = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    for program in PROGRAMS {
        let bounds = compile(program.key()).bounds;
        let (calls, steps) = (counted(bounds.agent_calls, "agent call"), counted(bounds.steps, "step"));
        let cost = format!("{calls}, {steps}, {}.", counted(bounds.depth + 1, "level"));
        assert_eq!(stated(program, "Cost: "), cost, "{}", program.key());
    }
}

#[test]
fn every_parameter_is_described_and_every_program_has_tests() {
    for program in PROGRAMS {
        let comment = comment(program);
        let described =
            comment.lines().filter_map(|line| Some(line.strip_prefix("- `")?.split_once("`: ")?.0));
        let parameters = compile(program.key()).parameters;
        assert!(described.eq(parameters.iter().map(|each| each.name.as_str())), "{}", program.key());
        assert!(algal_syntax::parse(program.text()).root().tests().count() >= 2, "{}", program.key());
    }
}
