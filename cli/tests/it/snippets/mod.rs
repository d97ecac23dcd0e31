//! Compiles every `algal` block of the manual and the specification, and checks what is claimed of it.
//!
//! | After the fence | Meaning |
//! | --- | --- |
//! | `algal` | a whole file, whose tests must pass. A line `//- NAME` starts another file |
//! | `algal shared` | strict mode must agree |
//! | `algal body` | statements. After any declarations, a line `// given a: T, …` lists their parameters |
//! | `algal file=PATH`, `algal append=PATH` | part of the page's project, which `docs.rs` builds |
//! | `json at=PATH` | that part of the last example's manifest. A step into a list is a cell's id |
//! | `text cells` | its cells, each with its kind and incoming edges |
//! | `… in=KEY` | the same, of the child with that key |
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `// error: CODE` | this line has that error. Unmarked lines have none |
//! | `let x = … // is JSON` | the value of `x` in a run |
//! | `let x = … // lowers to JSON` | the program of its cell |
//! | `// examples/…/NAME.algal`, as the first line | the rest is a stretch of that file |

mod lowered;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::pages::{Block, blocks, pages};
use crate::sandbox::{Sandbox, files_under, repository};

const ENTRY: &str = "main.algal";

type Verdict<T = ()> = Result<T, String>;

