//! Projects on disk: options, locks, baselines and vendoring.

use std::fs;

use algal::lock::{Kind, Lock};
use algal::report::document;
use algal::vendor::Vendoring;
use algal::{Baseline, Host, Options, Program};
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn load(&self) -> (Host, Program) {
        let host = Host::builder(Options::discover(&self.0).unwrap()).build().unwrap();
        let program = host.load(self.0.path().join("main.algal")).unwrap();
        (host, program)
    }
}

fn asking(times: usize) -> String {
    let asks: String = (0..times).map(|n| format!("let a{n} = generate \"Say it.\" using x\n")).collect();
    format!("program p(x: text) -> text {{ budget {{ max_agent_calls: {times} }}\n{asks}return a0 }}")
}

#[cfg(all(unix, feature = "command"))]
#[test]
fn the_file_names_executors_and_rust_replaces_them_by_name() {
    let toml = r#"executors.shell.command = """cat >/dev/null; echo '"from the shell"' """"#;
    let project = Project::new(&[("algal.toml", toml), ("main.algal", &asking(1))]);
    let (host, program) = project.load();
    let replaced =
        Host::builder(host.options().clone()).model("shell", |_| algal::Reply::answer("from Rust"));
    let answers = [host, replaced.build().unwrap()].map(|host| {
        let run = host.run(&program, algal::value!({ "x": "" }), &Default::default()).unwrap();
        run.output::<String>().unwrap()
    });
    assert_eq!(answers, ["from the shell", "from Rust"]);
}

#[cfg(not(feature = "chat"))]
#[test]
fn an_executor_that_is_left_out_names_its_feature() {
    let toml = "[executors.local]\nbase_url = 'http://127.0.0.1:1/v1'\nmodel = 'any'";
    let (host, _) = Project::new(&[("algal.toml", toml), ("main.algal", &asking(1))]).load();
    assert!(host.models().unwrap_err().message.ends_with("needs the feature `chat` of the crate `algal`"));
}

#[test]
fn a_mistake_in_options_has_a_place_in_the_file_or_else_its_keys() {
    let project = Project::new(&[("algal.toml", "[executors.a]\nprovider = 'opnai'")]);
    let mistake = Options::discover(&project.0).unwrap_err().to_string();
    assert!(mistake.ends_with(r#"algal.toml:2:12: `provider` must be "openai" or "anthropic""#), "{mistake}");
    let mut options = Options::default();
    options.routes.insert("quick".into(), "missing".into());
    assert!(Host::builder(options).build().unwrap_err().to_string().starts_with("routes.quick: "));
}

#[test]
fn a_lock_and_a_baseline_notice_a_program_that_costs_more() {
    let project = Project::new(&[("main.algal", &asking(1))]);
    let (path, (_, before)) = (|name| project.0.path().join(name), project.load());
    project.write("lock.json", &document(&Lock::of(&before).unwrap()).canonical());
    let started = Baseline::read_or_start(&path("bounds.json")).unwrap();
    project.write("bounds.json", &started.updated([(before.path().into(), before.bounds().unwrap(), None)]));
    let (lock, baseline) =
        (Lock::read(&path("lock.json")).unwrap(), Baseline::read(&path("bounds.json")).unwrap());
    assert!(lock.verify(&before, false).unwrap().ok && baseline.check(&before).is_none());

    project.write("main.algal", &asking(2));
    let (_, after) = project.load();
    let verdict = lock.verify(&after, false).unwrap();
    assert!(!verdict.ok && verdict.drift.iter().any(|drift| drift.kind == Kind::Analysis));
    assert!(baseline.check(&after).unwrap().to_string().contains("2 model calls"));
}

#[test]
fn vendoring_keeps_the_digest() {
    let project = Project::new(&[("main.algal", include_str!("../../../../examples/translate/main.algal"))]);
    let (_, before) = project.load();
    Vendoring::plan(std::slice::from_ref(&before)).unwrap().write().unwrap();
    let (_, after) = project.load();
    assert_eq!(after.digest(), before.digest());
    assert!(after.files()[1].ends_with("vendor/std/judge/score.algal"));
}
