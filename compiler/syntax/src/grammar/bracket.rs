//! Brackets. Whether one is missing or extra is judged by the file's totals and by indentation.

use super::recover::quoted;
use super::state::State;
use crate::lexer::Token;
use crate::{ErrorKind, SyntaxKind as K};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bracket {
    Round,
    Square,
    Curly,
}

impl Bracket {
    pub(super) fn opener(self) -> K {
        [K::LParen, K::LBracket, K::LBrace][self as usize]
    }

    pub(super) fn closer(self) -> K {
        [K::RParen, K::RBracket, K::RBrace][self as usize]
    }

    /// The bracket that a token is, and whether it closes.
    fn of(kind: K) -> Option<(Self, bool)> {
        match kind {
            K::LParen | K::RParen => Some((Self::Round, kind == K::RParen)),
            K::LBracket | K::RBracket => Some((Self::Square, kind == K::RBracket)),
            K::LBrace | K::RBrace => Some((Self::Curly, kind == K::RBrace)),
            _ => None,
        }
    }
}

pub(super) struct Brackets {
    /// Closers less openers, of those not yet accounted for by an error.
    surplus: [isize; 3],
    /// Whether the file had as many of each to begin with.
    pub(super) balanced: bool,
}

impl Brackets {
    pub(super) fn count(tokens: &[Token]) -> Self {
        let mut surplus = [0; 3];
        for (bracket, closes) in tokens.iter().filter_map(|token| Bracket::of(token.kind)) {
            surplus[bracket as usize] += if closes { 1 } else { -1 };
        }
        Self { surplus, balanced: surplus == [0; 3] }
    }

    pub(super) fn lacks_opener(&self, bracket: Bracket) -> bool {
        self.surplus[bracket as usize] > 0
    }

    pub(super) fn lacks_closer(&self, bracket: Bracket) -> bool {
        self.surplus[bracket as usize] < 0
    }

    pub(super) fn assume_opener(&mut self, bracket: Bracket) {
        self.surplus[bracket as usize] -= 1;
    }

    fn assume_closer(&mut self, bracket: Bracket) {
        self.surplus[bracket as usize] += isize::from(self.lacks_closer(bracket));
    }
}

/// An opening bracket that waits for its closer.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    pub(super) bracket: Bracket,
    position: usize,
}

impl State<'_> {
    /// Takes a required opener. If it is missing but the file has a closer to spare, acts as if it were there.
    pub(super) fn open(&mut self, bracket: Bracket) -> Option<Opened> {
        self.needless_joiner(bracket.opener());
        if !self.expect(bracket.opener()) {
            if !self.brackets.lacks_opener(bracket) {
                return None;
            }
            self.brackets.assume_opener(bracket);
        }
        Some(Opened { bracket, position: self.position().saturating_sub(1) })
    }

    /// Takes the closer, skipping whatever stands before it, or reports that there is none.
    pub(super) fn close(&mut self, opened: Opened) {
        let (bracket, closer) = (opened.bracket, opened.bracket.closer());
        if self.eat(closer) {
            return;
        }
        if let Some((other, true)) = Bracket::of(self.nth(0))
            && self.brackets.lacks_opener(other)
            && self.brackets.lacks_closer(bracket)
        {
            self.brackets.assume_opener(other);
            self.brackets.assume_closer(bracket);
            return self.substitute(closer);
        }
        if let Some(distance) = self.distance_to_closer(opened) {
            self.report_and_mute(|s| match (bracket, s.nth(0)) {
                (Bracket::Round, K::Comma) => s.expected("`)`").help(
                    "parentheses hold one value: a list is `[a, b]`, and an effect's input follows `using`",
                ),
                _ => s.expected(&quoted(closer)),
            });
            self.skip(distance);
            return self.bump();
        }
        self.report_and_mute(|s| {
            let mut error = s.expected(&quoted(closer));
            error.kind = ErrorKind::Unclosed;
            let label = format!("this {} is never closed", quoted(bracket.opener()));
            let error = error.related(s.tokens[opened.position].range, label);
            if !s.brackets.lacks_closer(bracket) {
                return error;
            }
            error.insert(
                s.previous_end(),
                if bracket == Bracket::Curly { " }" } else { closer.text().unwrap_or_default() },
            )
        });
        self.brackets.assume_closer(bracket);
    }

    /// How many tokens come before the closer of `opened`, if it has one.
    pub(super) fn distance_to_closer(&self, opened: Opened) -> Option<usize> {
        let distance = self.distance_to_end(Some(opened.bracket), false);
        let closer = self.peek(distance);
        let belongs_further_out = || {
            matches!(self.nth(0), K::ElseKw | K::CatchKw)
                || (closer.starts_line
                    && self.indentation(self.position() + distance) < self.indentation(opened.position))
        };
        let is_ours = !(self.brackets.lacks_closer(opened.bracket) && belongs_further_out());
        (closer.kind == opened.bracket.closer() && is_ours).then_some(distance)
    }

    /// Whether the current `}` is an extra one that does not close `opened`.
    pub(super) fn at_extra_brace(&self, opened: Opened) -> bool {
        if !self.at(K::RBrace) || !self.brackets.lacks_opener(Bracket::Curly) {
            return false;
        }
        if self.context.nesting == 0 {
            return !self.is_item(1);
        }
        let is_one_line = !self.tokens[opened.position + 1].starts_line;
        let lines_up = self.peek(0).starts_line
            && self.indentation(self.position()) <= self.indentation(opened.position);
        self.muted && !is_one_line && !lines_up
    }

    /// How many tokens come before the enclosing construct ends: at a closer, a statement, a declaration or,
    /// if asked, a comma. Nested brackets are passed whole, and so is a spare `)` or `]` that is not `wanted`.
    pub(super) fn distance_to_end(&self, wanted: Option<Bracket>, at_comma: bool) -> usize {
        let (mut depth, mut strings) = ([0_usize; 3], 0_usize);
        let ends_here = |&ahead: &usize| {
            let kind = self.nth(ahead);
            match Bracket::of(kind) {
                Some((bracket, false)) => depth[bracket as usize] += 1,
                Some((bracket, true)) if depth[bracket as usize] > 0 => depth[bracket as usize] -= 1,
                Some((bracket, true)) => {
                    return bracket == Bracket::Curly
                        || wanted == Some(bracket)
                        || !self.brackets.lacks_opener(bracket);
                }
                None => match kind {
                    K::StringMiddle | K::StringEnd if strings == 0 => return true,
                    K::StringStart => strings += 1,
                    K::StringEnd => strings -= 1,
                    K::Comma => return at_comma && depth == [0; 3] && strings == 0,
                    _ => {
                        let in_block =
                            depth[Bracket::Curly as usize] > 0 && !self.brackets.lacks_closer(Bracket::Curly);
                        return self.is_item(ahead) || (!in_block && self.is_statement(ahead));
                    }
                },
            }
            false
        };
        (0..self.tokens.len()).find(ends_here).unwrap_or_default()
    }

    /// How many tokens the interpolated string that starts here has.
    pub(super) fn interpolated_length(&self) -> usize {
        let mut open = 0;
        let ends = |&ahead: &usize| {
            open += i32::from(self.nth(ahead) == K::StringStart) - i32::from(self.nth(ahead) == K::StringEnd);
            open == 0
        };
        (0..self.distance_to_end(None, false)).find(ends).map_or(1, |last| last + 1)
    }
}
