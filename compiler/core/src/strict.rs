//! The forms that the reference compiler does not have.

use algal_syntax::ast::{self, AstNode, BinaryOp, Builtin, PrefixOp};
use algal_syntax::{Contextual, NodeKind, SyntaxError, SyntaxKind as K, SyntaxNode};
use text_size::TextRange;

use crate::db::{Db, File};
use crate::diagnostic::{Code, Diagnostic, Finding, Location, Phase, STRICT_HELP};
use crate::{hir, sources};

const RULES: &str = "a file of Datalog rules";

/// The error for a `.dl` file that is itself the entry.
pub(crate) fn file_of_rules(key: &str) -> Diagnostic {
    let location = Location { source: key.into(), range: TextRange::default() };
    let refusal = Diagnostic::error(Code::Extension, location, Finding::refusal_of(RULES));
    Diagnostic { help: Some(STRICT_HELP.into()), ..refusal }
}

/// An error for each use of an extension in `file`.
pub(crate) fn extensions(db: &dyn Db, file: File) -> Vec<(Phase, Diagnostic)> {
    let parse = hir::parse(db, file);
    let root = parse.syntax();
    // What lies inside one of these goes when they do.
    let items = root.children().flat_map(|item| {
        let whole = matches!(item.kind(), K::ToolDecl | K::TestDecl | K::UnionDecl | K::FunctionDecl);
        item.descendants().take(if whole { 1 } else { usize::MAX })
    });
    let uses = items.filter_map(|node| Some((extension(&node)?, node)));
    let uses = uses.filter(|(_, node)| !may_be_a_slip(node, parse.errors()));
    uses.map(|(name, node)| {
        let location = Location { source: file.key(db).clone(), range: head(&node) };
        let mut diagnostic = Diagnostic::error(Code::Extension, location, Finding::refusal_of(name));
        diagnostic.help = Some(STRICT_HELP.into());
        let lexical = matches!(node.kind(), K::Literal | K::InterpolatedExpr | K::Import);
        (if lexical { Phase::Load } else { Phase::Parse }, diagnostic)
    })
    .collect()
}

/// Whether `file` is written with an extension. Its tests do not count, since they must not change its manifest.
#[salsa::tracked(returns(copy))]
pub(crate) fn uses_extension(db: &dyn Db, file: File) -> bool {
    let items = hir::parse(db, file).syntax().children().filter(|item| item.kind() != K::TestDecl);
    items.flat_map(|item| item.descendants()).any(|node| extension(&node).is_some())
}

fn extension(node: &SyntaxNode) -> Option<&'static str> {
    use NodeKind::*;
    fn when<N: AstNode>(node: &SyntaxNode, test: fn(N) -> bool) -> bool {
        N::cast(node.clone()).is_some_and(test)
    }
    let parent = |levels| node.ancestors().nth(levels).map(|ancestor| ancestor.kind());
    Some(match node.node_kind() {
        ToolDecl => "a tool declaration",
        TestDecl => "a test",
        UnionDecl => "a union",
        FunctionDecl => "a function declaration",
        AssertStmt => "`assert`",
        OptionalType => "`?` outside a record's field",
        Import if when(node, |import: ast::Import| import.list().is_some()) => "an import with braces",
        RecordDecl if follows_program(node) => "a record after the program",
        RecordDecl if is_in_file_of_declarations(node) => "a file with no program",
        Param if when(node, |parameter: ast::Param| parameter.default().is_some()) => "a default value",
        ListType if when(node, |list: ast::ListType| list.min().or(list.max()).is_some()) => {
            "bounds on a list"
        }
        BuiltinType if node.first_token()?.kind() == K::DateKw => "the type `date`",
        BuiltinType if node.first_token()?.kind() == K::ImageKw => "the type `image`",
        GenerateExpr if when(node, |generate: ast::GenerateExpr| generate.is_agent()) => "`agent`",
        GenerateExpr if when(node, |generate: ast::GenerateExpr| generate.labels().is_some()) => {
            "`text in` a list that is computed"
        }
        FieldExpr if when(node, |field: ast::FieldExpr| field.is_guarded()) => "`?.`",
        Import if when(node, is_library_import) => "the standard library",
        Import if when(node, is_import_of_rules) => RULES,
        InterpolatedExpr => "string interpolation",
        Literal if when(node, |literal: ast::Literal| literal.is_multiline()) => "a multi-line string",
        IndexExpr => "indexing",
        FunctionExpr if when(node, is_built_in) => "a function call",
        TryExpr => "`try`",
        ApproveExpr => "`approve`",
        InlineEachExpr => "`each` with a block",
        RepeatExpr => "`repeat`",
        YieldStmt => "a block with `yield`",
        LetStmt if when(node, |statement: ast::LetStmt| statement.ty().is_some()) => "a `let` with a type",
        Entry if when(node, |entry: ast::Entry| entry.is_shorthand()) => "the field shorthand",
        Name if when(node, |name: ast::Name| name.is_reserved()) => "a reserved word as a field name",
        IfExpr if parent(1) == Some(K::Clause) && node.parent()?.first_token()?.kind() == K::ElseKw => {
            "`else if`"
        }
        CapType => "a `cap` type",
        BuiltinType if matches!(parent(1), Some(K::Param | K::Program)) && !when(node, is_port_type) => {
            "this type in a signature"
        }
        Arm if node.first_token()?.kind() == K::ElseKw => "an `else` arm",
        Arm if node.first_token()?.kind() == K::String => "a quoted label",
        TransformExpr | Clause => extended_keyword(node.first_token()?.kind().as_contextual()?)?,
        PrefixExpr => match ast::PrefixExpr::cast(node.clone())?.op()? {
            PrefixOp::Not | PrefixOp::Neg => return None,
        },
        BinaryExpr => {
            use BinaryOp::*;
            match ast::BinaryExpr::cast(node.clone())?.op()? {
                Or | And | Eq | Ne | Lt | Le | Gt | Ge | Add | Sub | Mul | Div | Rem => return None,
                OrElse => "`??`",
            }
        }
        // These stand only in what is refused as a whole.
        AnswerStmt | Answer | ExpectStmt | ImportedName | Variant | Offer => return None,
        SourceFile | Import | RecordDecl | Program | Name | List | Field | Param | Entry | Arm | Block
        | Budget | LetStmt | ReturnStmt | BuiltinType | NamedType | ListType | Literal | NameExpr
        | ParenExpr | ListExpr | RecordExpr | BlockExpr | FieldExpr | ProbabilityExpr | FunctionExpr
        | IfExpr | MatchExpr | DecideExpr | GenerateExpr | CallExpr | EachExpr | Error => return None,
    })
}

