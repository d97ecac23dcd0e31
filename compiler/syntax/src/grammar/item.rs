//! The file and its declarations.

use chumsky::prelude::*;

use super::block::{block, program_body, test_body};
use super::bracket::Bracket;
use super::combinator::{
    Named, Rule, act, advance, clause, clause_if, expect, literal, node, step, token, with,
};
use super::expr::expr;
use super::list::{Items, list};
use super::look::is_name;
use super::name::name;
use super::state::State;
use super::ty::{plain_ty, ty};
use crate::{ErrorKind, Stage, SyntaxKind as K};

/// The sorts of declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Import,
    Record,
    Union,
    Function,
    Tool,
    Program,
    Test,
}

impl Section {
    fn rule<'s>(self) -> Named<'s> {
        match self {
            Self::Import => import(),
            Self::Record => record(),
            Self::Union => union(),
            Self::Function => function(),
            Self::Tool => tool(),
            Self::Program => program(),
            Self::Test => test(),
        }
    }
}

const FILE_LAYOUT: &str =
    "a file holds imports, and then records, unions, tools, functions, tests and at most one program";

rules! {
    pub(super) file = with(|input| {
        let (mut has_declaration, mut has_program, mut has_junk) = (false, false, false);
        while let Some(section) = advance(input, |s| s.next_section(&mut has_junk)) {
            input.state().begin_item(section, has_declaration, has_program);
            input.check(section.rule())?;
            input.state().stage = Stage::Parse;
            has_program |= section == Section::Program;
            has_declaration |= section != Section::Import;
        }
        if !has_declaration && !has_junk {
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
        seq!(step(|s| s.at(K::LBrace)), list(Bracket::Curly, Items::Words, "a name to import", imported_name()))
            .or(name("a name for the imported program", &[K::FromKw])),
        expect(K::FromKw),
        literal(K::String, "the path"),
        token(K::Semicolon).optional(),
    ));

    imported_name = node(K::ImportedName, seq!(
        act(|s| s.bump_name(false)),
        clause_if(K::AsKw, name("the name to give it here", &[K::Comma, K::RBrace])).optional(),
    ));

    record = node(K::RecordDecl, seq!(
        seq!(token(K::ClosedKw), expect(K::RecordKw)).or(first_word(K::RecordKw)),
        name("a name for the record", &[K::LBrace]),
        fields(),
    ));

    union = node(K::UnionDecl, seq!(
        first_word(K::UnionKw),
        name("a name for the union", &[K::LBrace]),
        list(Bracket::Curly, Items::Words, "a variant", variant()),
    ));

    variant = node(K::Variant, seq!(
        act(|s| s.bump_name(false)),
        seq!(step(|s| s.at(K::LBrace)), fields()).optional(),
    ));

    fields = list(Bracket::Curly, Items::Named(K::Colon), "a field", field());

    field = node(K::Field, seq!(
        act(|s| s.bump_name(true)),
        act(State::early_question_mark),
        expect(K::Colon),
        plain_ty(),
        token(K::Question).optional(),
    ));

    function = node(K::FunctionDecl, seq!(
        first_word(K::FnKw),
        name("a name for the function", &[K::LParen]),
        signature(false),
        act(State::skip_to_body),
        with(|input| {
            input.state().context.in_header = false;
            input.check(block())?;
            input.state().context.in_header = true;
            Ok(())
        }),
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
    let default = seq!(token(K::Eq), expr()).optional();
    let param = node(K::Param, seq!(act(move |s| s.bump_name(is_tool)), expect(K::Colon), ty(), default));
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
                    "there is no {}: other files can import all that a file declares",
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
            && matches!(self.nth(1), K::ProgramKw | K::RecordKw | K::ClosedKw | K::UnionKw | K::FnKw)
    }

    fn section(&self) -> Option<Section> {
        let is_named = is_name(self.nth(1));
        Some(match (self.nth(0), self.nth(1), self.nth(2)) {
            // What is left of a broken declaration may hold these words as names.
            _ if self.muted && !self.peek(0).starts_line && !self.is_item(0) => return None,
            _ if self.spelling() == "enum" => return None,
            (K::ImportKw, ..) => Section::Import,
            (K::RecordKw | K::ClosedKw, ..) => Section::Record,
            (K::UnionKw, ..) => Section::Union,
            (K::FnKw, ..) => Section::Function,
            (K::ReadKw | K::WriteKw | K::ToolKw, ..) => Section::Tool,
            (K::ProgramKw, ..) => Section::Program,
            (K::TestKw, ..) => Section::Test,
            (K::Ident, _, K::FromKw) if is_named => Section::Import,
            (K::Ident, _, K::LBrace) if is_named => Section::Record,
            (K::Ident, _, K::LParen) if is_named && self.at_foreign_function() => Section::Function,
            (K::Ident, _, K::LParen) if is_named => Section::Program,
            (K::Ident, K::String, _) if self.at_misspelt(K::TestKw) => Section::Test,
            (K::Ident, K::LParen, _) if self.tokens.iter().all(|token| token.kind != K::ProgramKw) => {
                Section::Program
            }
            _ => return None,
        })
    }

    /// Whether another language's word for a function stands here, and cannot have been meant for the program.
    fn at_foreign_function(&self) -> bool {
        let has_budget = || self.tokens.iter().any(|token| token.kind == K::BudgetKw);
        matches!(self.spelling(), "def" | "function" | "func")
            && (self.tokens.iter().any(|token| token.kind == K::ProgramKw) || !has_budget())
    }

    fn begin_item(&mut self, section: Section, has_declaration: bool, has_program: bool) {
        self.muted = false;
        self.expressions = 0;
        self.context.in_test = section == Section::Test;
        if section == Section::Program && has_program {
            self.report(|s| {
                s.error(ErrorKind::Misplaced, "a file holds only one program")
                    .help("move this one to a file of its own and import it")
            });
        } else if section == Section::Import && has_declaration {
            self.report(|s| s.error(ErrorKind::Misplaced, "imports must come first").help(FILE_LAYOUT));
        } else if section == Section::Import {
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
