//! The standard library from the command line, and `algalc vendor`.

use std::fs;

use crate::sandbox::{Sandbox, at, text_at};

const VOTE: &str = r#"import vote from "std/judge/majority_vote.algal" // é
import top from "std/data/top_k.algal"

program main(items: [json]) -> json {
  budget { max_agent_calls: 5 }
  let best = call top using { items, field: "n", k: 1 }
  return call vote using { question: "Good?", material: best, options: ["yes", "no"], samples: 3 }
}
"#;
const COPIES: [&str; 3] =
    ["vendor/std/data/count.algal", "vendor/std/data/top_k.algal", "vendor/std/judge/majority_vote.algal"];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", VOTE);
    sandbox
}

fn everything(sandbox: &Sandbox) -> Vec<(String, Vec<u8>)> {
    let files =
        walkdir::WalkDir::new(sandbox.path("")).sort_by_file_name().into_iter().map(|item| item.unwrap());
    let files = files.filter(|item| item.file_type().is_file());
    files.map(|item| (item.path().display().to_string(), fs::read(item.path()).unwrap())).collect()
}

#[track_caller]
fn refuses_to_vendor(sandbox: &Sandbox, status: i32, words: &str) {
    let before = everything(sandbox);
    let stderr = sandbox.run("algalc vendor", status).stderr;
    assert!(stderr.contains(words), "{stderr}");
    assert!(everything(sandbox) == before, "something was written");
}

#[test]
fn reports_name_library_files_by_key_from_any_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("app/main.algal", VOTE);
    sandbox.record_with_no_executor("app/main.algal", "--arg-json items=[{}]");
    for line in [
        "algal diagnose run.json --source app/main.algal --format text",
        "algal dependencies app/main.algal --format text",
        "algal lock app/main.algal",
    ] {
        let report = sandbox.run(line, 0).stdout;
        assert!(report.contains("std:data/top_k.algal") && !report.contains("/std:"), "{line}\n{report}");
    }
}

#[test]
fn a_lock_holds_library_programs_to_their_manifests_alone() {
    let sandbox = project();
    let lock = sandbox.run("algal lock main.algal", 0);
    assert_eq!(text_at(&lock.json(), "units.1.source"), "std:data/count.algal");
    let reworded =
        lock.stdout.replace(&text_at(&lock.json(), "units.1.sourceDigest"), &format!("sha256:{:064}", 0));
    sandbox.write("lock.json", reworded);
    sandbox.run("algal lock main.algal --verify lock.json", 0);
    sandbox.write("main.algal", VOTE.replace("// é", ""));
    let drift = at(&sandbox.run("algal lock main.algal --verify lock.json", 1).json(), "drift").to_string();
    assert!(drift.contains("main.algal") && !drift.contains("std:"), "{drift}");
}

#[test]
fn fix_mends_a_misspelt_library_path_and_writes_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", VOTE.replace("majority_vote", "majority-vote"));
    sandbox.run("algalc check --fix --deny-warnings", 0);
    assert_eq!(sandbox.read("main.algal"), VOTE);
    assert_eq!(everything(&sandbox).len(), 1);
}

#[test]
fn vendoring_copies_what_is_used_and_keeps_the_digest() {
    let sandbox = project();
    let digest = sandbox.run("algal digest main.algal", 0).stdout;
    let report = sandbox.run("algalc vendor --format json", 0);
    assert_eq!(at(&report.json(), "copied"), COPIES.into_iter().collect());
    assert_eq!((text_at(&report.json(), "rewritten.0").as_str(), report.stderr.as_str()), ("main.algal", ""));
    assert_eq!(sandbox.read("main.algal"), VOTE.replace("\"std/", "\"./vendor/std/"));
    assert_eq!(sandbox.read(COPIES[0]), algal_compiler::stdlib::find("std:data/count.algal").unwrap().text());
    assert_eq!(sandbox.run("algal digest main.algal", 0).stdout, digest);
    assert_eq!(everything(&sandbox).len(), 4);
    sandbox.run("algalc check --deny-warnings", 0);
    assert_eq!(sandbox.run("algalc vendor", 0).stdout, "nothing imports from `std/`\n");
}

#[test]
fn vendoring_keeps_crlf_and_a_byte_order_mark() {
    let sandbox = Sandbox::new();
    let saved = format!("\u{feff}{}", VOTE.trim_end().replace('\n', "\r\n"));
    sandbox.write("main.algal", &saved);
    sandbox.run("algalc vendor main.algal", 0);
    assert_eq!(sandbox.read("main.algal"), saved.replace("\"std/", "\"./vendor/std/"));
}

#[test]
fn imported_files_are_rewritten_and_copies_go_under_the_root() {
    let sandbox = Sandbox::new();
    sandbox.write("app/algal.toml", "");
    sandbox.write("app/lib/vote.algal", VOTE);
    sandbox.write("app/other.algal", VOTE);
    let main = "import vote from \"./lib/vote.algal\"\nprogram p() -> json { budget { max_agent_calls: 0 } return 1 }";
    sandbox.write("app/main.algal", main);
    assert_eq!(sandbox.run("algalc vendor app/main.algal", 0).stderr, "");
    assert_eq!(sandbox.read("app/lib/vote.algal"), VOTE.replace("\"std/", "\"../vendor/std/"));
    assert_eq!([sandbox.read("app/main.algal"), sandbox.read("app/other.algal")], [main, VOTE]);
    sandbox.run("algalc check app/lib/vote.algal", 0);
}

