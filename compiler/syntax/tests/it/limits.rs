//! Each limit, at it and one past it. Tests run on threads with 2 MiB of stack.

use algal_syntax::limits::{MAX_BYTES, MAX_CHAIN, MAX_TOKENS};
use algal_syntax::{ErrorKind, SyntaxNode};

use crate::{parse, parse_valid, program};

#[track_caller]
fn check_limit(most: usize, source: impl Fn(usize) -> String) {
    parse_valid(&source(most));
    let kinds: Vec<_> = parse(&source(most + 1)).errors().iter().map(|error| error.kind).collect();
    assert_eq!(kinds, [ErrorKind::Limit], "{}", source(1));
}

fn wrapped(before: &str, count: usize, after: &str) -> String {
    program(&format!("return {}a{}", before.repeat(count), after.repeat(count)))
}

const NESTINGS: [(&str, &str); 12] = [
    ("(", ")"),
    ("[", "]"),
    ("!", ""),
    ("{ k: ", " }"),
    ("f(", ")"),
    ("d.probability(", ")"),
    ("\"\\(", ")\""),
    ("if c { ", " } else { 1 }"),
    ("match c { l => ", " }"),
    ("generate i using ", ""),
    ("try { let v = ", " yield v } catch { 1 }"),
    ("map over x in xs using ", ""),
];

#[test]
fn nesting() {
    for (before, after) in NESTINGS {
        check_limit(16, |count| wrapped(before, count, after));
    }
    check_limit(8, |count| wrapped("1 + (", count, ")"));
    check_limit(14, |count| wrapped("(", count, " + 1).f").replace("a + 1", "a + -1"));
    check_limit(16, |count| {
        format!("record R {{ a: {}json{} }}", "[".repeat(count), "]".repeat(count)) + &program("return 1")
    });
}

#[test]
fn bytes_tokens_and_expressions() {
    let base = program("return 1");
    check_limit(MAX_BYTES - base.len(), |count| base.clone() + &" ".repeat(count));
    // The program has 16 tokens, and each import 4.
    check_limit((MAX_TOKENS - 16) / 4, |count| "import a from \"\" /* */ ".repeat(count) + &base);
    check_limit(1023, |count| program(&format!("return [{}]", "(1),".repeat(count))));
    check_limit(1023, |count| format!("{base} test \"t\" {{ expect [{}] }}", "1,".repeat(count)));
    check_limit(MAX_CHAIN, |count| wrapped("", count, ".f"));
}

#[test]
fn no_tree_is_deep() {
    fn depth(node: &SyntaxNode) -> usize {
        1 + node.children().map(|child| depth(&child)).max().unwrap_or(0)
    }
    let chains =
        [("", " + 1"), ("", ".f"), ("", "[0]"), ("if c { 1 } else ", ""), ("(", ""), ("{ let a = ", "")];
    let stacked = ("(", &*format!("{})", ".f".repeat(200)));
    for (before, after) in NESTINGS.into_iter().chain(chains).chain([stacked]) {
        for size in [6_000, 60_000] {
            let parse = parse(&wrapped(before, size / (before.len() + after.len()), after));
            assert!(parse.errors().iter().any(|error| error.kind == ErrorKind::Limit), "{before}{after}");
            assert!(depth(&parse.syntax()) < MAX_CHAIN + 100, "{before}{after}");
        }
    }
}
