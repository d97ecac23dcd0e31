//! Typed views of the tree.
//!
//! A view is a [`SyntaxNode`] of a known kind; [`SyntaxKind`] gives the shape of each. In a file without
//! errors, an accessor returns `None` only for a part that the grammar makes optional.

use crate::{SyntaxKind, SyntaxNode, SyntaxToken};

/// A typed view of a node.
pub trait AstNode: Sized {
    /// Whether a node of this kind has this view.
    fn can_cast(kind: SyntaxKind) -> bool;

    /// The view of `node`, if it has this one.
    fn cast(node: SyntaxNode) -> Option<Self>;

    /// The node itself.
    fn syntax(&self) -> &SyntaxNode;
}

/// Declares views, with accessors written as `name -> Type = |node| body;`.
macro_rules! views {
    ($(
        $(#[$doc:meta])* $view:ident {
            $($(#[$method_doc:meta])* $method:ident -> $output:ty = |$node:ident| $body:expr;)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $view(pub(crate) $crate::SyntaxNode);

        impl $crate::ast::AstNode for $view {
            fn can_cast(kind: $crate::SyntaxKind) -> bool {
                kind == $crate::SyntaxKind::$view
            }

            #[inline]
            fn cast(node: $crate::SyntaxNode) -> Option<Self> {
                Self::can_cast(node.kind()).then_some(Self(node))
            }

            fn syntax(&self) -> &$crate::SyntaxNode {
                &self.0
            }
        }

        impl $view {
            /// The bytes from the first token to the last.
            pub fn range(&self) -> $crate::TextRange {
                self.0.text_range()
            }

            $(
                $(#[$method_doc])*
                pub fn $method(&self) -> $output {
                    let $node = &self.0;
                    $body
                }
            )*
        }
    )*};
}

/// Declares an enum of views. With `for GROUP`, it must have a variant for each kind in that group.
macro_rules! one_of {
    ($(#[$doc:meta])* $name:ident $(for $group:ident)? { $($variant:ident($view:ident),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("See [`", stringify!($view), "`].")] $variant($view),)*
        }

        // A node that no variant stands for would be taken for an absent one.
        $(const _: () = {
            let mut kinds = $crate::SyntaxKind::$group;
            while let [kind, rest @ ..] = kinds {
                assert!($name::has(*kind), concat!("a kind has no variant in `ast::", stringify!($name), "`"));
                kinds = rest;
            }
        };)?

        impl $crate::ast::AstNode for $name {
            fn can_cast(kind: $crate::SyntaxKind) -> bool {
                Self::has(kind)
            }

            #[inline]
            fn cast(node: $crate::SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $($crate::SyntaxKind::$view => Some(Self::$variant($view(node))),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &$crate::SyntaxNode {
                match self {
                    $(Self::$variant(view) => &view.0,)*
                }
            }
        }

        impl $name {
            const fn has(kind: $crate::SyntaxKind) -> bool {
                matches!(kind, $($crate::SyntaxKind::$view)|*)
            }

            /// The bytes from the first token to the last.
            pub fn range(&self) -> $crate::TextRange {
                $crate::ast::AstNode::syntax(self).text_range()
            }
        }
    };
}

mod effect;
mod expr;
mod item;
mod part;
mod ty;

pub use effect::*;
pub use expr::*;
pub use item::*;
pub use part::*;
pub use ty::*;

/// The children of a node that have one type, in source order.
#[derive(Clone, Debug)]
pub struct Children<N> {
    nodes: Option<crate::tree::Children>,
    view: std::marker::PhantomData<N>,
}

impl<N: AstNode> Iterator for Children<N> {
    type Item = N;

    fn next(&mut self) -> Option<N> {
        self.nodes.as_mut()?.find_map(N::cast)
    }
}

fn children_of<N>(node: Option<&SyntaxNode>) -> Children<N> {
    Children { nodes: node.map(SyntaxNode::child_nodes), view: std::marker::PhantomData }
}

fn children<N>(node: &SyntaxNode) -> Children<N> {
    children_of(Some(node))
}

fn child<N: AstNode>(node: &SyntaxNode) -> Option<N> {
    node.find_child(N::can_cast).and_then(N::cast)
}

/// The items of the node's list.
fn items<N>(node: &SyntaxNode) -> Children<N> {
    children_of(child::<List>(node).as_ref().map(AstNode::syntax))
}

fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    node.children_with_tokens().filter_map(|element| element.into_token())
}

fn token(node: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxToken> {
    node.find_token(|found| found == kind)
}

fn clause(node: &SyntaxNode, keyword: SyntaxKind) -> Option<Clause> {
    node.find_child_starting_with(SyntaxKind::Clause, keyword).map(Clause)
}

/// What the clause with this keyword introduces.
fn after<N: AstNode>(node: &SyntaxNode, keyword: SyntaxKind) -> Option<N> {
    child(&clause(node, keyword)?.0)
}

/// The line comments directly above a node, each on a line of its own, without their slashes.
fn doc(node: &SyntaxNode) -> Option<String> {
    comments_above(node, |_| true)
}

/// The comments above a node that start with three slashes and no more, which are written for callers and models.
pub fn description(node: &SyntaxNode) -> Option<String> {
    comments_above(node, |comment| comment.starts_with("///") && !comment.starts_with("////"))
}

fn comments_above(node: &SyntaxNode, is_wanted: fn(&str) -> bool) -> Option<String> {
    let before = std::iter::successors(node.first_token()?.prev_token(), SyntaxToken::prev_token);
    let line_ends = |token: &SyntaxToken| match token.kind() {
        SyntaxKind::Whitespace => token.text().matches('\n').count(),
        _ => 0,
    };
    let starts_line = |comment: &SyntaxToken| {
        comment.prev_token().is_none_or(|gap| {
            line_ends(&gap) > 0 || (gap.kind() == SyntaxKind::Whitespace && gap.prev_token().is_none())
        })
    };
    let mut lines = Vec::new();
    for token in before {
        match token.kind() {
            SyntaxKind::Whitespace if line_ends(&token) == 1 => {}
            SyntaxKind::LineComment if starts_line(&token) && !is_wanted(token.text()) => {}
            SyntaxKind::LineComment if starts_line(&token) => {
                let line = token.text().trim_start_matches('/');
                lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned());
            }
            _ => break,
        }
    }
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
