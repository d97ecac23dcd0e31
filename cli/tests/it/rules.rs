//! The examples of `docs/rules.md`, and the command that prints them.

use std::collections::BTreeSet;
use std::fs;

use algal_compiler::Code;
use algal_contract::{Value, json};

use crate::sandbox::{Sandbox, at, repository, text_at};

struct Rule {
    code: String,
    failing: String,
    fixed: String,
}

fn rules() -> Vec<Rule> {
    let page = fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let rule = |section: &str| {
        let code = section.lines().next().unwrap().to_owned();
        let example = |title: &str| {
            let start = section.split_once(&format!("\n{title}:\n\n```algal\n"));
            expand(
                start
                    .unwrap_or_else(|| panic!("{code}: no example `{title}`"))
                    .1
                    .split("```")
                    .next()
                    .unwrap(),
            )
        };
        Rule { failing: example("Failing"), fixed: example("Fixed"), code }
    };
    page.split("\n## ").skip(1).map(rule).collect()
}

/// Writes out each `«TEXT»×N`.
fn expand(example: &str) -> String {
    let Some((before, rest)) = example.split_once('«') else { return example.to_owned() };
    let (text, rest) = rest.split_once("»×").unwrap();
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let times: usize = rest[..rest.len() - after.len()].parse().unwrap();
    let indent = before.rsplit('\n').next().unwrap();
    let is_whole_line = indent.trim().is_empty() && after.starts_with('\n');
    let separator = if is_whole_line { format!("\n{indent}") } else { String::new() };
    let copies: Vec<_> = (1..=times).map(|number| text.replace('#', &number.to_string())).collect();
    format!("{before}{}{}", copies.join(&separator), expand(after))
}

/// An example in a folder of its own.
struct Project {
    sandbox: Sandbox,
    command: String,
}

impl Rule {
    fn project(&self, example: &str) -> Project {
        let given = example.lines().next().and_then(|line| line.strip_prefix("// $ "));
        let project =
            Project { sandbox: Sandbox::new(), command: given.unwrap_or("algalc check main.algal").into() };
        if project.command.contains("--baseline") {
            project.write(&self.fixed);
            project.sandbox.run(&format!("{} --update-baseline", project.command), 0);
        }
        project.write(example);
        project
    }
}

impl Project {
    fn write(&self, example: &str) {
        for file in format!("main.algal\n{example}").split("\n//- ") {
            let (name, text) = file.split_once('\n').unwrap();
            self.sandbox.write(name, text);
        }
    }

