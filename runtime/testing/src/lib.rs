//! Runs the tests that ALGAL source files declare, and writes new ones from receipts.
//!
//! A test runs the compiled program in the ordinary runtime, with its own answers in place of models and tools.
//! This crate does not know about disks or terminals: a verdict is data, with locations in the source.
//!
//! It is internal, and may change in any release.
//!
//! ```
//! use algal_compiler::{Compiler, Dialect};
//! use algal_testing::Subject;
//!
//! let text = r#"program hello(name: text) -> text {
//!   budget { max_agent_calls: 1 }
//!   return generate "Greet this person." using name
//! }
//! test "greets" using { name: "Ada" } {
//!   answer hello with "Hello, Ada"
//!   expect result == "Hello, Ada" && calls.hello[0].context == "Ada"
//! }"#;
//! let compiler = Compiler::new(vec![("hello.algal", text)]);
//! let program = compiler.compile("hello.algal", Dialect::Extended).program.expect("there are no errors");
//! let subject = Subject { compiler: &compiler, entry: "hello.algal", program: &program };
//! assert!(subject.run(&compiler.tests("hello.algal")[0]).passed());
//! ```

mod draft;
mod reproduce;
mod run;
mod stage;
mod wire;

use algal_analysis::Asker;
use algal_compiler::{Answer, Compiler, Program, Test, Unmet};
use algal_contract::{Error, Receipt, Value};

pub use reproduce::Irreproducible;
pub use wire::response;

/// A program that has compiled, and where it came from.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The compiler that made it.
    pub compiler: &'a Compiler,
    /// The key of its file.
    pub entry: &'a str,
    /// The program.
    pub program: &'a Program,
}

/// What came of one test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The last receipt, unless there was no run.
    pub receipt: Option<Receipt>,
    /// Why the test failed, without what merely follows from that. It is empty if the test passed.
    pub faults: Vec<Fault>,
}

impl Verdict {
    /// That of a test which [runs no program](Test::runs_program).
    pub fn of_functions(test: &Test) -> Verdict {
        Verdict { receipt: None, faults: test.unmet().into_iter().map(Fault::Unmet).collect() }
    }

    /// Whether the test passed.
    pub fn passed(&self) -> bool {
        self.faults.is_empty()
    }
}

/// A reason for a test to fail.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An `expect` does not hold.
    Unmet(Unmet),
    /// An effect or a tool asked, and no answer was left for it.
    Unanswered {
        /// What asked.
        asker: Asker,
        /// How many answers the test has for its name.
        given: usize,
        /// What it was given, as `calls` would list it.
        inputs: Value,
    },
    /// Answers for one name were never asked for.
    Unused {
        /// The first of them.
        first: Answer,
        /// How many there are.
        unused: usize,
        /// How many were taken before them.
        used: usize,
    },
    /// The run failed, and no `expect` reads `outcome`. The receipt has the reason.
    RunFailed,
    /// The runtime gave no receipt, or one that does not verify.
    NotRun(Error),
}
