//! What `algalc init` can write: a first project, or one of `examples/`, which are embedded from there.

use algal_project::CONFIG_FILE;
use clap::ValueEnum;
use clap::builder::PossibleValue;

type File = (&'static str, &'static [u8]);

#[derive(Clone)]
pub(super) struct Template {
    name: &'static str,
    shows: &'static str,
    files: &'static [File],
    next: &'static [&'static str],
}

macro_rules! from_examples {
    ($name:literal, $shows:literal, [$($file:literal),*], $next:expr) => {
        from_examples!(@all $name, $shows, ["main.algal", $($file,)* "args.json", "responses.json"], $next)
    };
    (@all $name:literal, $shows:literal, [$($file:literal),*], $next:expr) => {
        Template {
            name: $name,
            shows: $shows,
            files: &[$(($file, include_bytes!(concat!("../../../../examples/", $name, "/", $file)))),*],
            next: &$next,
        }
    };
}

const CHECK: &str = "algalc check";
const TEST: &str = "algalc test";
const RUN: &str = "algal run main.algal --args args.json --responses responses.json --format text";
/// As a process, a program waits at its approval, and prints the commands that decide it.
const WAIT: &str = "algal process start first main.algal --args args.json --responses responses.json";
const BATCH: &str = "algal batch main.algal --rows cases.csv --out topics.csv --responses responses.json";
const EVAL: &str = "algal eval main.algal --cases cases.csv --responses responses.json";
const CHAT: &str = "algal chat main.algal --responses responses.json";

// The endings keep a search of this repository from taking these files for a project.
const HELLO: Template = Template {
    name: "hello",
    shows: "a decision, an imported helper and two tests",
    files: &[
        ("main.algal", include_bytes!("main.algal.in")),
        ("lib/answer.algal", include_bytes!("answer.algal.in")),
        ("responses.json", include_bytes!("responses.json.in")),
    ],
    next: &[
        CHECK,
        TEST,
        "algal run main.algal --arg message=\"When do you open?\" --responses responses.json --format text",
    ],
};

const ALL: &[Template] = &[
    HELLO,
    from_examples!(
        "classify",
        "a label, with 60 cases for a batch and an evaluation",
        ["reword.algal", "cases.csv"],
        [TEST, RUN, BATCH, EVAL]
    ),
    from_examples!("triage", "a typed answer, a second attempt and a fallback", [], [TEST, RUN]),
    from_examples!("invoice", "shared types and functions, unions and dates", ["types.algal"], [TEST, RUN]),
    from_examples!(
        "scan",
        "a record read from an image, with a check that it adds up",
        ["scan.png"],
        [TEST, RUN]
    ),
    from_examples!("retrieval", "an answer whose quotations are checked", [], [TEST, RUN]),
    from_examples!("chat", "a conversation", [], [TEST, RUN, CHAT]),
    from_examples!("inbox", "one helper, called for each item of a list", ["draft.algal"], [CHECK, RUN]),
    from_examples!("review", "a long text, cut into chunks", [], [TEST, RUN]),
    from_examples!("polish", "a draft, revised until a review accepts it", [], [TEST, RUN]),
    from_examples!("translate", "a loop for each item, scored by a judge", [], [TEST, RUN]),
    from_examples!("research", "a search tool, and an answer from the best sources", [], [TEST, RUN]),
    from_examples!(
        "support",
        "an agent with tools, whose refunds wait for a person",
        ["find_help.algal"],
        [TEST, RUN, WAIT]
    ),
    from_examples!("release", "an approval, and then a tool that writes", [], [TEST, RUN, WAIT]),
    from_examples!("expenses", "an approval only above a limit", ["read_receipt.algal"], [TEST, RUN, WAIT]),
    from_examples!("impact", "Datalog rules that choose what a model is told", ["impact.dl"], [TEST, RUN]),
];

impl Template {
    pub(super) fn files(&self) -> Vec<File> {
        [&[(CONFIG_FILE, &include_bytes!("algal.toml.in")[..])], self.files].concat()
    }

    /// The commands to try in the new folder, a line each.
    pub(super) fn next(&self) -> String {
        format!("  {}", self.next.join("\n  "))
    }
}

impl ValueEnum for Template {
    fn value_variants<'a>() -> &'a [Self] {
        ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).help(self.shows))
    }
}
