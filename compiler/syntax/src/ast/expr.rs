//! Views of expressions, effects aside.

use super::{
    ApproveExpr, AstNode, Block, CallExpr, Children, DecideExpr, EachExpr, Entry, GenerateExpr,
    InlineEachExpr, Key, Literal, Name, RepeatExpr, TryExpr, after, child, children, items, token, tokens,
};
use crate::{SyntaxKind as K, SyntaxNode, SyntaxToken, literal};

one_of! {
    /// An expression.
    Expr for EXPRESSIONS {
        Literal(Literal),
        Interpolated(InterpolatedExpr),
        Name(NameExpr),
        Paren(ParenExpr),
        List(ListExpr),
        Record(RecordExpr),
        Block(BlockExpr),
        Prefix(PrefixExpr),
        Binary(BinaryExpr),
        Field(FieldExpr),
        Probability(ProbabilityExpr),
        Index(IndexExpr),
        Function(FunctionExpr),
        Transform(TransformExpr),
        If(IfExpr),
        Match(MatchExpr),
        Try(TryExpr),
        Decide(DecideExpr),
        Generate(GenerateExpr),
        Approve(ApproveExpr),
        Call(CallExpr),
        Each(EachExpr),
        InlineEach(InlineEachExpr),
        Repeat(RepeatExpr),
    }
}

one_of! {
    /// What follows `else`.
    Else {
        Block(Block),
        If(IfExpr),
    }
}

views! {
    /// `"Hello \(name)"`
    InterpolatedExpr {
        /// The text and the expressions in order, without empty text; `None` if the string is malformed.
        parts -> Option<Vec<StringPart>> = |node| string_parts(node);
        /// The expressions alone, even if the string is malformed.
        exprs -> Children<Expr> = |node| children(node);
    }

    /// A use of a parameter, binding or binder.
    NameExpr {
        /// The name.
        name -> Option<Name> = |node| child(node);
    }

    /// `(inner)`
    ParenExpr {
        /// What the parentheses hold.
        inner -> Option<Expr> = |node| child(node);
    }

    /// `[a, b]`
    ListExpr {
        /// The items.
        items -> Children<Expr> = |node| items(node);
    }

    /// `{ a: 1, b }`
    RecordExpr {
        /// The entries.
        entries -> Children<Entry> = |node| items(node);
    }

    /// `{ let ... yield value }` where an expression is expected.
    BlockExpr {
        /// The block.
        block -> Option<Block> = |node| child(node);
    }

    /// `!operand` or `-operand`
    PrefixExpr {
        /// The operator.
        op -> Option<PrefixOp> = |node| PrefixOp::of(node.first_token()?.kind());
        /// The operand.
        operand -> Option<Expr> = |node| child(node);
    }

    /// `left op right`
    BinaryExpr {
        /// The left operand.
        left -> Option<Expr> = |node| child(node);
        /// The operator.
        op -> Option<BinaryOp> = |node| BinaryOp::of(node.find_token(|kind| BinaryOp::of(kind).is_some())?.kind());
        /// The right operand.
        right -> Option<Expr> = |node| children(node).nth(1);
    }

    /// `receiver.field` or `receiver?.field`
    FieldExpr {
        /// Whether it is written with `?.`.
        is_guarded -> bool = |node| token(node, K::QuestionDot).is_some();
        /// What the field is taken from.
        receiver -> Option<Expr> = |node| child(node);
        /// The field.
        field -> Option<Name> = |node| child(node);
    }

    /// `receiver.probability(label)`
    ProbabilityExpr {
        /// The decision.
        receiver -> Option<Expr> = |node| child(node);
        /// The label.
        label -> Option<Expr> = |node| children(node).nth(1);
    }

    /// `receiver[index]`
    IndexExpr {
        /// The list or record.
        receiver -> Option<Expr> = |node| child(node);
        /// The position or key.
        index -> Option<Expr> = |node| children(node).nth(1);
    }

    /// `name(arguments)`
    FunctionExpr {
        /// The function.
        name -> Option<Name> = |node| child(node);
        /// The arguments.
        arguments -> Children<Expr> = |node| items(node);
    }

    /// `map over x in list using body` and its like.
    TransformExpr {
        /// Which transform this is.
        transform -> Option<Transform> = |node| Transform::of(node.first_token()?.kind());
        /// The first binder of a `fold`.
        accumulator -> Option<Name> = |node| token(node, K::FoldKw).and_then(|_| child(node));
        /// The name of each item.
        binder -> Option<Name> = |node| children(node).nth(usize::from(token(node, K::FoldKw).is_some()));
        /// The list.
        list -> Option<Expr> = |node| after(node, K::InKw);
        /// The start value of a `fold`.
        seed -> Option<Expr> = |node| after(node, K::FromKw);
        /// What is computed for each item.
        body -> Option<Expr> = |node| after(node, K::UsingKw);
    }

    /// `if condition { ... } else { ... }`
    IfExpr {
        /// The condition.
        condition -> Option<Expr> = |node| child(node);
        /// The block for a true condition.
        then_block -> Option<Block> = |node| child(node);
        /// The block or further `if` for a false one.
        otherwise -> Option<Else> = |node| after(node, K::ElseKw);
    }

    /// `match subject { arms }`
    MatchExpr {
        /// The choice being matched.
        subject -> Option<Expr> = |node| child(node);
        /// The arms. The grammar allows an `else` arm at any position.
        arms -> Children<Arm> = |node| items(node);
    }

    /// `label => value`
    Arm {
        /// The `else` that stands in place of a label.
        else_token -> Option<SyntaxToken> = |node| token(node, K::ElseKw);
        /// The label, which an `else` arm lacks.
        label -> Option<Key> = |node| Key::cast(node.children_with_tokens().next()?.into_node()?);
        /// The value.
        value -> Option<Expr> = |node| node.children_with_tokens().skip(1).find_map(|part| Expr::cast(part.into_node()?));
    }
}

