//! A temporary folder in which to run the binaries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use algal::Runtime;
use algal::store::{Database, MemoryStore};
use algal_contract::{Bundle, Receipt, Value, json, value};

pub(crate) const INBOX: &str = "examples/inbox/main.algal";
/// The program, arguments and answers of the `inbox` example.
pub(crate) const INBOX_RUN: &str =
    "examples/inbox/main.algal --args examples/inbox/args.json --responses examples/inbox/responses.json";

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A program with no model calls around one expression.
pub(crate) fn pure(signature: &str, result: &str) -> String {
    format!("program p{signature} {{\n  budget {{ max_agent_calls: 0 }}\n  return {result}\n}}\n")
}

/// A manifest with these members.
pub(crate) fn manifest(members: &str) -> String {
    format!(r#"{{"contract":"algal.organism.v1","key":"organism:test","name":"Test",{members}}}"#)
}

/// The member at a path such as `work.steps` or `runs.0.digest`.
#[track_caller]
pub(crate) fn at(value: &Value, path: &str) -> Value {
    let found = path.split('.').try_fold(value, |value, step| match value {
        Value::List(list) => list.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    });
    found.unwrap_or_else(|| panic!("no {path} in {value}")).clone()
}

#[track_caller]
pub(crate) fn text_at(value: &Value, path: &str) -> String {
    at(value, path).as_str().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn list_at(value: &Value, path: &str) -> Vec<Value> {
    at(value, path).as_list().unwrap().to_vec()
}

/// The screen of a new terminal, and the end that a command is given. Once that is closed, reading the screen fails.
#[cfg(unix)]
pub(crate) fn terminal() -> (fs::File, std::os::fd::OwnedFd) {
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(ptsname(&screen, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
    (screen.into(), terminal)
}

pub(crate) fn with_files(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| sandbox.write(name, text));
    sandbox
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub(crate) fn with_examples() -> Sandbox {
        let sandbox = Sandbox::new();
        for file in files_under(&repository().join("examples")) {
            let name = file.strip_prefix(repository()).unwrap();
            sandbox.write(name.to_str().unwrap(), fs::read(&file).unwrap());
        }
        sandbox
    }

    /// The program of `compiler/diagram/tests/runs/helpdesk`, whose agent meets every setback, and its `run.json`.
    pub(crate) fn with_helpdesk() -> Sandbox {
        let sandbox = Sandbox::new();
        for file in files_under(&repository().join("compiler/diagram/tests/runs/helpdesk")) {
            sandbox.write(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        let run = sandbox.run("algal run main.algal --args args.json --responses responses.json", 0);
        sandbox.write("run.json", run.stdout);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn store(&self) -> Database {
        Database::at(self.path(".algal"))
    }

    /// Damages the store with a statement that must change something.
    #[track_caller]
    pub(crate) fn alter(&self, sql: &str) {
        assert!(self.store().write(|tx| tx.run(sql, [])).unwrap() > 0, "{sql}");
    }

    /// A program that starts in this folder, untouched by the caller's colour settings.
    pub(crate) fn spawner(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .env_remove("OTEL_EXPORTER_OTLP_ENDPOINT")
            .env_remove("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    /// `algal` or `algalc`, then arguments separated by spaces.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.spawner(match words.next() {
            Some("algal") => env!("CARGO_BIN_EXE_algal"),
            Some("algalc") => env!("CARGO_BIN_EXE_algalc"),
            other => panic!("not one of our binaries: {other:?}"),
        });
        command.args(words);
        command
    }

    /// The same, started by a shell that first runs `setup`, such as a `ulimit`.
    #[cfg(unix)]
    pub(crate) fn command_after(&self, setup: &str, line: &str) -> Command {
        let (command, mut shell) = (self.command(line), self.spawner("sh"));
        shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh"]);
        shell.arg(command.get_program()).args(command.get_args());
        shell
    }

    #[track_caller]
    pub(crate) fn run(&self, line: &str, status: i32) -> Ran {
        Ran::of(&mut self.command(line), status)
    }

    /// Saves as `run.json` what a runtime that starts with no executor records, as the reference does.
    pub(crate) fn record_with_no_executor(&self, program: &str, arguments: &str) {
        self.write("no-answers.json", value!({}).canonical());
        let run =
            self.command(&format!("algal run {program} {arguments} --responses no-answers.json")).output();
        let scripted = Receipt::parse(&json::parse(run.unwrap().stdout).unwrap()).unwrap();
        let bundle = Bundle::parse(&self.run(&format!("algal pack {program}"), 0).json()).unwrap();
        let runtime = bundle.manifests().values().cloned().fold(Runtime::new(), Runtime::with_module);
        let blank = Receipt { effects: Vec::new(), ..scripted };
        let receipt = runtime.replay(&blank, bundle.root(), &MemoryStore::new()).unwrap();
        self.write("run.json", receipt.to_value().canonical());
    }

    /// Runs a command that cannot go on, and checks its error's code and that its message holds `words`.
    #[track_caller]
    pub(crate) fn refuses(&self, line: &str, code: &str, words: &[&str]) -> Value {
        let ran = self.run(line, 2);
        assert_eq!(ran.stdout, "");
        let error = json::parse(ran.stderr.lines().last().unwrap()).unwrap();
        assert_eq!(text_at(&error, "error"), code, "{error}");
        let message = text_at(&error, "message");
        for word in words {
            assert!(message.contains(word), "no `{word}` in: {message}");
        }
        error
    }
}

/// Every file below a folder, sorted, without hidden ones.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let shown =
        entries.filter_entry(|entry| entry.depth() == 0 || entry.file_name().as_encoded_bytes()[0] != b'.');
    shown.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

pub(crate) struct Ran {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn of(command: &mut Command, status: i32) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{command:?}\n{stdout}\n{stderr}");
        Ran { stdout, stderr }
    }

    /// Standard output, which must be one line of canonical JSON.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        let value = json::parse(&self.stdout).unwrap();
        assert_eq!(self.stdout, format!("{value}\n"));
        value
    }
}
