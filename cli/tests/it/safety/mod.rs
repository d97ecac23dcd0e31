//! What must hold with default settings, whatever goes wrong around a write.

mod approvals;
mod credentials;
mod numbers;
mod released;
mod set_up;
mod store;
mod writes;

use std::fs;

use algal_contract::{Value, json};

use crate::sandbox::{Sandbox, text_at};

const PAY: &str = "call pay using { id: x }";
const PAID: &str = r#"echo '{"ok": true}'"#;
const RUN: &str = "algal run main.algal --arg x=1";
/// A model that needs no endpoint.
const WRITER: &str = "[executors.writer]\ncommand = 'cat >> asks; echo \\\"approve\\\"'\n";

/// A program of one parameter, `x`. Its tool `pay` logs each call, and then runs `script`.
fn project(body: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let head = "record Paid { ok: boolean }\nwrite tool pay(id: json) -> Paid from \"pay.v1\"";
    sandbox.write(
        "main.algal",
        format!("{head}\nprogram p(x: json) -> json {{\nbudget {{ max_agent_calls: 4 }}\n{body}\n}}\n"),
    );
    sandbox.write("algal.toml", "[tools.\"pay.v1\"]\ncommand = 'sh pay.sh'\neffect = 'write'\n");
    pay_then(&sandbox, script);
    sandbox
}

fn pay_then(sandbox: &Sandbox, script: &str) {
    sandbox.write("pay.sh", format!("cat >> payments; echo >> payments\n{script}\n"));
}

/// Adds to the end of `algal.toml`, and so at first to the tool's table.
fn configure(sandbox: &Sandbox, more: &str) {
    sandbox.write("algal.toml", sandbox.read("algal.toml") + more + "\n");
}

fn payments(sandbox: &Sandbox) -> Vec<Value> {
    let log = fs::read_to_string(sandbox.path("payments")).unwrap_or_default();
    log.lines().map(|line| json::parse(line).unwrap()).collect()
}

#[track_caller]
fn status(sandbox: &Sandbox, process: &str) -> String {
    text_at(&sandbox.run(&format!("algal process inspect {process}"), 0).json(), "process.status")
}

/// Saves a receipt of `main.algal` as `run.json`, and checks that it verifies.
#[track_caller]
fn verifies(sandbox: &Sandbox, receipt: &Value) {
    sandbox.write("run.json", receipt.canonical());
    sandbox.run("algal verify run.json main.algal", 0);
}