#[test]
fn every_example_is_as_its_page_says() {
    let mut faults = Vec::new();
    let mut compiled = 0;
    // The rules have a test of their own.
    for page in pages().iter().filter(|page| page.name != "docs/rules.md") {
        faults.extend(faults_of(&page.blocks).iter().map(|fault| format!("{}:{fault}", page.name)));
        compiled += page.blocks.iter().filter(|block| block.language() == "algal").count();
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
    assert!(compiled >= 40);
}

#[test]
fn a_false_claim_is_caught() {
    let lowered = "```algal body\nlet a = 1\n```\n";
    for (page, fault) in [
        ("```algal body\nlet a = b\n```", "unknown-name"),
        ("```algal body\nlet a = 1 // error: unknown-name\n```", "unknown-name"),
        ("```algal body\nlet a = b\nlet c = 1 // error: unknown-name\n```", "unknown-name"),
        ("```algal shared body\nlet a = [1][0]\n```", "extension"),
        ("```algal body\nlet a = 1 + 1 // is 3\n```", "found 2"),
        ("```algal body\nlet a = -1 // lowers to -1\n```", "neg"),
        ("```algal\n// examples/inbox/main.algal\nprogram other\n```", "is not in"),
        (&format!("{lowered}```json at=cells.b1-a.kind\n\"agent\"\n```"), "expr"),
        (&format!("{lowered}```text cells\nb1-a expr\n```"), "result"),
        (
            "```algal\nprogram p() -> json { budget { max_agent_calls: 0 } return 1 }\n\
             test \"two\" { expect result == 2 }\n```",
            "result == 2",
        ),
    ] {
        let faults = faults_of(&blocks(page));
        assert!(matches!(&faults[..], [only] if only.contains(fault)), "{page}\n{faults:?}");
    }
}

fn faults_of(blocks: &[Block]) -> Vec<String> {
    let mut example = None;
    let mut faults = Vec::new();
    for block in blocks.iter().filter(|block| block.saved_as().is_none()) {
        let verdict = if block.language() == "algal" {
            example.insert(Example::new(block)).check(block)
        } else if block.has("cells") || block.option("at").is_some() {
            lowered::compare(block, example.as_ref().expect("an example comes before its manifest"))
        } else {
            Ok(())
        };
        faults.extend(verdict.err().map(|fault| format!("{}: {fault}", block.line)));
    }
    faults
}

/// A block's files, in a folder of their own.
struct Example {
    sandbox: Sandbox,
    entry: String,
}

impl Example {
    fn new(block: &Block) -> Example {
        if let Some((path, _)) = excerpt(block) {
            let (folder, entry) = path.rsplit_once('/').unwrap();
            let (folder, sandbox) = (repository().join(folder), Sandbox::new());
            for file in files_under(&folder) {
                sandbox
                    .write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
            }
            return Example { sandbox, entry: entry.into() };
        }
        let sandbox = Sandbox::new();
        for file in format!("{ENTRY}\n{}", block.text).split("\n//- ") {
            let (name, text) = file.split_once('\n').unwrap();
            sandbox.write(name, if name == ENTRY && block.has("body") { wrap(text) } else { text.into() });
        }
        Example { sandbox, entry: ENTRY.into() }
    }

    fn check(&self, block: &Block) -> Verdict {
        let source = self.sandbox.read(&self.entry);
        if let Some((path, _)) = excerpt(block).filter(|(_, text)| !source.contains(text)) {
            return Err(format!("this text is not in {path}"));
        }
        check_errors(&self.sandbox, &self.entry, "")?;
        if block.has("shared") {
            check_errors(&self.sandbox, &self.entry, "--strict")?;
        }
        for (name, value) in claims(&source, "// is ") {
            let receipt = parse(&self.output("algal run")?)?;
            let mut cells = receipt["cells"].as_object().unwrap().iter();
            let cell = cells.find(|(id, _)| is_cell_of(id, name)).ok_or(format!("no cell for `{name}`"))?.1;
            same(value, &cell["outputs"]["out"])?;
        }
        for (name, program) in claims(&source, "// lowers to ") {
            same(program, &lowered::program_of(self, name)?)?;
        }
        if source.contains("\ntest \"") && !block.text.contains("// error: ") {
            self.output("algalc test")?;
        }
        Ok(())
    }

    /// What a command that must succeed prints for the entry file.
    fn output(&self, command: &str) -> Verdict<String> {
        let output = self.sandbox.command(&format!("{command} {}", self.entry)).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() {
            Ok(stdout)
        } else {
            Err(format!("`{command}` fails:\n{stdout}{stderr}"))
        }
    }
}

/// The file of the repository that a block's first line names, and the rest of the block.
fn excerpt(block: &Block) -> Option<(&str, &str)> {
    let (path, rest) = block.text.strip_prefix("// ")?.split_once('\n')?;
    (path.starts_with("examples/") && path.ends_with(".algal")).then_some((path, rest))
}

/// Makes a program of statements.
fn wrap(fragment: &str) -> String {
    let (declarations, parameters, statements) = match fragment.split_once("// given ") {
        Some((declarations, rest)) => {
            let (parameters, statements) = rest.split_once('\n').unwrap();
            (declarations, parameters, statements)
        }
        None => ("", "", fragment),
    };
    let budget = "budget { max_agent_calls: 64 }";
    format!("{declarations}program example({parameters}) -> json {{ {budget}\n{statements}\nreturn null }}\n")
}

/// Checks that the errors of `entry` and its imports are just those that their comments mark.
pub(crate) fn check_errors(sandbox: &Sandbox, entry: &str, flags: &str) -> Verdict {
    let output = sandbox.command(&format!("algalc check {entry} --format json {flags}")).output().unwrap();
    let report = parse(&String::from_utf8(output.stdout).unwrap())?;
    let mut errors = report["diagnostics"].as_array().unwrap().clone();
    errors.retain(|diagnostic| diagnostic["severity"] == "error");
    let place = |error: &Value| {
        let [source, code] = ["source", "code"].map(|key| error[key].as_str().unwrap());
        format!("{source}:{}: {code}", error["span"]["start"]["line"])
    };
    let (marked, found) = (marked_errors(sandbox), errors.iter().map(place).collect::<BTreeSet<_>>());
    if marked == found {
        return Ok(());
    }
    let messages: Vec<_> = errors.iter().map(|error| error["message"].to_string()).collect();
    Err(format!("marked {marked:?}, but `check {flags}` found {found:?}\n{}", messages.join("\n")))
}

fn marked_errors(sandbox: &Sandbox) -> BTreeSet<String> {
    let root = sandbox.path("");
    let mut marked = BTreeSet::new();
    for file in files_under(&root).iter().filter(|file| file.extension() == Some("algal".as_ref())) {
        let name = file.strip_prefix(&root).unwrap().display();
        for (text, line) in fs::read_to_string(file).unwrap().lines().zip(1..) {
            marked.extend(text.split_once("// error: ").map(|(_, code)| format!("{name}:{line}: {code}")));
        }
    }
    marked
}

/// Each binding whose line has this comment, with what follows the comment.
fn claims<'a>(source: &'a str, comment: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    source.lines().filter_map(move |line| {
        let (statement, claim) = line.split_once(comment)?;
        let binding = statement.trim_start().strip_prefix("let ").expect("a claim ends the line of a `let`");
        Some((binding.split([' ', ':']).next().unwrap(), claim))
    })
}

fn is_cell_of(id: &str, binding: &str) -> bool {
    let numbered = id.strip_prefix('b').map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    numbered == Some(&format!("-{}", binding.replace('_', "-")))
}

fn parse(text: &str) -> Verdict<Value> {
    serde_json::from_str(text).map_err(|error| format!("{error} in `{text}`"))
}

fn same(shown: &str, found: &Value) -> Verdict {
    if parse(shown)? == *found { Ok(()) } else { Err(format!("shown {shown}\nfound {found}")) }
}
