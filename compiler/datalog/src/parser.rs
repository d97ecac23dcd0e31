//! Tokens to clauses. Terms do not nest, so nothing here recurses.

use algal_contract::Value;
use text_size::{TextRange, TextSize};

use crate::lexer::{self, Kind, Token};
use crate::problem::shortened;
use crate::tree::{Clause, Literal, Term, TermKind};
use crate::{Problem, ProblemKind, atom, names};

pub(crate) struct Parse {
    pub(crate) clauses: Vec<Clause>,
    pub(crate) comments: Vec<TextRange>,
    pub(crate) problems: Vec<Problem>,
}

/// A fault after which the rest of the clause cannot be read.
type Attempt<T> = Result<T, Box<Problem>>;

pub(crate) fn file(text: &str) -> Parse {
    let mut parser = Parser::new(text);
    let mut clauses = Vec::new();
    while parser.peek().kind != Kind::End {
        let start = parser.next;
        match parser.clause() {
            Ok(clause) => clauses.push(clause),
            Err(problem) => {
                parser.problems.push(*problem);
                parser.skip_clause(start);
            }
        }
    }
    // A broken clause may be the query, or hide it in an open string.
    let may_have_query = if parser.problems.is_empty() {
        clauses.iter().any(|clause| clause.head.is_none())
    } else {
        text.contains('?')
    };
    if !may_have_query {
        let problem = Problem::new(ProblemKind::QueryCount, parser.after_last(), "this file has no query");
        parser.problems.push(problem.help("say which rows you want, as in `?- affected(S).`"));
    }
    Parse { clauses, comments: parser.comments, problems: parser.problems }
}

pub(crate) fn lone_literal(text: &str) -> (Option<Literal>, Vec<Problem>) {
    let mut parser = Parser::new(text);
    parser.eat(Kind::Ask);
    let literal = parser.literal().and_then(|literal| {
        parser.eat(Kind::Stop);
        if parser.peek().kind == Kind::End { Ok(literal) } else { Err(parser.unexpected("only one literal")) }
    });
    (literal.map_err(|problem| parser.problems.push(*problem)).ok(), parser.problems)
}

