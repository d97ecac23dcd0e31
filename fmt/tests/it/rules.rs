//! The layout of `.dl` files. `fuzz/tests/rules.rs` has the properties.

use algal_fmt::{Error, format_rules};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format_rules(text).unwrap(), expected);
    assert_eq!(format_rules(expected).unwrap(), expected);
}

#[test]
fn a_clause_has_a_line_and_atoms_keep_their_spelling() {
    check(
        "\n\np( X ):-q(X,1.50,\"a\",a),\n  on() .\n\n\n\n?-p(X).",
        "p(X) :- q(X, 1.50, \"a\", a), on.\n\n?- p(X).\n",
    );
}

#[test]
fn a_long_body_has_a_line_for_each_literal() {
    let name = "q".repeat(45);
    check(&format!("p :- {name}, {name}.?-p."), &format!("p :- {name}, {name}.\n?- p.\n"));
    check(&format!("p :- {name}, {name}_too.?-p."), &format!("p :-\n  {name},\n  {name}_too.\n?- p.\n"));
}

#[test]
fn comments_stay_beside_what_they_speak_of() {
    check(
        "%top  \n\n\n  % above\np(X) :- % head\nq(X), % first\n\n% own\nr( % inside\nX). % last\n?- p(X).\n\n% end",
        "%top\n\n% above\np(X) :- % head\n  q(X), % first\n  % own\n  % inside\n  r(X). % last\n?- p(X).\n\n% end\n",
    );
}

#[test]
fn line_ends_stay_and_a_byte_order_mark_goes() {
    check("\u{feff}% a\r\np:-q.\n?-p.", "% a\r\np :- q.\r\n?- p.\r\n");
}

#[test]
fn a_file_with_any_error_is_left_alone() {
    for text in [".decl p(a:number)\np(1).", "edge(a,b).\n?-edge(X,Y).", "p(X):-q(X).", "p(X):-q(Y). ?-p(X)."]
    {
        assert_eq!(format_rules(text), Err(Error::Syntax), "{text}");
    }
}
