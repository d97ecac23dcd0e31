//! Every command in the README and in the skill is run, and every reply fits its published schema.

use std::collections::BTreeSet;

use boon::{Compiler, Schemas};
use serde_json::Value;

use crate::lab::Lab;

const README: &str = include_str!("../../README.md");
const SKILL: &str = include_str!("../../platonik-play/SKILL.md");

/// Follows a page in one new folder, and gives each command with what it printed.
///
/// A `sh` block holds commands, a `text` block lines that the last of them printed, and a block with `file=` a file.
fn follow(lab: &Lab, page: &str) -> Vec<(String, String)> {
    let mut ran: Vec<(String, String)> = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        match (info.trim(), info.trim().split_once("file=")) {
            ("sh", _) => ran.extend(body.lines().map(|line| {
                let line =
                    line.strip_prefix("platonik ").unwrap_or_else(|| panic!("`{line}` cannot be tested"));
                (line.to_owned(), lab.text(line))
            })),
            ("text", _) => {
                let (line, printed) = ran.last().unwrap();
                for shown in body.lines().filter(|shown| *shown != "...") {
                    assert!(
                        printed.lines().any(|it| it == shown),
                        "`{line}` did not print\n{shown}\nin\n{printed}"
                    );
                }
            }
            (_, Some((_, file))) => lab.write(file, body),
            _ => panic!("a block of `{info}` is not tested"),
        }
    }
    ran
}

fn check_fits(lab: &Lab, schema: &str, document: &Value) {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:schema", lab.ok(&format!("schema {schema}"))).unwrap();
    let index = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas.validate(document, index).unwrap_or_else(|error| panic!("{schema}: {error:#}"));
}

#[test]
fn the_readme_prints_what_it_shows() {
    let lab = Lab::empty();
    follow(&lab, README);
    assert!(
        lab.read("moth.svg").lines().eq(include_str!("../../moth.svg").lines()),
        "moth.svg is out of date"
    );
}

#[test]
fn the_skill_plays_the_whole_loop_with_every_command() {
    let lab = Lab::empty();
    let ran = follow(&lab, SKILL).into_iter().filter(|(line, _)| line != "--version");
    let replies: Vec<Value> = ran.map(|(_, printed)| serde_json::from_str(&printed).unwrap()).collect();
    for reply in &replies {
        check_fits(&lab, "reply", reply);
        check_fits(&lab, reply["command"].as_str().unwrap(), &reply["result"]);
    }
    check_fits(&lab, "reply", &lab.reply("inspect nobody"));
    check_fits(&lab, "expedition", &serde_json::from_str(&lab.read("expedition.json")).unwrap());

    let seen = |pointer: &str| -> BTreeSet<_> {
        replies.iter().filter_map(|it| it.pointer(pointer)?.as_str()).collect()
    };
    let guide = lab.ok("schema");
    assert_eq!(
        seen("/command"),
        guide["commands"].as_array().unwrap().iter().filter_map(|it| it["name"].as_str()).collect()
    );
    assert_eq!(seen("/result/status"), ["capped", "complete", "paused"].into());
    assert_eq!(seen("/result/comparisons/0/finding"), ["confirmed", "refuted"].into());
    assert!(seen("/result/outcome/ending").is_superset(&["sorted", "stalled"].into()));
}

#[test]
fn every_flag_that_a_page_mentions_exists() {
    let guide = Lab::empty().ok("schema")["commands"].to_string() + "\"--json\"--dir\"--version\"--help\"";
    let is_in_flag = |it: char| it.is_ascii_lowercase() || it == '-';
    let words = [README, SKILL].into_iter().flat_map(|page| page.split(move |it| !is_in_flag(it)));
    for flag in words.filter(|word| word.starts_with("--") && !word.ends_with('-') && *word != "--release") {
        assert!([" ", "\""].iter().any(|end| guide.contains(&format!("\"{flag}{end}"))), "{flag}");
    }
}