/// The extension that a transform or a clause is, if it starts with this keyword.
fn extended_keyword(keyword: Contextual) -> Option<&'static str> {
    use Contextual::*;
    match keyword {
        AnyKw => Some("`any over`"),
        AllKw => Some("`all over`"),
        SortKw => Some("`sort over`"),
        RouteKw => Some("`route`"),
        MaxAttemptsKw => Some("`max_attempts`"),
        EnsureKw => Some("`ensure`"),
        HistoryKw => Some("`history`"),
        // The construct that each belongs to is refused as a whole.
        CapKw | YieldKw | TryKw | CatchKw | ApproveKw | RepeatKw | UntilKw | MaxRoundsKw | ReadKw
        | WriteKw | ToolKw | TestKw | AnswerKw | WithKw | FailKw | WaitKw | ExpectKw | UnionKw | FnKw
        | AssertKw | DateKw | AgentKw | ToolsKw | UnattendedKw | MaxTurnsKw | WithinKw | ImageKw => None,
        // The reference compiler has these.
        RecordKw | ClosedKw | NumberKw | IntegerKw | BooleanKw | DigestKw | NameKw | SlugKw | UriKw
        | MinKw | MaxKw | UniqueKw | ProbabilityKw | MapKw | FilterKw | FoldKw | NoulKw | ScoreKw => None,
    }
}

/// A form without a keyword of its own is easily made by a lost token, so it does not count in a broken statement.
fn may_be_a_slip(node: &SyntaxNode, errors: &[SyntaxError]) -> bool {
    let is_subtle = matches!(node.kind(), K::IndexExpr | K::Entry | K::Name | K::IfExpr);
    let statement = node.ancestors().find(|outer| matches!(outer.kind(), K::LetStmt | K::ReturnStmt));
    statement.filter(|_| is_subtle).is_some_and(|statement| {
        // What a statement lacks is reported at the token after it.
        let next = statement.next_sibling().map(|next| next.text_range().start());
        let end = next.or(statement.parent().map(|block| block.text_range().end()));
        let reach = end.map_or(statement.text_range(), |end| statement.text_range().cover_offset(end));
        errors.iter().any(|error| reach.contains_inclusive(error.range.start()))
    })
}

/// Any other name is an error in both dialects.
fn is_built_in(call: ast::FunctionExpr) -> bool {
    call.name().is_some_and(|name| hir::Function::named(name.text()).is_some())
}

fn follows_program(item: &SyntaxNode) -> bool {
    let program = item.parent().and_then(|file| file.children().find(|other| other.kind() == K::Program));
    program.is_some_and(|program| program.text_range().start() < item.text_range().start())
}

/// Whether `item` is the first of a file that has no program.
fn is_in_file_of_declarations(item: &SyntaxNode) -> bool {
    item.parent().is_some_and(|file| {
        let is_other = |other: SyntaxNode| matches!(other.kind(), K::Program | K::Error);
        !file.children().any(is_other)
            && file.children().find(|other| other.kind() == K::RecordDecl).as_ref() == Some(item)
    })
}

fn is_import_of_rules(import: ast::Import) -> bool {
    import.path().and_then(|path| path.string()).is_some_and(|path| sources::is_rules(&path))
}

fn is_library_import(import: ast::Import) -> bool {
    import
        .path()
        .and_then(|path| path.string())
        .is_some_and(|path| path.starts_with(algal_stdlib::IMPORT_PREFIX))
}

fn is_port_type(ty: ast::BuiltinType) -> bool {
    let plain = ty.min().is_none() && ty.max().is_none() && ty.allowed().is_none();
    plain && matches!(ty.builtin(), Some(Builtin::Text | Builtin::Json))
}

/// The node, or just its first token when it runs over several lines.
fn head(node: &SyntaxNode) -> TextRange {
    let first = node.first_token().filter(|_| node.text().contains('\n'));
    first.map_or(node.text_range(), |token| token.text_range())
}
