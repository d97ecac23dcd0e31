//! `algal repair` on real repositories, and `algal shepherd` on a scripted `gh`. `hosts/shepherd/github` has the real one.

mod interruptions;
mod repair;
mod shepherd;

use std::process::Command;

use algal_contract::Value;

use crate::sandbox::{Ran, Sandbox, at, text_at};
use crate::waiting::with_enough_time;

const FIX: &str = "echo 2 > sum.txt";
const CHECK: &str = "sh tests/sum.sh";

/// It has the repository `repo`, whose check fails until `sum.txt` holds 2.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/sum.txt", "3\n");
    sandbox.write("repo/.gitignore", "built/\n");
    sandbox.write("repo/tests/sum.sh", "echo \"the sum is $(cat sum.txt)\"; grep -qx 2 sum.txt\n");
    sandbox.write("tmp/.keep", "");
    shell(&sandbox, "cd repo && git init -q && git add . && git commit -qm first");
    sandbox
}

/// What it prints, less the last line break.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> String {
    Ran::of(isolated(sandbox, sandbox.spawner("sh")).args(["-ec", script]), 0).stdout.trim_end().into()
}

/// `$HERE` is the sandbox, which also has the checkouts.
fn isolated(sandbox: &Sandbox, mut command: Command) -> Command {
    command
        .env("HERE", sandbox.path(""))
        .env("TMPDIR", sandbox.path("tmp"))
        .env("ALGAL", env!("CARGO_BIN_EXE_algal"));
    command.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig"));
    for who in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{who}_NAME"), "test").env(format!("GIT_{who}_EMAIL"), "test@example.org");
    }
    command
}

/// `algal repair start NAME`, with the usual check first.
fn start(sandbox: &Sandbox, name: &str, agent: &str, more: &[&str]) -> Command {
    let mut command = isolated(sandbox, sandbox.command(&format!("algal repair start {name} --repo repo")));
    command.args(["--task", "Fix the sum.", "--agent", agent, "--check", CHECK]).args(more);
    command
}

/// One member of each item of a list.
fn each(packet: &Value, list: &str, member: &str) -> Vec<String> {
    at(packet, list).as_list().unwrap().iter().map(|item| text_at(item, member)).collect()
}
