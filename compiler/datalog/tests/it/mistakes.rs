//! What is said of text that is refused, or doubtful.

use std::fmt::Write;

use algal_datalog::{ProblemKind, read};

const MISTAKES: &[&str] = &[
    "p(X, Y, Y, _) :- q(X). ?- p(A, B, C, D).",
    "p(X) :- q(X, a), q(X). ?- p.",
    "p(X) :- q(X), not r(X). p(X) :- \\+ r(X). p(X) :- !r(X). ?- p(X).",
    "p(X) :- q(X), X > 1. p(X) :- q(Y), X is Y + 1. p(X-1) :- q(X). p(X) :- q(X), a != X. ?- p(X).",
    "p(X) :- q(X); r(X). p(f(X)) :- q(X). ?- p(X).",
    "q(a). ?- q(X).",
    "p(X) :- q(X).",
    "",
    "?- p(X). ?- q(X), r(X).",
    "p(X) :- q(X)\np(X) :- r(X) s(X)\n?- p(X)",
    "?- p('a', 'b\\'c', \"\\x\", billing-api, café).",
    "?- p(9007199254740993, 007, 1e999, 1.2.3).",
    "p(X) :- q(X, \"open).\np(X) :- r(X, Y, Y, [a]).\n?- p(X, X).",
    "dependsOn(X) <- depends-on(X), Changed(X). ?- p(Proof).",
    "p(Ab) :- q(AB, Ab). ?- p(X).",
    "// one\n# two\n/* three */ ?- p(X",
    ".decl edge(a: symbol, b: symbol)\n.input edge\npath(x, y) :- edge(x, y).",
    "p(X) :- q(X, Tpyo, _Meant). afected(X) :- p(X). ?- p(X).",
];

#[test]
fn each_mistake_is_named_where_it_is() {
    let mut page = String::new();
    for text in MISTAKES {
        writeln!(page, "{text}").unwrap();
        let reading = read(text);
        assert_eq!(reading.query.is_none(), reading.problems.iter().any(|it| it.kind.is_error()), "{text}");
        for problem in reading.problems {
            let (kind, range) = (problem.kind, problem.range);
            write!(page, "    {kind:?} at {range:?} `{}`: {}", &text[range], problem.message).unwrap();
            if let Some((range, message)) = problem.related {
                write!(page, " [`{}`: {message}]", &text[range]).unwrap();
            }
            if let Some(fix) = problem.fix {
                write!(page, " [{}{}]", fix.title, if fix.certain { "" } else { "?" }).unwrap();
            }
            page.push('\n');
        }
    }
    insta::assert_snapshot!(page);
}

#[test]
fn a_limit_may_be_reached_and_not_passed() {
    type TextWith = fn(usize) -> String;
    let limits: [(usize, TextWith); 8] = [
        (64, |count| format!("{}?- p.", "p :- q.\n".repeat(count))),
        (8, |count| format!("p :- {}. ?- p.", vec!["q"; count].join(", "))),
        (8, |count| format!("?- p({}).", vec!["a"; count].join(", "))),
        (1_022, |count| format!("?- p({}).", "a".repeat(count))),
        (64, |count| format!("?- {}.", "p".repeat(count))),
        (61, |count| format!("?- p({}).", "_".repeat(count))),
        (65_531, |count| format!("?- p.{}", " ".repeat(count))),
        (60, |count| format!("{}?- p.", format!("p :- q({}).", "a".repeat(1_000)).repeat(count))),
    ];
    for (most, text) in limits {
        assert_eq!(read(&text(most)).problems, [], "{most}");
        let kinds: Vec<_> = read(&text(most + 1)).problems.iter().map(|problem| problem.kind).collect();
        assert!(matches!(kinds[..], [ProblemKind::Limit | ProblemKind::InvalidName]), "{most}: {kinds:?}");
    }
}
