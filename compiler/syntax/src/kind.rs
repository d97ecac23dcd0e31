//! The kinds of tokens and nodes.

macro_rules! kinds {
    (
        tokens { $($token:ident: $token_doc:literal,)* }
        symbols { $($symbol:ident = $symbol_text:literal,)* }
        reserved { $($reserved:ident = $reserved_text:literal,)* }
        contextual { $($word:ident = $word_text:literal,)* }
        items { $($item:ident: $item_doc:literal,)* }
        statements { $($statement:ident: $statement_doc:literal,)* }
        types { $($ty:ident: $ty_doc:literal,)* }
        expressions { $($expr:ident: $expr_doc:literal,)* }
        others { $($other:ident: $other_doc:literal,)* }
    ) => {
        /// What a token or node is.
        ///
        /// A word has a keyword kind only where it acts as a keyword; as a name it is an
        /// [`Ident`](Self::Ident). In a file with errors, a mistyped token has the kind it stands
        /// for: the `=` of `if a = b` is an [`EqEq`](Self::EqEq).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum SyntaxKind {
            $(#[doc = $token_doc] $token,)*
            $(#[doc = concat!("`", $symbol_text, "`")] $symbol,)*
            $(#[doc = concat!("`", $reserved_text, "`, a reserved word.")] $reserved,)*
            $(#[doc = concat!("`", $word_text, "`, a keyword only in its place.")] $word,)*
            $(#[doc = $item_doc] $item,)*
            $(#[doc = $statement_doc] $statement,)*
            $(#[doc = $ty_doc] $ty,)*
            $(#[doc = $expr_doc] $expr,)*
            $(#[doc = $other_doc] $other,)*
        }

        /// The kinds of nodes alone, for a match that must decide about every construct.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum NodeKind {
            $(#[doc = $item_doc] $item,)*
            $(#[doc = $statement_doc] $statement,)*
            $(#[doc = $ty_doc] $ty,)*
            $(#[doc = $expr_doc] $expr,)*
            $(#[doc = $other_doc] $other,)*
        }

        /// The contextual keywords alone, for a match that must decide about each. Every new keyword is one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Contextual {
            $(#[doc = concat!("`", $word_text, "`")] $word,)*
        }

        impl SyntaxKind {
            pub(crate) const ITEMS: &[Self] = &[$(Self::$item),*];
            pub(crate) const TYPES: &[Self] = &[$(Self::$ty),*];
            pub(crate) const EXPRESSIONS: &[Self] = &[$(Self::$expr),*];

            pub(crate) fn as_node(self) -> Option<NodeKind> {
                match self {
                    $(Self::$item => Some(NodeKind::$item),)*
                    $(Self::$statement => Some(NodeKind::$statement),)*
                    $(Self::$ty => Some(NodeKind::$ty),)*
                    $(Self::$expr => Some(NodeKind::$expr),)*
                    $(Self::$other => Some(NodeKind::$other),)*
                    _ => None,
                }
            }

            /// Which keyword this is, if it is an ordinary name elsewhere.
            pub fn as_contextual(self) -> Option<Contextual> {
                match self {
                    $(Self::$word => Some(Contextual::$word),)*
                    _ => None,
                }
            }

            /// Whether this is a statement of a block.
            pub fn is_statement(self) -> bool {
                matches!(self, $(Self::$statement)|*)
            }

            /// The spelling of a symbol or keyword.
            pub fn text(self) -> Option<&'static str> {
                match self {
                    $(Self::$symbol => Some($symbol_text),)*
                    $(Self::$reserved => Some($reserved_text),)*
                    $(Self::$word => Some($word_text),)*
                    _ => None,
                }
            }

            /// The keyword, reserved or contextual, with this spelling.
            pub fn keyword(word: &str) -> Option<Self> {
                match word {
                    $($reserved_text => Some(Self::$reserved),)*
                    $($word_text => Some(Self::$word),)*
                    _ => None,
                }
            }

            /// Whether this is a keyword that cannot name a value.
            pub fn is_reserved(self) -> bool {
                matches!(self, $(Self::$reserved)|*)
            }

            /// Whether this is a keyword that is an ordinary name elsewhere.
            pub(crate) fn is_contextual(self) -> bool {
                matches!(self, $(Self::$word)|*)
            }
        }
    };
}

kinds! {
    tokens {
        Whitespace: "Blanks, line ends and byte order marks.",
        LineComment: "`// ...`, without its line end.",
        BlockComment: "`/* ... */`",
        Unknown: "Text that is no token.",
        Ident: "A word used as a name.",
        Number: "An unsigned number.",
        String: "A whole string, on one line or several.",
        StringStart: "A string up to its first interpolation: `\"Hello \\(`.",
        StringMiddle: "The text between two interpolations: `) and \\(`.",
        StringEnd: "A string after its last interpolation: `).\"`.",
        Eof: "The end of the input. It never appears in a tree.",
    }
    symbols {
        LParen = "(", RParen = ")", LBrace = "{", RBrace = "}", LBracket = "[", RBracket = "]",
        Comma = ",", Colon = ":", Semicolon = ";", Dot = ".", Question = "?",
        QuestionDot = "?.", QuestionQuestion = "??",
        Eq = "=", Arrow = "->", FatArrow = "=>",
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Bang = "!",
        EqEq = "==", BangEq = "!=", Lt = "<", LtEq = "<=", Gt = ">", GtEq = ">=",
        AndAnd = "&&", OrOr = "||",
    }
    reserved {
        ProgramKw = "program", BudgetKw = "budget", LetKw = "let", ReturnKw = "return",
        DecideKw = "decide", GenerateKw = "generate", UsingKw = "using", AsKw = "as",
        ChoiceKw = "choice", MatchKw = "match", IfKw = "if", ElseKw = "else",
        TrueKw = "true", FalseKw = "false", NullKw = "null", TextKw = "text", JsonKw = "json",
        ImportKw = "import", FromKw = "from", CallKw = "call", EachKw = "each", OverKw = "over",
        InKw = "in", MaxItemsKw = "max_items",
    }
    contextual {
        RecordKw = "record", ClosedKw = "closed",
        NumberKw = "number", IntegerKw = "integer", BooleanKw = "boolean", DigestKw = "digest",
        NameKw = "name", SlugKw = "slug", UriKw = "uri", CapKw = "cap",
        MinKw = "min", MaxKw = "max", UniqueKw = "unique", ProbabilityKw = "probability",
        MapKw = "map", FilterKw = "filter", FoldKw = "fold", AnyKw = "any", AllKw = "all", SortKw = "sort",
        NoulKw = "noul", ScoreKw = "score", RouteKw = "route", MaxAttemptsKw = "max_attempts",
        YieldKw = "yield", TryKw = "try", CatchKw = "catch", ApproveKw = "approve",
        RepeatKw = "repeat", UntilKw = "until", MaxRoundsKw = "max_rounds",
        ReadKw = "read", WriteKw = "write", ToolKw = "tool",
        TestKw = "test", AnswerKw = "answer", WithKw = "with", FailKw = "fail", WaitKw = "wait",
        ExpectKw = "expect",
        UnionKw = "union", FnKw = "fn", AssertKw = "assert", DateKw = "date",
        AgentKw = "agent", ToolsKw = "tools", UnattendedKw = "unattended", MaxTurnsKw = "max_turns",
        EnsureKw = "ensure", HistoryKw = "history", WithinKw = "within", ImageKw = "image",
    }
    items {
        Import: "`import Name|List(ImportedName) from Literal`",
        RecordDecl: "`closed? record Name List(Field)`",
        UnionDecl: "`union Name List(Variant)`",
        FunctionDecl: "`fn Name List(Param) -> Type Block`",
        ToolDecl: "`read|write tool Name List(Param) -> Type Clause(from)`",
        Program: "`program Name List(Param) -> Type Block`",
        TestDecl: "`test Literal Clause(using)? Block`",
    }
    statements {
        Budget: "`budget List(Entry)`",
        LetStmt: "`let Name (: Type)? = Expr`",
        AssertStmt: "`assert Expr Clause(else)`",
        ReturnStmt: "`return Expr`",
        YieldStmt: "`yield Expr`",
        AnswerStmt: "`answer Name (. Name)? with Answer, ...`",
        ExpectStmt: "`expect Expr`",
    }
    types {
        BuiltinType: "A type keyword, then `Clause(in)` or `Clause(min)? Clause(max)?`.",
        NamedType: "`Name`",
        ListType: "`[ Type ] unique? Clause(min)? Clause(max)? unique?`",
        OptionalType: "`Type ?`, anywhere but as the whole type of a field.",
        CapType: "`cap Literal`",
    }
    expressions {
        Literal: "A string, a number, `true`, `false` or `null`. In a type, a number may have a `-`.",
        InterpolatedExpr: "A string with `\\(Expr)` parts.",
        NameExpr: "`Name`",
        ParenExpr: "`( Expr )`",
        ListExpr: "`List(Expr)`",
        RecordExpr: "`List(Entry)`",
        BlockExpr: "`Block`",
        PrefixExpr: "`!|- Expr`",
        BinaryExpr: "`Expr operator Expr`",
        FieldExpr: "`Expr . Name` or `Expr ?. Name`",
        ProbabilityExpr: "`Expr . probability ( Expr )`",
        IndexExpr: "`Expr [ Expr ]`",
        FunctionExpr: "`Name List(Expr)`",
        TransformExpr: "`map|filter|fold|any|all|sort over Name (, Name)? Clause(in) Clause(from)? Clause(using)`",
        IfExpr: "`if Expr Block Clause(else)`",
        MatchExpr: "`match Expr List(Arm)`",
        TryExpr: "`try Block Clause(catch)`",
        DecideExpr: "`decide Literal Clause(using) Clause(as) Clause(route)? Clause(max_attempts)?`",
        GenerateExpr: "`generate|agent Expr Clause(using)`, then clauses in any order.",
        ApproveExpr: "`approve Literal Clause(using) Clause(within)? Clause(route)?`",
        CallExpr: "`call Name Clause(using)`",
        EachExpr: "`each Name Clause(over) Clause(in) Clause(using) Clause(max_items)`",
        InlineEachExpr: "`each Name Clause(in) Clause(max_items) Block`",
        RepeatExpr: "`repeat Name Clause(from) Clause(as) Clause(until) Clause(max_rounds) Block`",
    }
    others {
        SourceFile: "A whole file.",
        Name: "One identifier.",
        List: "Items between brackets, separated by commas.",
        Clause: "A keyword and what it introduces, such as `using e`, `as T` or `max_items 8`.",
        Field: "`Name : Type ??`",
        Param: "`Name : Type (= Expr)?`",
        ImportedName: "`Name Clause(as)?`",
        Variant: "`Name List(Field)?`",
        Offer: "`Name unattended?`, among the tools of an agent.",
        Entry: "`Name|Literal : Expr`, or a lone `Name`.",
        Arm: "`Name|Literal|else => Expr`",
        Block: "Statements, or one expression, between braces.",
        Answer: "`fail`, `wait` or an expression.",
        Error: "Tokens that the parser skipped.",
    }
}

impl SyntaxKind {
    /// Whether the grammar passes over this token: whitespace or a comment.
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::LineComment | Self::BlockComment)
    }

    /// Whether this is a keyword, reserved or contextual.
    pub fn is_keyword(self) -> bool {
        self.is_reserved() || self.is_contextual()
    }

    /// How tightly a binary operator binds, from 1 (`||`) to 7 (`*`). All associate to the left.
    pub fn precedence(self) -> Option<u8> {
        match self {
            Self::OrOr => Some(1),
            Self::AndAnd => Some(2),
            Self::EqEq | Self::BangEq => Some(3),
            Self::Lt | Self::LtEq | Self::Gt | Self::GtEq => Some(4),
            Self::QuestionQuestion => Some(5),
            Self::Plus | Self::Minus => Some(6),
            Self::Star | Self::Slash | Self::Percent => Some(7),
            _ => None,
        }
    }
}

/// Whether `word` cannot name a value. All but the three prototype words can still name a field.
pub fn is_reserved(word: &str) -> bool {
    is_prototype_word(word) || SyntaxKind::keyword(word).is_some_and(SyntaxKind::is_reserved)
}

/// Words that JavaScript hosts give a meaning to on every object.
pub(crate) fn is_prototype_word(word: &str) -> bool {
    matches!(word, "__proto__" | "prototype" | "constructor")
}
