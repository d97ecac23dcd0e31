//! `algalc rule`: the manual's section on a diagnostic.

use algal_compiler::{Code, Level};
use algal_contract::{Value, value};

use crate::exit::{Exit, Result, usage};
use crate::terminal::{self, Format};

const MANUAL: &str = include_str!("../../../docs/rules.md");

/// The marks in examples that need explaining away from the top of the page.
const MARKS: [(&str, &str); 2] = [
    ("\n//- ", "An example is `main.algal`, and `//- NAME` starts another file."),
    ("»×", "«TEXT»×N stands for TEXT written N times, with `#` counting from 1."),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A diagnostic's code, such as unknown-name; without one, all codes are listed
    code: Option<String>,
}

impl Args {
    pub(crate) fn run(self, format: Format) -> Result {
        let code = self.code.as_deref().map(find).transpose()?;
        match (code, format) {
            (Some(code), Format::Text) => terminal::print_text(&explanation(code)),
            (Some(code), Format::Json) => terminal::print_json(&describe(code)),
            (None, Format::Text) => terminal::print_text(&listing()),
            (None, Format::Json) => terminal::print_json(&Code::ALL.iter().copied().map(describe).collect()),
        }?;
        Ok(Exit::Success)
    }
}

fn find(word: &str) -> Result<Code> {
    // A code is often pasted with its surroundings, as in `error[unknown-name]:`.
    let inside = word.split(['[', ']']).nth(1).unwrap_or(word);
    let name = inside.to_lowercase().replace('_', "-");
    Ok(Code::parse(&name).ok_or_else(|| {
        let hint = nearest(&name).map(|code| format!("did you mean `{code}`? ")).unwrap_or_default();
        usage(format!("no diagnostic has the code `{word}`; {hint}`algalc rule` lists them all"))
    })?)
}

fn nearest(name: &str) -> Option<Code> {
    let distance = |code: &Code| strsim::osa_distance(name, code.as_str());
    let codes = || Code::ALL.iter().copied();
    let misspelt = codes().min_by_key(distance).filter(|code| distance(code) <= code.as_str().len() / 3);
    misspelt.or_else(|| codes().find(|code| name.len() > 2 && code.as_str().contains(name)))
}

/// What becomes of a code when nothing sets its level.
fn level(code: Code) -> &'static str {
    match code.default_level() {
        Level::Warn if code.is_lint() => "warning",
        Level::Allow if code.is_lint() => "off",
        _ => "error",
    }
}

fn section(code: Code) -> String {
    let after_heading =
        MANUAL.lines().skip_while(|line| line.strip_prefix("## ") != Some(code.as_str())).skip(1);
    let lines: Vec<&str> = after_heading.take_while(|line| !line.starts_with("## ")).collect();
    lines.join("\n").trim().to_owned()
}

fn describe(code: Code) -> Value {
    value!({ "code": code.as_str(), "level": level(code), "summary": code.summary(), "markdown": section(code) })
}

fn listing() -> String {
    let width = Code::ALL.iter().map(|code| code.as_str().len()).max().unwrap_or_default();
    let row = |code: &Code| format!("{:width$}  {:7}  {}\n", code.as_str(), level(*code), code.summary());
    Code::ALL.iter().map(row).collect::<String>() + "\n`algalc rule CODE` explains one, with examples."
}

fn explanation(code: Code) -> String {
    let section = section(code);
    let mut text = format!("{code} ({})\n\n", level(code));
    let mut in_example = false;
    for line in section.lines() {
        if line.starts_with("```") {
            in_example = !in_example;
        } else {
            let indent = if in_example && !line.is_empty() { "    " } else { "" };
            text += &format!("{indent}{line}\n");
        }
    }
    for (_, meaning) in MARKS.iter().filter(|(mark, _)| section.contains(mark)) {
        text += &format!("\n{meaning}\n");
    }
    if code.is_lint() {
        text += &format!(
            "\nThis is a lint. `// algal: allow({code})` allows it at one place, and\n\
             `{code} = \"allow\"`, \"warn\" or \"deny\" under `[lints]` in algal.toml sets its level.\n"
        );
    }
    text
}
