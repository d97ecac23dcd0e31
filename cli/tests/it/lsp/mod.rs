//! `algalc lsp`, driven over standard input and output.

mod applications;
mod client;
mod diagnostics;
mod features;
mod moves;
mod projects;
mod rules;
mod sharing;
mod survival;

const HELPER: &str = r#"// Greets someone.
program helper(name: text) -> text {
  budget { max_agent_calls: 1 }

  return generate "Greet this person." using name
}
"#;

const MAIN: &str = r#"import helper from "./lib/helper.algal"

record Guest { name: text, seats: number }

program main(guest: Guest) -> text {
  budget { max_agent_calls: 1 }

  let greeting = call helper using { name: guest.name }
  return trim(greeting)
}

test "greets" using { guest: { name: "Ada", seats: 2 } } {
  answer helper.helper with "Hello"
  expect result == "Hello"
}
"#;

const PROJECT: &[(&str, &str)] = &[("main.algal", MAIN), ("lib/helper.algal", HELPER)];

/// A sound program whose third line is `  return {result}`.
fn echo(result: &str) -> String {
    crate::sandbox::pure("(name: text) -> text", result)
}
