//! The file and its declarations.

use chumsky::prelude::*;

use super::block::{program_body, test_body};
use super::bracket::Bracket;
use super::combinator::{Named, Rule, act, advance, clause, clause_if, expect, literal, node, token, with};
use super::expr::expr;
use super::list::{Items, list};
use super::look::is_name;
use super::name::name;
use super::state::State;
use super::ty::ty;
use crate::{ErrorKind, Stage, SyntaxKind as K};

/// The parts of a file, in the order they must come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Imports,
    Records,
    Tools,
    Program,
    Tests,
}

impl Section {
    fn rule<'s>(self) -> Named<'s> {
        match self {
            Self::Imports => import(),
            Self::Records => record(),
            Self::Tools => tool(),
            Self::Program => program(),
            Self::Tests => test(),
        }
    }

    fn noun(self) -> &'static str {
        ["imports", "records", "tools", "the program", "tests"][self as usize]
    }
}

const FILE_LAYOUT: &str = "a file holds imports, records, tools, one program and tests, in that order";

rules! {
    pub(super) file = with(|input| {
        let mut previous = Section::Imports;
        let (mut has_program, mut has_junk) = (false, false);
        while let Some(section) = advance(input, |s| s.next_section(&mut has_junk)) {
            input.state().begin_item(section, previous, has_program);
            input.check(section.rule())?;
            input.state().stage = Stage::Parse;
            has_program |= section == Section::Program;
            previous = section;
        }
        if !has_program && !has_junk {
            input.state().report(|s| {
                let help = if s.text.split("\r\n").any(|line| line.contains('\r')) {
                    "a lone CR does not end a comment; save the file with LF or CRLF line ends"
                } else {
                    "add one: `program main() -> text { budget { max_agent_calls: 0 } return \"Hello\" }`"
                };
                s.error(ErrorKind::Expected, "this file has no program").help(help)
            });
        }
        Ok(())
    });

    import = node(K::Import, seq!(
        first_word(K::ImportKw),
        name("a name for the imported program", &[K::FromKw]),
        expect(K::FromKw),
        literal(K::String, "the path"),
        token(K::Semicolon).optional(),
    ));

    record = node(K::RecordDecl, seq!(
        seq!(token(K::ClosedKw), expect(K::RecordKw)).or(first_word(K::RecordKw)),
        name("a name for the record", &[K::LBrace]),
        list(Bracket::Curly, Items::Named(K::Colon), "a field", field()),
    ));

    field = node(K::Field, seq!(
        act(|s| s.bump_name(true)),
        act(State::early_question_mark),
        expect(K::Colon),
        ty(),
        token(K::Question).optional(),
    ));

    tool = node(K::ToolDecl, seq!(
        choice((token(K::ReadKw), token(K::WriteKw), act(State::missing_tool_effect))),
        expect(K::ToolKw),
        name("a name for the tool", &[K::LParen]),
        signature(true),
        clause(K::FromKw, literal(K::String, "the host's name for the tool")),
    ));

    program = node(K::Program, seq!(
        first_word(K::ProgramKw),
        name("a name for the program", &[K::LParen]),
        signature(false),
        act(State::skip_to_body),
        program_body(),
    ));

    test = node(K::TestDecl, seq!(
        first_word(K::TestKw),
        literal(K::String, "the test's title"),
        clause_if(K::UsingKw, expr()).optional(),
        act(State::skip_to_body),
        test_body(),
    ));
}

/// The keyword of a declaration, or the word that was written in its place.
fn first_word<'s>(keyword: K) -> impl Rule<'s> {
    act(move |s| match s.nth(1) {
        _ if s.eat(keyword) => {}
        K::LParen => s.report(|s| s.expected("`program`").insert(s.peek(0).range.start(), "program ")),
        _ => s.substitute(keyword),
    })
}

/// A tool's parameters are never variables, so like fields they may be reserved words.
fn signature<'s>(is_tool: bool) -> impl Rule<'s> {
    let param = node(K::Param, seq!(act(move |s| s.bump_name(is_tool)), expect(K::Colon), ty()));
    seq!(list(Bracket::Round, Items::Named(K::Colon), "a parameter", param), expect(K::Arrow), ty())
}

