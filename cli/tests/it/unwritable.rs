//! Output that has nowhere to go: a clear error, and no file harmed.

use std::io;

use crate::sandbox::{INBOX, INBOX_RUN, Ran, Sandbox, files_under, pure};

/// Every write to a file fails, as on a full disk.
const NO_ROOM: &str = "trap '' XFSZ; ulimit -f 0";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_examples();
    sandbox.write("run.json", sandbox.run(&format!("algal run {INBOX_RUN}"), 0).stdout);
    sandbox.write("ugly.algal", pure("(a:text)->text", "a"));
    sandbox.write("typo.algal", pure("(order: string) -> text", "order"));
    let count = pure("() -> json", "call count using { values: [] }");
    sandbox.write("library/main.algal", format!("import count from \"std/data/count.algal\"\n{count}"));
    sandbox
}

/// Commands that make something in `folder`.
fn makers(folder: &str) -> Vec<String> {
    vec![
        format!("algalc init {folder}/new"),
        format!("algalc compile {INBOX} --out {folder}/out"),
        format!("algal diagram {INBOX} --out {folder}/out"),
        format!("algal report run.json --source {INBOX} --out {folder}/out"),
        format!("algal run {INBOX_RUN} --write --dir {folder}/.algal"),
        format!("algal process start one {INBOX_RUN} --dir {folder}/.algal"),
        format!("algal mailbox create desk --dir {folder}/.algal"),
        format!("algal demo start {folder}/demo"),
    ]
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let sandbox = sandbox();
    for line in makers("run.json") {
        let said = sandbox.run(&line, 2).stderr;
        assert!(said.contains("IO_FAILED") && said.contains("run.json/"), "{line}: {said}");
    }
}

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let sandbox = sandbox();
    let files = || {
        let paths = files_under(&sandbox.path("")).into_iter();
        paths.map(|path| (std::fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    let before = files();
    let rewriters = [
        ("algalc fmt ugly.algal", 1),
        ("algal fmt --write ugly.algal", 2),
        ("algalc check --fix typo.algal", 2),
        ("algalc vendor library", 2),
    ];
    let makers = makers(".");
    for (line, status) in makers.iter().map(|line| (line.as_str(), 2)).chain(rewriters) {
        let Ran { stdout, stderr } = Ran::of(&mut sandbox.command_after(NO_ROOM, line), status);
        assert!(format!("{stdout}{stderr}").contains("File too large"), "{line}: {stdout}{stderr}");
        assert!(files() == before, "{line} changed a file");
    }
}

#[test]
fn a_full_standard_output_is_an_error_and_a_closed_one_is_not() {
    let sandbox = sandbox();
    let closed = || io::pipe().unwrap().1;
    for line in [
        "algal --help",
        "algalc --version",
        "algalc completions bash",
        "algalc rule",
        &format!("algalc check {INBOX}"),
        &format!("algalc bounds {INBOX}"),
        &format!("algalc compile {INBOX}"),
        &format!("algalc diagram {INBOX}"),
        &format!("algal run {INBOX_RUN}"),
        &format!("algal verify run.json {INBOX}"),
        &format!("algal report run.json --source {INBOX}"),
        "algal process pending",
        "algal mailbox list",
    ] {
        let said = Ran::of(&mut sandbox.command_after(&format!("{NO_ROOM}; exec > out"), line), 2).stderr;
        assert!(said.contains("cannot write to standard output"), "{line}: {said}");
        Ran::of(sandbox.command(line).stdout(closed()).stderr(closed()), 0);
    }
}

#[test]
fn a_demo_that_met_a_full_disk_can_be_tried_again() {
    let sandbox = Sandbox::new();
    for line in ["algal demo start review", "algal demo prove proof"] {
        let said = Ran::of(&mut sandbox.command_after(NO_ROOM, line), 2).stderr;
        assert!(said.contains("File too large") && said.matches("can be run again").count() == 1, "{said}");
        sandbox.run(line, 0);
    }
    // Here the model has answered, and only the page cannot be written.
    let mut start = sandbox.command("algal demo start late");
    let brief =
        r#"cat > /dev/null; mkdir late/report.html; echo '{"title":"a","summary":"b","recommendation":"c"}'"#;
    let said = Ran::of(start.args(["--executor-cmd", brief]), 2).stderr;
    assert!(said.contains("late is kept") && said.contains("demo inspect"), "{said}");
    std::fs::remove_dir(sandbox.path("late/report.html")).unwrap();
    sandbox.run("algal demo inspect late", 0);
}
