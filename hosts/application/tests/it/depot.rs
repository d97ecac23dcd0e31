//! A small application that ships each item which two lists name, unless a third bans it.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use algal::process::Decision;
use algal::store::Database;
use algal::{Effect, Host, Options, Reply, ToolCall, Value, value};
use algal_application::account::Account;
use algal_application::stored::{Consequence, Status, Verdict};
use algal_application::{Application, Candidate, Changed, FILE_NAME, Operation, Withdrawal};

pub(crate) const DEFINITION: &str = r#"name = "depot"

[memory.relations]
seen = ["item"]
banned = ["item"]
shipped = ["item"]

[scopes]
north = { files = ["north.txt"] }
south = { files = ["south.txt"] }
bans = { files = ["bans.txt"] }

[probes]
north = { program = "look.algal", decoder = "seen.algal", args = { file = "north.txt" }, scopes = ["north"] }
south = { program = "look.algal", decoder = "seen.algal", args = { file = "south.txt" }, scopes = ["south"] }
bans = { program = "look.algal", decoder = "banned.algal", args = { file = "bans.txt" }, scopes = ["bans"] }

[goals.stocked]
when = "seen.dl"
probes = ["north", "south"]

[procedures.ship]
when = "seen.dl"
unless = "banned.dl"
probes = ["north", "south", "bans"]
program = "ship.algal"

[evaluation.cases]
north = "cases.jsonl"
"#;

pub(crate) const LOOK: &str = r#"record Page { words: text }
read tool read(file: text) -> Page from "read.v1"
program look(file: text) -> [text] {
  budget { max_agent_calls: 0 }
  let page = call read using { file }
  return filter over word in split(page.words, " ") using word != ""
}"#;

pub(crate) const SHIP: &str = r#"record Sent { ok: boolean }
write tool send(item: text) -> Sent from "send.v1"
program ship(item: text) -> boolean {
  budget { max_agent_calls: 0 }
  let sent = call send using { item }
  return sent.ok
}"#;

/// The tool reads `=TEXT` as that text. The first `look` knows no capitals, and so fails the second case.
pub(crate) const CASES: &str = r#"{"id": "plain", "split": "train", "args": {"file": "=tea jam"}, "expect": ["tea", "jam"]}
{"id": "loud", "split": "validation", "args": {"file": "=TEA"}, "expect": ["tea"]}
{"id": "none", "split": "validation", "args": {"file": "="}, "expect": []}
{"id": "mixed", "split": "holdout", "args": {"file": "=Jam oil"}, "expect": ["jam", "oil"]}
"#;

pub(crate) fn decoder(relation: &str) -> String {
    format!(
        "record Item {{ item: text }}
        record Facts {{ {relation}: [Item] }}
        program decode(output: [text]) -> Facts {{
          budget {{ max_agent_calls: 0 }}
          return {{ {relation}: map over item in output using {{ item }} }}
        }}"
    )
}

pub(crate) fn any() -> Operation {
    Operation::new(None, None).unwrap()
}

pub(crate) struct Depot {
    folder: tempfile::TempDir,
    pub(crate) host: Host,
    /// Each call of a tool or of the model, in order.
    calls: Arc<Mutex<Vec<String>>>,
}

