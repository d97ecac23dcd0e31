//! Help, mistakes on the command line, and readers that leave.

use std::io;

use crate::sandbox::{INBOX_RUN, Ran, Sandbox, pure, text_at};

/// The name and description of each command in a binary's help.
fn commands(sandbox: &Sandbox, binary: &str) -> Vec<(String, String)> {
    let help = sandbox.run(&format!("{binary} --help"), 0).stdout;
    let listed = help.lines().take_while(|line| *line != "Options:");
    let rows = listed.filter_map(|line| line.strip_prefix("  ")?.split_once("  "));
    let commands: Vec<_> = rows.map(|(name, about)| (name.into(), about.into())).collect();
    assert!(commands.len() > 2, "{help}");
    commands
}

#[test]
fn every_command_has_a_description_and_an_example() {
    let sandbox = Sandbox::new();
    for binary in ["algal", "algalc"] {
        for (name, description) in commands(&sandbox, binary) {
            let help = sandbox.run(&format!("{binary} {name} --help"), 0).stdout;
            assert!(help.starts_with(description.trim()), "{help}");
            assert!(help.contains(&format!("Example:\n  {binary} {name}")), "{help}");
        }
    }
}

#[test]
fn help_has_every_command_under_a_job_however_it_is_asked_for() {
    let sandbox = Sandbox::new();
    for (binary, jobs) in [("algal", 10), ("algalc", 4)] {
        let help = sandbox.run(&format!("{binary} --help"), 0).stdout;
        let groups = help.split("\n\n").skip(2).take_while(|group| !group.starts_with("Options:"));
        assert_eq!(
            groups.filter(|group| group.lines().next().unwrap().ends_with(':')).count(),
            jobs,
            "{help}"
        );
        assert_eq!(sandbox.run(&format!("{binary} help"), 0).stdout, help);
        assert_eq!(sandbox.run(&format!("{binary} -h"), 0).stdout, help);
        assert!(sandbox.run(binary, 2).stderr.starts_with(&help));

        // The manual pages come from the same commands, and know nothing of jobs.
        sandbox.run(&format!("{binary} man-pages {binary}"), 0);
        let page = sandbox.read(&format!("{binary}/{binary}.1"));
        let commands = commands(&sandbox, binary);
        assert_eq!(
            page.lines().filter(|line| line.ends_with("(1)") && !line.ends_with("help(1)")).count(),
            commands.len()
        );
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

#[test]
fn help_lists_no_flag_that_the_command_refuses() {
    let sandbox = Sandbox::new();
    for command in ["demo", "demo start", "demo verify", "process verify-evidence"] {
        let help = sandbox.run(&format!("algal {command} --help"), 0).stdout;
        assert!(help.contains("--format") && !help.contains("--dir"), "{help}");
    }
    assert!(sandbox.run("algal process verify --help", 0).stdout.contains("--dir"));
    for line in [
        "algal --dir s demo start r",
        "algal process --dir s verify-evidence e",
        "algal process verify-evidence e --dir .algal",
    ] {
        sandbox.refuses(line, "PARSE_FAILED", &["leave out --dir"]);
    }
}

#[test]
fn a_command_of_the_other_binary_is_pointed_to() {
    let sandbox = Sandbox::new();
    for (binary, other) in [("algal", "algalc"), ("algalc", "algal")] {
        let own = commands(&sandbox, binary);
        for (name, _) in commands(&sandbox, other) {
            if own.iter().all(|(own, _)| *own != name) {
                let said = sandbox.run(&format!("{binary} {name}"), 2).stderr;
                assert!(said.contains(&format!("`{other} {name}`")) && !said.contains("similar"), "{said}");
            }
        }
    }
    assert!(!sandbox.run("algal process test", 2).stderr.contains("algalc"));
}

#[test]
fn a_file_of_another_kind_is_not_taken_for_a_broken_receipt() {
    let sandbox = Sandbox::new();
    sandbox.write("main.algal", pure("() -> json", "1"));
    for command in ["verify", "inspect", "diagnose"] {
        sandbox.refuses(&format!("algal {command} main.algal"), "PARSE_FAILED", &["main.algal is a program"]);
    }
    sandbox.run("algal process start one main.algal", 0);
    sandbox.run("algal process export one --out e.json", 0);
    sandbox.refuses("algal verify e.json", "PARSE_FAILED", &["e.json", "process verify-evidence"]);
}