struct Parser<'t> {
    text: &'t str,
    /// Without comments.
    tokens: Vec<Token>,
    comments: Vec<TextRange>,
    next: usize,
    problems: Vec<Problem>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Parser<'t> {
        let mut tokens = lexer::lex(text);
        let foreign = tokens.iter().filter(|token| token.kind == Kind::ForeignComment);
        let problems = foreign.map(|token| foreign_comment(text, token.range)).collect();
        let comments = tokens.iter().filter(|token| token.kind == Kind::Comment).map(|it| it.range).collect();
        tokens.retain(|token| !matches!(token.kind, Kind::Comment | Kind::ForeignComment));
        Parser { text, tokens, comments, next: 0, problems }
    }

    fn clause(&mut self) -> Attempt<Clause> {
        let first = self.peek();
        if first.kind == Kind::Stop && self.ahead(1).kind == Kind::Word && self.is_joined(1) {
            let range = first.range.cover(self.ahead(1).range);
            let message = format!("`{}` is a directive of another Datalog", shortened(&self.text[range]));
            let problem = Problem::new(ProblemKind::Unexpected, range, message);
            return Err(problem
                .help("relations are not declared: a file has only rules and one query")
                .into());
        }
        let head = if self.eat(Kind::Ask) { None } else { Some(self.literal()?) };
        if self.peek().kind == Kind::ForeignIf {
            let problem =
                Problem::new(ProblemKind::Unexpected, self.peek().range, "a rule is written with `:-`");
            self.problems.push(problem.help("write `head :- body.`").fix(":-"));
        }
        let mut body = Vec::new();
        if head.is_none() || self.eat(Kind::If) || self.eat(Kind::ForeignIf) {
            body.push(self.literal()?);
            while self.eat(Kind::Comma) || self.lacks_comma() {
                body.push(self.literal()?);
            }
        }
        if !self.eat(Kind::Stop) {
            if !self.starts_clause() {
                return Err(self.unexpected(if body.is_empty() { "`:-`" } else { "`,` or `.`" }));
            }
            let problem = Problem::new(ProblemKind::Expected, self.after_last(), "expected `.`");
            self.problems.push(problem.help("every rule and the query end with a full stop").fix("."));
        }
        Ok(Clause { head, body, range: first.range.cover(self.after_last()) })
    }

    /// Whether the body goes on with no comma, which is then reported.
    fn lacks_comma(&mut self) -> bool {
        let lacks =
            self.peek().kind == Kind::Word && self.ahead(1).kind == Kind::Open && !self.starts_clause();
        if lacks {
            let problem = Problem::new(ProblemKind::Expected, self.after_last(), "expected `,`");
            self.problems.push(problem.help("commas stand between the literals of a body").offer(","));
        }
        lacks
    }

    /// Whether a query, a rule's head or the end of the text is next.
    fn starts_clause(&self) -> bool {
        let after_literal = || {
            let mut rest = self.tokens[self.next + 1..].iter().map(|token| token.kind);
            match rest.next() {
                Some(Kind::Open) => {
                    rest.find(|kind| matches!(kind, Kind::Open | Kind::Close)).and(rest.next())
                }
                other => other,
            }
        };
        match self.peek().kind {
            Kind::Ask | Kind::End => true,
            Kind::Word => after_literal() == Some(Kind::If),
            _ => false,
        }
    }

    fn literal(&mut self) -> Attempt<Literal> {
        let (name, following) = (self.peek(), self.ahead(1));
        if name.kind == Kind::Not {
            let problem = Problem::new(ProblemKind::Unsupported, name.range, "rules have no negation");
            let help = "a proof can only rest on facts that are there: record the opposite as a fact of its own, \
                        or filter the rows in the program that calls this";
            return Err(problem.help(help).into());
        }
        if name.kind != Kind::Word && !(name.kind == Kind::Variable && following.kind == Kind::Open) {
            let is_term = matches!(name.kind, Kind::Variable | Kind::Number | Kind::String);
            return Err(if is_term && self.is_operator(following) {
                calculation(following.range)
            } else {
                self.unexpected("a relation, as in `affected(S)`")
            });
        }
        self.next += 1;
        let relation = &self.text[name.range];
        self.problems.extend(names::check_relation(relation, name.range));
        let mut terms = Vec::new();
        if self.eat(Kind::Open) && !self.eat(Kind::Close) {
            terms.push(self.term()?);
            while self.eat(Kind::Comma) {
                terms.push(self.term()?);
            }
            if !self.eat(Kind::Close) {
                return Err(self.unexpected("`,` or `)`"));
            }
        }
        let range = name.range.cover(self.after_last());
        Ok(Literal { relation: relation.into(), relation_range: name.range, terms, range })
    }

    fn term(&mut self) -> Attempt<Term> {
        let Token { kind, range } = self.peek();
        let text = &self.text[range];
        let kind = match kind {
            Kind::Word if self.ahead(1).kind == Kind::Open => {
                let problem = Problem::new(ProblemKind::Unsupported, range, "terms cannot be nested");
                return Err(problem.help("a term is a variable, a word, a string or a number").into());
            }
            Kind::Variable if text == "_" => TermKind::Fresh,
            Kind::Variable => {
                self.problems.extend(names::check_id(text, range));
                TermKind::Variable(text.into())
            }
            Kind::Not if text == "not" => TermKind::Atom(text.into()),
            Kind::Word | Kind::Number | Kind::String | Kind::SingleQuoted => {
                match atom::read(kind, text, range) {
                    Ok(value) => TermKind::Atom(value),
                    Err(problem) if problem.kind == ProblemKind::Unclosed => return Err(problem),
                    Err(problem) => {
                        self.problems.push(*problem);
                        TermKind::Atom(Value::Null)
                    }
                }
            }
            _ => return Err(self.unexpected("a variable or an atom")),
        };
        self.next += 1;
        Ok(Term { kind, range })
    }

    /// Passes the rest of the clause that began at token `start`, and at least one token.
    fn skip_clause(&mut self, start: usize) {
        self.next = self.next.max(start + 1);
        while !(self.tokens[self.next - 1].kind == Kind::Stop && self.next > start + 1 || self.resumes()) {
            self.next += 1;
        }
    }

    /// Whether reading can go on here although no full stop has come.
    fn resumes(&self) -> bool {
        let starts_line = self.text[..self.peek().range.start().into()].ends_with('\n');
        matches!(self.peek().kind, Kind::Ask | Kind::End)
            || starts_line && (self.starts_clause() || self.peek().kind == Kind::Stop && self.is_joined(1))
    }

    fn unexpected(&self, expected: &str) -> Box<Problem> {
        let token = self.peek();
        let found = shortened(&self.text[token.range]);
        let problem = match token.kind {
            _ if self.is_operator(token) => return calculation(token.range),
            Kind::End => {
                Problem::new(ProblemKind::Expected, self.after_last(), format!("expected {expected}"))
            }
            Kind::Or => Problem::new(ProblemKind::Unsupported, token.range, "a body has no alternatives")
                .help("write a rule for each, with the same head"),
            Kind::Unknown => {
                let message = format!("`{}` is not part of the notation", found.escape_debug());
                Problem::new(ProblemKind::UnknownCharacter, token.range, message)
                    .help(format!("expected {expected}; other text goes in double quotes"))
            }
            _ => {
                let message = format!("expected {expected}, found `{found}`");
                Problem::new(ProblemKind::Unexpected, token.range, message)
                    .help("a rule looks like `affected(S) :- depends(S, T), affected(T).`")
            }
        };
        problem.into()
    }

    /// In `N-1` the sign belongs to the number's token.
    fn is_operator(&self, token: Token) -> bool {
        let text = &self.text[token.range];
        token.kind == Kind::Operator || text == "is" || token.kind == Kind::Number && text.starts_with('-')
    }

    /// Whether that token touches the one before it.
    fn is_joined(&self, distance: usize) -> bool {
        self.ahead(distance - 1).range.end() == self.ahead(distance).range.start()
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.peek().kind == kind;
        self.next += usize::from(is_next);
        is_next
    }

    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token {
        let end = Token { kind: Kind::End, range: TextRange::empty(TextSize::of(self.text)) };
        self.tokens.get(self.next + distance).copied().unwrap_or(end)
    }

    fn after_last(&self) -> TextRange {
        TextRange::empty(self.tokens[..self.next].last().map_or(0.into(), |token| token.range.end()))
    }
}

fn calculation(range: TextRange) -> Box<Problem> {
    Problem::new(ProblemKind::Unsupported, range, "rules have no comparisons or arithmetic")
        .help(
            "for equality, use one variable twice or write the value in its place; \
             compute anything else before it becomes a fact, or from the rows",
        )
        .into()
}

fn foreign_comment(text: &str, range: TextRange) -> Problem {
    let is_block = text[range].starts_with("/*");
    let marker = TextRange::at(range.start(), if text[range].starts_with('#') { 1 } else { 2 }.into());
    let problem = Problem::new(ProblemKind::Unexpected, marker, "a comment starts with `%`")
        .help("it runs to the end of the line");
    // Elsewhere `#` starts a directive, and `//` divides.
    if is_block { problem } else { problem.offer("%") }
}
