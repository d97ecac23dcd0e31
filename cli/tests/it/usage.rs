//! Help, mistakes on the command line, and readers that leave.

use std::io;

use crate::sandbox::{INBOX_RUN, Ran, Sandbox, pure, text_at};

#[test]
fn every_command_has_a_description_and_an_example() {
    let sandbox = Sandbox::new();
    for binary in ["algal", "algalc"] {
        let help = sandbox.run(&format!("{binary} --help"), 0).stdout;
        let listed =
            help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let commands: Vec<_> = listed.filter_map(|line| line.trim().split_once("  ")).collect();
        assert!(commands.len() > 2, "{help}");
        for (names, description) in commands.into_iter().filter(|(names, _)| *names != "help") {
            let name = names.split(',').next().unwrap();
            let help = sandbox.run(&format!("{binary} {name} --help"), 0).stdout;
            assert!(help.starts_with(description.trim()), "{help}");
            assert!(help.contains(&format!("Example:\n  {binary} {name}")), "{help}");
        }
    }
}

#[test]
fn mistakes_end_with_a_usage_error() {
    let sandbox = Sandbox::new();
    sandbox.refuses("algal run main.algal --respones r.json", "PARSE_FAILED", &["usage: ", "--respones"]);
    sandbox.refuses("algal check", "PARSE_FAILED", &["usage: ", "<PROGRAM>"]);
    sandbox.refuses("algal rnu", "PARSE_FAILED", &["usage: ", "rnu"]);
    sandbox.refuses("algal", "PARSE_FAILED", &["usage: "]);
    sandbox.refuses("algal store get abc", "PARSE_FAILED", &["usage: ", "sha256:"]);
    sandbox.run("algalc check main.algal --nonsense", 2);
}

#[test]
fn a_repeated_flag_keeps_its_last_value() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("() -> text", r#""hi""#));
    assert_eq!(sandbox.run("algal run main.algal --format json --format text", 0).stdout, "hi\n");
}

#[test]
fn the_version_is_json_however_it_is_asked_for() {
    let sandbox = Sandbox::new();
    let version = sandbox.run("algal version", 0).json();
    assert_eq!(text_at(&version, "contract"), "algal.organism.v1");
    assert_eq!(sandbox.run("algal --version", 0).json(), version);
    assert_eq!(text_at(&sandbox.run("algal doctor", 0).json(), "version"), text_at(&version, "version"));
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let sandbox = Sandbox::with_examples();
    let closed = || io::pipe().unwrap().1;
    for (line, status) in [
        (&*format!("algal run {INBOX_RUN} --write"), 0),
        ("algal --help", 0),
        ("algal nonsense", 2),
        ("algalc check examples/misspelt-name/main.algal", 1),
    ] {
        Ran::of(sandbox.command(line).stdout(closed()).stderr(closed()), status);
    }
}
