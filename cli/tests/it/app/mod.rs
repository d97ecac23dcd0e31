//! The two applications of `examples/`, with a new operating-system process for each step.

mod commands;
mod crashes;
mod inventory;
mod workspace;

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use algal_contract::{Value, json};

use crate::sandbox::{Ran, Sandbox, at, files_under, list_at, repository, text_at};

/// Stands before each tool and model, so that a test need not take the application's word for what was called.
const LOGGER: &str = r#"name=${2##*/}; name=${name%.py}
[ -e "$name.hold" ] && exit 75
IFS= read -r request
answer=$(printf '%s' "$request" | "$1" -S "$2") || exit
printf '{"name": "%s", "request": %s, "answer": %s}\n' "$name" "$request" "$answer" >> calls.log
printf '%s' "$answer"
"#;

/// A version manager's `python3` can take longer to start than a tool takes to run.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    Ran::of(Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]), 0).stdout
});

/// A copy of one example, whose tools and models keep a log.
struct App(Sandbox);

/// One line of that log.
#[derive(Clone, Debug, PartialEq)]
struct Call {
    /// That of its script.
    name: String,
    request: Value,
    answer: Value,
}

impl App {
    fn of(example: &str) -> App {
        let (sandbox, folder) = (Sandbox::new(), repository().join("examples").join(example));
        for file in files_under(&folder) {
            sandbox.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        sandbox.write("logger.sh", LOGGER);
        sandbox.write("calls.log", "");
        let app = App(sandbox);
        app.edit("algal.toml", "\"python3 ", &format!("\"sh logger.sh '{}' ", *PYTHON));
        app
    }

    /// With its store, its log and the modes of its files.
    fn copy(&self) -> App {
        let copy = Sandbox::new();
        Ran::of(self.0.spawner("cp").arg("-Rp").arg(".").arg(copy.path("")), 0);
        App(copy)
    }

    #[track_caller]
    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.0.read(file);
        assert!(text.contains(old), "no `{old}` in {file}");
        self.0.write(file, text.replace(old, new));
    }

    /// `line` is what follows `algal app`, less the folder.
    fn command(&self, line: &str) -> Command {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        self.0.command(&format!("algal app {verb} . {rest} --json"))
    }

    #[track_caller]
    fn ask(&self, line: &str) -> Value {
        Ran::of(&mut self.command(line), 0).json()
    }

    fn calls(&self) -> Vec<Call> {
        let call = |line: Value| Call {
            name: text_at(&line, "name"),
            request: at(&line, "request"),
            answer: at(&line, "answer"),
        };
        self.0.read("calls.log").lines().map(|line| call(json::parse(line).unwrap())).collect()
    }

    /// One input of each call of a tool.
    fn inputs(&self, tool: &str, input: &str) -> Vec<String> {
        let own = self.calls().into_iter().filter(|call| call.name == tool);
        own.map(|call| text_at(&call.request, &format!("inputs.{input}"))).collect()
    }

    /// Exports the history, and verifies it where nothing else is left.
    fn verify_alone(self) {
        let head = text_at(&self.ask("status"), "head");
        self.0.run("algal app export . --out history.json", 0);
        let elsewhere = Sandbox::new();
        elsewhere.write("history.json", self.0.read("history.json"));
        drop(self);
        assert_eq!(text_at(&elsewhere.run("algal app verify history.json --json", 0).json(), "head"), head);
    }
}

/// The text at `member` in each item of a list.
#[track_caller]
fn column(value: &Value, path: &str, member: &str) -> Vec<String> {
    list_at(value, path).iter().map(|item| text_at(item, member)).collect()
}

/// The status of the goal, and that of the procedure. Each example has one of either.
#[track_caller]
fn statuses(account: &Value) -> [String; 2] {
    ["goals.0.status", "procedures.0.status"].map(|path| text_at(account, path))
}

#[test]
fn both_pass_their_checks_and_their_own_tests() {
    let sandbox = Sandbox::with_examples();
    for command in ["check --deny-warnings", "fmt --check", "test"] {
        sandbox.run(&format!("algalc {command} examples/workspace examples/inventory"), 0);
    }
}