    /// Standard output, then standard error.
    fn check(&self, flags: &str) -> [String; 2] {
        let output = self.sandbox.command(&format!("{} {flags}", self.command)).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn codes(&self) -> BTreeSet<String> {
        let [report, errors] = self.check("--format json");
        let report = json::parse(&report).unwrap_or_else(|_| panic!("{}: {errors}", self.command));
        let Value::List(diagnostics) = at(&report, "diagnostics") else { panic!("{report}") };
        diagnostics.iter().map(|diagnostic| text_at(diagnostic, "code")).collect()
    }
}

#[test]
fn every_code_has_one_section_in_order() {
    let sections: Vec<_> = rules().into_iter().map(|rule| rule.code).collect();
    assert_eq!(sections, Code::ALL.iter().map(|code| code.as_str()).collect::<Vec<_>>());
}

#[test]
fn a_failing_example_gives_its_code_alone_and_a_fixed_one_is_clean() {
    let mut faults = Vec::new();
    for rule in rules() {
        let [failing, fixed] = [&rule.failing, &rule.fixed].map(|example| rule.project(example).codes());
        if failing != BTreeSet::from([rule.code.clone()]) || !fixed.is_empty() {
            faults.push(format!(
                "{}: the failing example gives {failing:?}, the fixed one {fixed:?}",
                rule.code
            ));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_code_is_drawn_as_recorded() {
    for rule in rules() {
        let [_, drawn] = rule.project(&rule.failing).check("");
        assert!(drawn.contains(&format!("[{}]", rule.code)), "{drawn}");
        insta::assert_snapshot!(rule.code, drawn, "the failing example");
    }
}

#[test]
fn a_certain_fix_removes_its_diagnostic() {
    let mut mended = Vec::new();
    for rule in rules() {
        let project = rule.project(&rule.failing);
        let before = project.sandbox.read("main.algal");
        project.check("--fix");
        if project.sandbox.read("main.algal") != before {
            assert!(!project.codes().contains(&rule.code), "{}", project.sandbox.read("main.algal"));
            mended.push(rule.code);
        }
    }
    for code in ["unknown-character", "unknown-type", "unused-import"] {
        assert!(mended.iter().any(|mended| mended == code), "{code} is not among {mended:?}");
    }
}

#[test]
fn repeats_are_written_out() {
    assert_eq!(expand("[«#, »×3]\n  «let a# = 1»×2\n"), "[1, 2, 3, ]\n  let a1 = 1\n  let a2 = 1\n");
}

#[test]
fn the_command_lists_and_explains_every_code() {
    let sandbox = Sandbox::new();
    let listing = sandbox.run("algalc rule", 0).stdout;
    for (code, line) in Code::ALL.iter().zip(listing.lines()) {
        assert!(line.starts_with(code.as_str()) && line.ends_with(code.summary()), "{line}");
        let text = sandbox.run(&format!("algalc rule {code}"), 0).stdout;
        assert_eq!(
            ["\nFailing:\n", "\nFixed:\n", "```"].map(|part| text.matches(part).count()),
            [1, 1, 0],
            "{text}"
        );
    }
    insta::assert_snapshot!("rule", sandbox.run("algalc rule unused-import", 0).stdout);
}

#[test]
fn the_command_answers_in_json() {
    let sandbox = Sandbox::new();
    let rule = sandbox.run("algalc rule work-may-run-out --format json", 0).json();
    assert_eq!(text_at(&rule, "level"), "off");
    assert!(text_at(&rule, "markdown").contains("```algal"));
    assert_eq!(text_at(&sandbox.run("algalc rule --format json", 0).json(), "0.code"), Code::ALL[0].as_str());
}

#[test]
fn a_code_is_found_as_pasted_and_suggested_when_misspelt() {
    let sandbox = Sandbox::new();
    for word in ["error[missing-arm]:", "MISSING_ARM"] {
        assert!(sandbox.run(&format!("algalc rule {word}"), 0).stdout.starts_with("missing-arm (error)"));
    }
    for (word, meant) in [("unknwon-name", "unknown-name"), ("cycle", "import-cycle")] {
        assert!(
            sandbox
                .run(&format!("algalc rule {word}"), 2)
                .stderr
                .contains(&format!("did you mean `{meant}`?"))
        );
    }
    assert!(!sandbox.run("algalc rule E0308", 2).stderr.contains("did you mean"));
}

#[cfg(unix)]
#[test]
fn colour_follows_the_terminal_and_no_color() {
    use std::io::Read;

    let rule = rules().into_iter().find(|rule| rule.code == "unknown-name").unwrap();
    let project = rule.project(&rule.failing);
    let at_a_terminal = |variables: &[(&str, &str)]| {
        let (mut screen, terminal) = crate::sandbox::terminal();
        let mut command = project.sandbox.command(&project.command);
        command.env_remove("CLICOLOR").env("TERM", "xterm").envs(variables.iter().copied());
        let mut child = command.stdout(std::process::Stdio::null()).stderr(terminal).spawn().unwrap();
        drop(command);
        let mut shown = Vec::new();
        _ = screen.read_to_end(&mut shown);
        assert_eq!(child.wait().unwrap().code(), Some(1));
        String::from_utf8(shown).unwrap().replace("\r\n", "\n")
    };
    let [_, piped] = project.check("");
    assert!(piped.contains("unknown-name") && !piped.contains('\x1b'));
    assert!(at_a_terminal(&[]).contains("\x1b["));
    assert_eq!(at_a_terminal(&[("NO_COLOR", "1")]), piped);
}