/// A piece of an [`InterpolatedExpr`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StringPart {
    /// Decoded text.
    Text(String),
    /// What a `\(...)` holds.
    Expr(Expr),
}

fn string_parts(node: &SyntaxNode) -> Option<Vec<StringPart>> {
    let is_piece =
        |token: &SyntaxToken| matches!(token.kind(), K::StringStart | K::StringMiddle | K::StringEnd);
    let pieces: Vec<_> = tokens(node).filter(is_piece).collect();
    let texts = literal::decode(&pieces.iter().map(SyntaxToken::text).collect::<Vec<_>>())?;
    let mut exprs = children(node);
    let mut parts = Vec::new();
    for (index, text) in texts.into_iter().enumerate() {
        if index > 0 {
            parts.push(StringPart::Expr(exprs.next()?));
        }
        if !text.is_empty() {
            parts.push(StringPart::Text(text));
        }
    }
    Some(parts)
}

macro_rules! token_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $kind:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("Written as [`", stringify!($kind), "`](K::", stringify!($kind), ").")] $variant,)*
        }

        impl $name {
            pub(crate) fn of(kind: K) -> Option<Self> {
                match kind {
                    $(K::$kind => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The spelling in source.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => K::$kind.text().unwrap_or_default(),)*
                }
            }
        }
    };
}

token_enum! {
    /// A prefix operator.
    PrefixOp { Not = Bang, Neg = Minus, }
}

token_enum! {
    /// A binary operator.
    BinaryOp {
        Or = OrOr, And = AndAnd, Eq = EqEq, Ne = BangEq, Lt = Lt, Le = LtEq, Gt = Gt, Ge = GtEq,
        Add = Plus, Sub = Minus, Mul = Star, Div = Slash, Rem = Percent, OrElse = QuestionQuestion,
    }
}

token_enum! {
    /// A pure form that evaluates an expression for each item of a list.
    Transform { Map = MapKw, Filter = FilterKw, Fold = FoldKw, Any = AnyKw, All = AllKw, Sort = SortKw, }
}