impl Depot {
    /// Each call changes `calls.log`, and each write `sent`. The model answers with the JSON in `answer.json`. Reading the file that `hiccup` names fails once. While `down` exists, `send` leaves its outcome unknown.
    pub(crate) fn new() -> Depot {
        let (folder, calls) = (tempfile::tempdir().unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let (root, log) = (folder.path().to_owned(), calls.clone());
        let hear = Arc::new(move |call: String, file: &str| {
            let mut log = log.lock().unwrap();
            if call.starts_with("send") {
                fs::write(root.join("sent"), log.len().to_string()).unwrap();
            }
            log.push(call);
            fs::write(root.join("calls.log"), log.join("\n")).unwrap();
            if fs::read_to_string(root.join("hiccup")).is_ok_and(|it| it == file) {
                return fs::remove_file(root.join("hiccup")).ok().and(None);
            }
            file.strip_prefix('=').map(String::from).or_else(|| fs::read_to_string(root.join(file)).ok())
        });
        let input = |call: &ToolCall, name| call.inputs.get(name).and_then(Value::as_str).unwrap().to_owned();
        let (reader, sender, model) = (hear.clone(), hear.clone(), hear);
        let read = move |call: &ToolCall| {
            let file = input(call, "file");
            match reader(format!("read {file}"), &file) {
                Some(words) => Reply::answer(value!({ "words": words })),
                None => Reply::error(algal::ErrorCode::ToolFailed, "no such file"),
            }
        };
        let send =
            move |call: &ToolCall| match sender(format!("send {}", input(call, "item")), "down").as_deref() {
                Some("refuses") => Reply::error(algal::ErrorCode::ToolFailed, "refused"),
                Some(_) => Reply::error(algal::ErrorCode::ToolFailed, "no answer").uncertain(),
                None => Reply::answer(value!({ "ok": true })),
            };
        let host = Host::builder(Options::default())
            .store(Database::in_memory())
            .tool("read.v1", Effect::Read, Answering(read))
            .tool("send.v1", Effect::Write, Answering(send))
            .model("model", move |_| {
                Reply::answer(
                    algal::contract::json::parse(model("ask".into(), "answer.json").unwrap()).unwrap(),
                )
            });
        let depot = Depot { folder, host: host.build().unwrap(), calls };
        let (seen, banned) = (decoder("seen"), decoder("banned"));
        for (name, text) in [
            (FILE_NAME, DEFINITION),
            ("look.algal", LOOK),
            ("seen.algal", &seen),
            ("banned.algal", &banned),
            ("ship.algal", SHIP),
            ("seen.dl", "?- seen(Item)."),
            ("banned.dl", "?- banned(Item)."),
            ("cases.jsonl", CASES),
            ("north.txt", "tea"),
            ("south.txt", ""),
            ("bans.txt", ""),
        ] {
            depot.write(name, text);
        }
        depot
    }

    /// One that has done all that it can.
    pub(crate) fn running() -> Depot {
        let depot = Depot::new();
        depot.start().run();
        depot
    }

    /// One whose `ship` asks a person first.
    pub(crate) fn asking() -> Depot {
        let depot = Depot::new();
        let asked = SHIP
            .replace("calls: 0", "calls: 1")
            .replace("let sent", "let yes = approve \"Ship?\" using item\nreturn if yes { let sent");
        depot.write("ship.algal", &asked.replace("return sent.ok", "yield sent.ok } else { false }"));
        depot.start().run();
        depot
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) -> &Depot {
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub(crate) fn remove(&self, name: &str) -> &Depot {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) -> &Depot {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} has no `{old}`");
        self.write(name, &text.replace(old, new))
    }

    /// Makes `look` pass every case.
    pub(crate) fn mend(&self) -> &Depot {
        self.edit("look.algal", "split(page.words,", "split(lower(page.words),")
    }

    /// A new one each time, as after a restart.
    pub(crate) fn application(&self) -> Application {
        Application::at(self.folder.path(), &self.host, Default::default()).unwrap()
    }

    #[track_caller]
    pub(crate) fn start(&self) -> &Depot {
        self.application().start(&any()).unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn step(&self) -> Changed {
        self.application().step(&any()).unwrap().expect("a step is due")
    }

    /// The consequences of every step that can be made.
    #[track_caller]
    pub(crate) fn run(&self) -> Vec<Consequence> {
        let application = self.application();
        let changes = Vec::from_iter(std::iter::from_fn(|| application.step(&any()).unwrap()).take(500));
        assert!(changes.len() < 500, "it never comes to rest");
        changes.into_iter().flat_map(|changed| changed.moment.consequences).collect()
    }

    pub(crate) fn account(&self) -> Account {
        let application = self.application();
        application.account(application.find(None).unwrap()).unwrap()
    }

    /// Of the goal, and of the procedure.
    pub(crate) fn statuses(&self) -> [Status; 2] {
        let account = self.account();
        [account.goals[0].status, account.procedures[0].status]
    }

    pub(crate) fn withdraw(&self, record: &str) -> algal::Result<Changed> {
        self.application().withdraw(&any(), Withdrawal { record, reason: "It was misread." })
    }

    /// The candidate's, and then each alternative's.
    #[track_caller]
    pub(crate) fn propose(&self) -> Vec<Verdict> {
        let changed = self.application().propose(&any(), Candidate::Folder, &Default::default());
        changed.unwrap().moment.evaluation.unwrap().verdicts
    }

    #[track_caller]
    pub(crate) fn adopt(&self) -> Changed {
        assert_eq!(self.propose()[0].problems, Vec::<String>::new());
        self.application().activate(&any(), None).unwrap()
    }

    pub(crate) fn approve_all(&self) {
        for work in self.account().work {
            let process = self.application().process(&work.intent).unwrap();
            if let Some(question) = process.and_then(|it| it.question().unwrap()) {
                self.host
                    .processes()
                    .decide(&work.intent.process, question.proposal, Decision::Approve)
                    .unwrap();
            }
        }
    }

    /// What follows `verb` in each such call so far.
    pub(crate) fn calls(&self, verb: &str) -> Vec<String> {
        self.calls
            .lock()
            .unwrap()
            .iter()
            .filter_map(|call| Some(call.strip_prefix(verb)?.trim().into()))
            .collect()
    }

    #[track_caller]
    pub(crate) fn assert_verifies(&self) {
        let application = self.application();
        self.write("export.json", &application.export(application.find(None).unwrap()).unwrap());
        assert_eq!(
            algal_application::verify(&self.path("export.json")).unwrap().mismatches,
            Vec::<String>::new()
        );
    }
}

struct Answering<F>(F);

impl<F: Fn(&ToolCall) -> Reply + Send + Sync> algal::Tool for Answering<F> {
    fn call(&self, call: &ToolCall) -> Reply {
        self.0(call)
    }
}
