//! Tests of the library, through the real compiler and runtime.

mod frozen;
mod imports;
mod largest;
mod manual;

use algal_compiler::{Compiler, Dialect, Program};
use algal_syntax::ast;

/// A compiler with no project files.
fn compiler() -> Compiler {
    Compiler::new(Vec::<(&str, &str)>::new())
}

fn compile(key: &str) -> Program {
    let compilation = compiler().compile(key, Dialect::Extended);
    compilation.program.unwrap_or_else(|| panic!("{key}: {:#?}", compilation.diagnostics))
}

fn declaration(program: &algal_stdlib::Program) -> ast::Program {
    algal_syntax::parse(program.text()).root().program().unwrap()
}

fn comment(program: &algal_stdlib::Program) -> String {
    declaration(program).doc().unwrap_or_else(|| panic!("{} has no doc comment", program.key()))
}

/// What follows `label` on the line of the doc comment that starts with it.
fn stated(program: &algal_stdlib::Program, label: &str) -> String {
    let found = comment(program).lines().find_map(|line| line.strip_prefix(label).map(str::to_owned));
    found.unwrap_or_else(|| panic!("{} has no line `{label}`", program.key()))
}
