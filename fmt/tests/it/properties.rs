//! However a file is laid out or commented, formatting keeps its meaning and its comments, and settles at once.

use std::sync::LazyLock;

use algal_compiler::{Compiler, Dialect};
use algal_contract::Digest;
use algal_fmt::{Error, format};
use algal_syntax::{ErrorKind, SyntaxKind as K, SyntaxToken};
use fastrand::Rng;

use crate::corpus::{Project, projects};

fn tokens(text: &str) -> Vec<SyntaxToken> {
    algal_syntax::parse(text)
        .syntax()
        .descendants_with_tokens()
        .filter_map(|part| part.into_token())
        .collect()
}

fn comments(text: &str) -> Vec<Vec<String>> {
    let comments =
        tokens(text).into_iter().filter(|token| matches!(token.kind(), K::LineComment | K::BlockComment));
    comments.map(|comment| comment.text().split_whitespace().map(Into::into).collect()).collect()
}

impl Project {
    fn text(&self) -> &str {
        self.files[self.entry].1.trim_start_matches('\u{feff}')
    }

    fn digest(&self, text: &str) -> Option<Digest> {
        let mut files = self.files.clone();
        files[self.entry].1 = text.to_owned();
        let compilation = Compiler::new(files).compile(&self.files[self.entry].0, Dialect::Extended);
        compilation.program.map(|program| program.manifest.digest())
    }

    /// The file with `gap` in place of the white space before each token. Nothing goes inside a string.
    fn respaced(&self, mut gap: impl FnMut(&str) -> String) -> String {
        let (mut text, mut space, mut line_is_over) = (String::new(), String::new(), false);
        for token in tokens(self.text()) {
            let string = token.parent_ancestors().filter(|node| node.kind() == K::InterpolatedExpr).last();
            if string.is_some_and(|string| string.first_token().as_ref() != Some(&token)) {
                text += token.text();
            } else if token.kind() == K::Whitespace {
                space += token.text();
            } else {
                text = text
                    + if line_is_over { "\n" } else { "" }
                    + &gap(&std::mem::take(&mut space))
                    + token.text();
                line_is_over = token.kind() == K::LineComment;
            }
        }
        text + if line_is_over { "\n" } else { "" } + &gap(&space)
    }

    /// Checks one variant of the file, and tells whether it was within the limits.
    fn holds_for(&self, variant: &str, digest: Option<Digest>) -> bool {
        let formatted = match format(variant) {
            Ok(formatted) => formatted,
            Err(Error::TooLarge) => return false,
            Err(_)
                if algal_syntax::parse(variant)
                    .errors()
                    .iter()
                    .any(|error| error.kind == ErrorKind::Limit) =>
            {
                return false;
            }
            Err(error) => panic!("{error}:\n{variant}"),
        };
        let again = format(&formatted).unwrap();
        let moved =
            formatted.lines().zip(again.lines()).position(|(a, b)| a != b).unwrap_or(0).saturating_sub(4);
        let near = |text: &str| text.lines().skip(moved).take(9).collect::<Vec<_>>().join("\n");
        assert!(again == formatted, "a second pass turns\n{}\ninto\n{}", near(&formatted), near(&again));
        assert_eq!(comments(&formatted), comments(variant));
        assert_eq!(self.digest(&formatted), digest, "{formatted}");
        true
    }
}

/// Checks a variant of every file, and that few were skipped.
fn holds_for_all(mut variant: impl FnMut(&Project) -> String) {
    static CORPUS: LazyLock<Vec<(Option<Digest>, Project)>> = LazyLock::new(|| {
        projects().into_iter().map(|project| (project.digest(project.text()), project)).collect()
    });
    let checked =
        CORPUS.iter().filter(|(digest, project)| project.holds_for(&variant(project), *digest)).count();
    assert!(checked > 600 && checked * 100 > CORPUS.len() * 95, "{checked} of {}", CORPUS.len());
}

fn comment(random: &mut Rng, number: usize) -> String {
    let forms = [
        " /* # */ ",
        " // #\n",
        "\n// #\n",
        "\n\n/* # */ ",
        " /* #\n   more */ ",
        " /* # */\n",
        "\n// #\n\n",
        " /* # */ // also\r\n",
    ];
    random.choice(forms).unwrap().replace('#', &format!("c{number}"))
}

#[test]
fn with_scrambled_white_space() {
    let mut random = Rng::with_seed(1);
    holds_for_all(|project| {
        project.respaced(|_| {
            random.choice([" ", " ", "  ", "\t", "\n", "\r\n", "\n\n\n", " \n  "]).unwrap().into()
        })
    });
}

#[test]
fn with_a_comment_in_every_gap() {
    let (mut random, mut number) = (Rng::with_seed(2), 0);
    holds_for_all(|project| {
        project.respaced(|_| {
            number += 1;
            comment(&mut random, number % 1000)
        })
    });
}

#[test]
fn with_comments_in_a_few_gaps() {
    let mut random = Rng::with_seed(3);
    holds_for_all(|project| {
        project.respaced(|space| if random.u8(..10) == 0 { comment(&mut random, 0) } else { space.into() })
    });
}

#[test]
fn with_inline_comments_that_fill_lines() {
    let mut random = Rng::with_seed(4);
    holds_for_all(|project| {
        project.respaced(|_| if random.u8(..4) == 0 { " /* note */ " } else { " " }.into())
    });
}

#[test]
fn how_a_file_was_saved_makes_no_difference() {
    for project in projects().iter().filter(|project| !project.text().contains(['\r', '\t'])) {
        let saved = format!("\u{feff}{}", project.text().trim_end().replace('\n', "\r\n"));
        assert!(
            format(&saved) == format(project.text()) || saved.len() > algal_syntax::limits::MAX_BYTES,
            "{saved}"
        );
    }
}