impl State<'_> {
    /// Moves to the next declaration, past anything that is none.
    fn next_section(&mut self, has_junk: &mut bool) -> Option<Section> {
        while !self.at(K::Eof) {
            if let Some(section) = self.section() {
                return Some(section);
            }
            if self.stray_semicolons() {
                continue;
            }
            if self.at_modifier() {
                self.remove_word(&format!(
                    "there is no {}: a file offers its program, and nothing else",
                    self.found()
                ));
            } else if self.at(K::RBrace) && self.is_item(1) {
                self.remove("this `}` closes nothing");
            } else {
                *has_junk = true;
                // The `import` of `from a import b` begins nothing.
                let is_inverted = |ahead| self.at(K::FromKw) && ahead <= 2 && self.nth(ahead) == K::ImportKw;
                let count = (1..self.tokens.len()).find(|&ahead| self.is_item(ahead) && !is_inverted(ahead));
                self.unexpected(count.unwrap_or_default(), FILE_LAYOUT);
            }
        }
        None
    }

    fn at_modifier(&self) -> bool {
        matches!(self.spelling(), "export" | "pub" | "public")
            && matches!(self.nth(1), K::ProgramKw | K::RecordKw | K::ClosedKw)
    }

    fn section(&self) -> Option<Section> {
        let is_named = is_name(self.nth(1));
        Some(match (self.nth(0), self.nth(1), self.nth(2)) {
            // What is left of a broken declaration may hold these words as names.
            _ if self.muted && !self.peek(0).starts_line && !self.is_item(0) => return None,
            _ if self.spelling() == "enum" => return None,
            (K::ImportKw, ..) => Section::Imports,
            (K::RecordKw | K::ClosedKw, ..) => Section::Records,
            (K::ReadKw | K::WriteKw | K::ToolKw, ..) => Section::Tools,
            (K::ProgramKw, ..) => Section::Program,
            (K::TestKw, ..) => Section::Tests,
            (K::Ident, _, K::FromKw) if is_named => Section::Imports,
            (K::Ident, _, K::LBrace) if is_named => Section::Records,
            (K::Ident, _, K::LParen) if is_named => Section::Program,
            (K::Ident, K::String, _) if self.at_misspelt(K::TestKw) => Section::Tests,
            (K::Ident, K::LParen, _) if self.tokens.iter().all(|token| token.kind != K::ProgramKw) => {
                Section::Program
            }
            _ => return None,
        })
    }

    fn begin_item(&mut self, section: Section, previous: Section, has_program: bool) {
        self.muted = false;
        self.expressions = 0;
        self.context.in_test = section == Section::Tests;
        if section == Section::Program && has_program {
            self.report(|s| {
                s.error(ErrorKind::Misplaced, "a file holds only one program")
                    .help("move this one to a file of its own and import it")
            });
        } else if section < previous {
            let message = format!("{} must come before {}", section.noun(), previous.noun());
            self.report(|s| s.error(ErrorKind::Misplaced, message).help(FILE_LAYOUT));
        } else if section == Section::Imports {
            self.stage = Stage::Load;
        }
    }

    /// `name?: text`, as other languages have it.
    fn early_question_mark(&mut self) {
        if self.at(K::Question) && self.nth(1) == K::Colon {
            self.report(|s| {
                s.error(ErrorKind::Misplaced, "the `?` goes after the type, as in `note: text?`")
            });
            self.bump();
        }
    }

    /// Passes over what is left of a broken header.
    fn skip_to_body(&mut self) {
        let stops =
            |&ahead: &usize| self.nth(ahead) == K::LBrace || self.is_item(ahead) || self.is_statement(ahead);
        let distance = (0..self.tokens.len()).find(stops).unwrap_or_default();
        if distance > 0 && self.nth(distance) == K::LBrace {
            self.missing("`{`");
            self.skip(distance);
        }
    }
}
