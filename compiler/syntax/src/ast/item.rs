//! Views of declarations and statements.

use super::{
    Children, Entry, Expr, List, Literal, Name, Type, after, child, children, description, doc, items, token,
};
use crate::SyntaxKind as K;

one_of! {
    /// A declaration at the top of a file.
    Item for ITEMS {
        Import(Import),
        Record(RecordDecl),
        Union(UnionDecl),
        Function(FunctionDecl),
        Tool(ToolDecl),
        Program(Program),
        Test(TestDecl),
    }
}

one_of! {
    /// What may stand before the value of a block.
    Statement {
        Let(LetStmt),
        Assert(AssertStmt),
    }
}

views! {
    /// A whole file.
    SourceFile {
        /// Every declaration.
        items -> Children<Item> = |node| children(node);
        /// The imports.
        imports -> Children<Import> = |node| children(node);
        /// The record declarations.
        records -> Children<RecordDecl> = |node| children(node);
        /// The union declarations.
        unions -> Children<UnionDecl> = |node| children(node);
        /// The function declarations.
        functions -> Children<FunctionDecl> = |node| children(node);
        /// The tool declarations.
        tools -> Children<ToolDecl> = |node| children(node);
        /// The (first) program.
        program -> Option<Program> = |node| child(node);
        /// The tests.
        tests -> Children<TestDecl> = |node| children(node);
    }

    /// `import name from "path"` or `import { names } from "path"`. The range includes a final `;`.
    Import {
        /// The alias.
        name -> Option<Name> = |node| child(node);
        /// The braces and what they hold.
        list -> Option<List> = |node| child(node);
        /// The declarations that it names.
        names -> Children<ImportedName> = |node| items(node);
        /// The path.
        path -> Option<Literal> = |node| child(node);
    }

    /// `name` or `name as alias` in an import.
    ImportedName {
        /// Its name in the file that declares it.
        name -> Option<Name> = |node| child(node);
        /// Its name here, if that differs.
        alias -> Option<Name> = |node| after(node, K::AsKw);
    }

    /// `closed record Name { fields }`
    RecordDecl {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// Whether undeclared fields are refused.
        is_closed -> bool = |node| token(node, K::ClosedKw).is_some();
        /// The record's name.
        name -> Option<Name> = |node| child(node);
        /// The braces and what they hold.
        list -> Option<List> = |node| child(node);
        /// The fields.
        fields -> Children<Field> = |node| items(node);
    }

    /// `union Name { variants }`
    UnionDecl {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The union's name.
        name -> Option<Name> = |node| child(node);
        /// The braces and what they hold.
        list -> Option<List> = |node| child(node);
        /// The variants.
        variants -> Children<Variant> = |node| items(node);
    }

    /// `label` or `label { fields }` in a union.
    Variant {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The label.
        name -> Option<Name> = |node| child(node);
        /// The fields.
        fields -> Children<Field> = |node| items(node);
    }

    /// `fn name(params) -> Type { body }`
    FunctionDecl {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The function's name.
        name -> Option<Name> = |node| child(node);
        /// The parameters.
        params -> Children<Param> = |node| items(node);
        /// The result type.
        result -> Option<Type> = |node| child(node);
        /// What it computes.
        body -> Option<Block> = |node| child(node);
    }

    /// `name: Type` or `name: Type?` in a record or a variant.
    Field {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The `///` lines of that comment.
        description -> Option<String> = |node| description(node);
        /// The field's name.
        name -> Option<Name> = |node| child(node);
        /// The field's type.
        ty -> Option<Type> = |node| child(node);
        /// Whether the field may be absent.
        is_optional -> bool = |node| token(node, K::Question).is_some();
    }

    /// `read tool name(params) -> Type from "id"`
    ToolDecl {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// Whether this is a `write` tool.
        is_write -> bool = |node| token(node, K::WriteKw).is_some();
        /// The name that `call` uses.
        name -> Option<Name> = |node| child(node);
        /// The parameters.
        params -> Children<Param> = |node| items(node);
        /// The result type.
        result -> Option<Type> = |node| child(node);
        /// The tool's name in the host's registry.
        id -> Option<Literal> = |node| after(node, K::FromKw);
    }

    /// `program name(params) -> Type { body }`
    Program {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The `///` lines of that comment.
        description -> Option<String> = |node| description(node);
        /// The program's name.
        name -> Option<Name> = |node| child(node);
        /// The parameters.
        params -> Children<Param> = |node| items(node);
        /// The result type.
        result -> Option<Type> = |node| child(node);
        /// The budget, the bindings and the `return`.
        body -> Option<Block> = |node| child(node);
    }

    /// `name: Type` in a signature.
    Param {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The `///` lines of that comment.
        description -> Option<String> = |node| description(node);
        /// The parameter's name.
        name -> Option<Name> = |node| child(node);
        /// The parameter's type.
        ty -> Option<Type> = |node| child(node);
        /// The value after `=`.
        default -> Option<Expr> = |node| child(node);
    }

    /// The braces of a program, a function, a test, a branch or a loop.
    Block {
        /// A program's budget.
        budget -> Option<Budget> = |node| child(node);
        /// The bindings.
        lets -> Children<LetStmt> = |node| children(node);
        /// The bindings and assertions.
        statements -> Children<Statement> = |node| children(node);
        /// What is returned or yielded, or the block's one expression.
        value -> Option<Expr> = |node| Block(node.clone()).values().next();
    }

    /// `budget { key: number }`
    Budget {
        /// The entries.
        entries -> Children<Entry> = |node| items(node);
    }

    /// `let name: Type = value`
    LetStmt {
        /// The comment directly above.
        doc -> Option<String> = |node| doc(node);
        /// The name being bound.
        name -> Option<Name> = |node| child(node);
        /// The declared type.
        ty -> Option<Type> = |node| child(node);
        /// The value.
        value -> Option<Expr> = |node| child(node);
    }

    /// `assert condition else message`
    AssertStmt {
        /// What must hold.
        condition -> Option<Expr> = |node| child(node);
        /// What the run fails with if it does not.
        message -> Option<Expr> = |node| after(node, K::ElseKw);
    }

    /// `return value`
    ReturnStmt {
        /// The value.
        value -> Option<Expr> = |node| child(node);
    }

    /// `yield value`
    YieldStmt {
        /// The value.
        value -> Option<Expr> = |node| child(node);
    }

    /// `test "title" using { arguments } { answers and expectations }`
    TestDecl {
        /// The title.
        title -> Option<Literal> = |node| child(node);
        /// The arguments. A test may leave out `using` when it has none.
        arguments -> Option<Expr> = |node| after(node, K::UsingKw);
        /// The braces and what they hold.
        body -> Option<Block> = |node| child(node);
        /// The `answer` statements.
        answers -> Children<AnswerStmt> = |node| super::children_of(child::<Block>(node).map(|b| b.0).as_ref());
        /// The `expect` statements.
        expects -> Children<ExpectStmt> = |node| super::children_of(child::<Block>(node).map(|b| b.0).as_ref());
    }

    /// `answer name with a, b`
    AnswerStmt {
        /// The target: one name, or several joined by dots.
        path -> Children<Name> = |node| children(node);
        /// One answer for each attempt.
        answers -> Children<Answer> = |node| children(node);
    }

    /// `fail`, `wait` or a constant.
    Answer {
        /// Whether this is `fail`.
        is_fail -> bool = |node| token(node, K::FailKw).is_some();
        /// Whether this is `wait`.
        is_wait -> bool = |node| token(node, K::WaitKw).is_some();
        /// The constant.
        value -> Option<Expr> = |node| child(node);
    }

    /// `expect condition`
    ExpectStmt {
        /// The condition.
        condition -> Option<Expr> = |node| child(node);
    }
}

impl Block {
    /// All that is written as its [`value`](Block::value). More than one is a syntax error.
    pub fn values(&self) -> impl Iterator<Item = Expr> + use<> {
        self.0.children().filter_map(|part| match part.kind() {
            K::ReturnStmt | K::YieldStmt => child(&part),
            _ => super::AstNode::cast(part),
        })
    }
}