#[test]
fn a_program_that_now_needs_its_root_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("jobs/main.algal", VOTE);
    let stderr = sandbox.run("algalc vendor", 0).stderr;
    assert!(stderr.starts_with("warning: jobs/main.algal now imports from above"), "{stderr}");
}

#[test]
fn an_earlier_copy_is_kept_and_an_edited_one_stops_everything() {
    let sandbox = project();
    sandbox.run("algalc vendor", 0);
    sandbox.write("second.algal", VOTE);
    let copy = sandbox.read(COPIES[0]);
    sandbox.write(COPIES[0], format!("{copy}// Mine.\n"));
    refuses_to_vendor(&sandbox, 2, "vendor/std/data/count.algal differs from std:data/count.algal");
    sandbox.write(COPIES[0], copy.replace('\n', "\r\n"));
    assert_eq!(sandbox.run("algalc vendor", 0).stdout, "rewrote second.algal\nevery digest is unchanged\n");
    assert_eq!(sandbox.read(COPIES[0]), copy.replace('\n', "\r\n"));
}

#[test]
fn one_broken_program_stops_everything() {
    let sandbox = project();
    sandbox.write("second.algal", VOTE.replace("top_k", "best"));
    refuses_to_vendor(&sandbox, 1, "the standard library has no program");
}

#[test]
fn a_file_that_would_outgrow_its_limit_stops_everything() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", VOTE.to_owned() + &" ".repeat(algal_compiler::MAX_FILE_BYTES - VOTE.len()));
    refuses_to_vendor(&sandbox, 2, "main.algal would no longer compile");
}

#[test]
fn a_copy_that_cannot_be_written_stops_everything() {
    let sandbox = project();
    sandbox.write("vendor/std/judge", "a file, where a folder must go");
    refuses_to_vendor(&sandbox, 2, "majority_vote.algal cannot be written");
}

#[cfg(unix)]
#[test]
fn vendoring_follows_no_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = project();
    fs::create_dir(sandbox.path("elsewhere")).unwrap();
    symlink("elsewhere", sandbox.path("vendor")).unwrap();
    refuses_to_vendor(&sandbox, 2, "symbolic link");
    fs::remove_file(sandbox.path("vendor")).unwrap();
    fs::set_permissions(sandbox.path("main.algal"), fs::Permissions::from_mode(0o640)).unwrap();
    sandbox.run("algalc vendor", 0);
    assert_eq!(fs::metadata(sandbox.path("main.algal")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn no_file_can_pass_for_a_library_program() {
    let sandbox = Sandbox::new();
    sandbox.write("std:data/count.algal", "not a program");
    let stderr = sandbox.run("algalc check", 2).stderr;
    assert!(stderr.contains("names the standard library"), "{stderr}");
}

#[test]
fn the_library_passes_its_own_tests() {
    let sandbox = Sandbox::new();
    for program in algal_compiler::stdlib::PROGRAMS {
        sandbox.write(program.path(), program.text());
    }
    let tests: usize =
        algal_compiler::stdlib::PROGRAMS.iter().map(|each| each.text().matches("\ntest \"").count()).sum();
    let report = sandbox.run("algalc test", 0).stdout;
    assert!(report.contains(&format!("{tests} passed")), "{report}");
}

#[test]
fn a_caller_fits_the_default_budget_and_answers_for_what_it_imports() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.algal",
        r#"import cut from "std/text/chunk_lines.algal"
import summarise from "std/write/summarise_parts.algal"
import ask from "std/judge/yes_no.algal"
import propose from "std/review/propose.algal"

program digest(report: text, out: cap "mailbox-send", box: cap "mailbox-receive") -> text {
  budget { max_agent_calls: 10 }
  let parts = call cut using { content: report, max_length: 3 }
  let summary = call summarise using { parts, max_words: 50 }
  let safe = call ask using { question: "Fit to publish?", material: summary, min_confidence: 0.9 }
  return match safe.answer {
    yes => summary,
    no => "Withheld",
    unsure => {
      let decision = call propose using { proposal: summary, outbox: out, inbox: box }
      yield if decision.status == "approved" { summary } else { decision.note }
    },
  }
}

test "doubt goes to a person" using { report: "one\ntwo" } {
  answer summarise.part_summary with "1", "2"
  answer summarise.whole_summary with "1 and 2"
  answer ask.probability_of_yes with 0.6
  answer propose.send with { id: "p" }
  answer propose.receive with wait, { id: "m", message: { proposal: "p", approved: true } }
  expect result == "1 and 2"
}
"#,
    );
    sandbox.run("algalc check --deny-warnings", 0);
    assert!(sandbox.run("algalc test", 0).stdout.contains("1 passed"));
}
