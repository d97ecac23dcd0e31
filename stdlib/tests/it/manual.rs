//! Keeps the reference in `docs/stdlib.md` equal to the library. `UPDATE_DOCS=1` rewrites it.

use std::path::Path;
use std::{env, fs};

use algal_stdlib::{PROGRAMS, Program};
use algal_syntax::ast::AstNode;

use crate::{comment, declaration, stated};

const HEADING: &str = "## Programs\n";

#[test]
fn the_manual_lists_every_program_as_it_is() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/stdlib.md");
    let page = fs::read_to_string(&path).unwrap();
    let (introduction, _) = page.split_once(HEADING).unwrap();
    let [rows, sections]: [String; 2] = [row, section].map(|part| PROGRAMS.iter().map(part).collect());
    let current = format!(
        "{introduction}{HEADING}\n| Program | What it does | Cost |\n| --- | --- | --- |\n{rows}{sections}"
    );
    if env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/stdlib.md is out of date: run `UPDATE_DOCS=1 cargo test -p algal-stdlib`");
}

fn name(program: &Program) -> &str {
    program.path().trim_end_matches(".algal")
}

fn row(program: &Program) -> String {
    let (name, comment, cost) = (name(program), comment(program), stated(program, "Cost: "));
    let [summary, cost] = [comment.lines().next().unwrap(), &cost].map(|text| text.trim_end_matches('.'));
    format!("| [`{name}`](#{}) | {summary} | {cost} |\n", name.replace('/', ""))
}

fn section(program: &Program) -> String {
    let whole = declaration(program).syntax().to_string();
    let signature = whole[whole.find("program ").unwrap()..].split_once(" {\n").unwrap().0;
    // The records that the signature leads to; the others are the program's own business.
    let records: Vec<_> = algal_syntax::parse(program.text()).root().records().collect();
    let shown = records.iter().rev().fold(signature.to_owned(), |shown, record| {
        let name = record.name().unwrap().text().to_owned();
        let used = shown.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == name);
        if used { format!("{}\n{shown}", record.syntax()) } else { shown }
    });
    format!("\n### {}\n\n```text\n{shown}\n```\n\n{}\n", name(program), comment(program))
}
