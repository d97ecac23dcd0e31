//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use algal_contract::json;

use super::*;

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(sandbox: &Sandbox, paths: &str) -> Watch {
        let (output, input) = std::io::pipe().unwrap();
        let mut command = sandbox.command(&format!("algalc check {paths} --watch --format json"));
        let child = command.stdout(Stdio::from(input.try_clone().unwrap())).stderr(input).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Watch { child, lines }
    }

    /// The next report. The limit only keeps a broken watcher from hanging the tests.
    #[track_caller]
    fn next(&self) -> Value {
        loop {
            if let Ok(report) = json::parse(self.lines.recv_timeout(Duration::from_secs(60)).unwrap()) {
                return report;
            }
        }
    }

    /// Passes over other reports: a folder comes and goes in several steps, and each may get one.
    #[track_caller]
    fn comes_to(&self, programs: usize, diagnostics: &[&str]) {
        let mut report = self.next();
        while list_at(&report, "programs").len() != programs || listed(&report) != diagnostics {
            report = self.next();
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Saves as editors do, so that the watcher never meets half a file.
fn save(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write(".draft", text);
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    fs::rename(sandbox.path(".draft"), sandbox.path(name)).unwrap();
}

#[test]
fn each_change_gives_one_report_and_an_idle_save_none() {
    let sandbox = with_files(&[("a.algal", &clean())]);
    let watch = Watch::start(&sandbox, "");
    assert_eq!(listed(&watch.next()), [""; 0]);
    save(&sandbox, "a.algal", &clean());
    // Gives the idle save a chance to be seen alone. A report for it would be taken for the next one.
    std::thread::sleep(Duration::from_millis(200));
    save(&sandbox, "a.algal", &untidy());
    assert_eq!(listed(&watch.next()), ["a.algal warning unused-parameter"]);
    save(&sandbox, "algal.toml", "lints = 1");
    assert!(text_at(&watch.next(), "message").starts_with("algal.toml:1:9"));
    save(&sandbox, "algal.toml", "lints.unused-parameter = 'allow'");
    assert_eq!(listed(&watch.next()), [""; 0]);
    for _ in 0..2 {
        save(&sandbox, "new/deep/b.algal", &broken());
        watch.comes_to(1, &["new/deep/b.algal error unknown-name"]);
        save(&sandbox, "new/deep/b.algal", &clean());
        watch.comes_to(2, &[]);
        fs::remove_dir_all(sandbox.path("new")).unwrap();
        watch.comes_to(1, &[]);
    }
}

#[test]
fn an_import_is_watched_before_it_exists() {
    let sandbox = with_files(&[("main.algal", &importer("./lib/a.algal"))]);
    let watch = Watch::start(&sandbox, "main.algal");
    assert_eq!(listed(&watch.next()), ["main.algal error unreadable-file"]);
    save(&sandbox, "lib/a.algal", &clean());
    assert_eq!(listed(&watch.next()), [""; 0]);
    save(&sandbox, "lib/a.algal", &broken());
    assert_eq!(listed(&watch.next()), ["lib/a.algal error unknown-name"]);
}
