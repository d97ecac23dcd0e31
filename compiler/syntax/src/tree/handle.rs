//! Nodes and tokens: cheap handles that keep their tree alive.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::successors;
use std::rc::Rc;
use std::sync::Arc;

use text_size::{TextRange, TextSize};

use super::{Element, NONE, Tree};
use crate::{NodeKind, SyntaxKind};

/// A node of the untyped tree. Its range runs from its first token to its last, without outer trivia.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SyntaxNode(Handle);

/// A token of the untyped tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SyntaxToken(Handle);

/// A node or a token.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SyntaxElement {
    /// It has children.
    Node(SyntaxNode),
    /// It has text.
    Token(SyntaxToken),
}

#[derive(Clone)]
struct Handle {
    #[expect(
        clippy::redundant_allocation,
        reason = "handles are cloned all the time, and an `Rc` needs no atomics"
    )]
    tree: Rc<Arc<Tree>>,
    index: u32,
}

/// The nodes directly inside a node.
#[derive(Clone, Debug)]
pub(crate) struct Children(Handle);

impl Handle {
    #[inline]
    fn data(&self) -> &Element {
        &self.tree.elements[self.index as usize]
    }

    #[inline]
    fn at(&self, index: u32) -> Handle {
        Handle { tree: self.tree.clone(), index }
    }

    #[inline]
    fn element(&self, index: u32) -> Option<SyntaxElement> {
        match index {
            NONE => None,
            _ if index < self.tree.leaves => Some(SyntaxElement::Token(SyntaxToken(self.at(index)))),
            _ => Some(SyntaxElement::Node(SyntaxNode(self.at(index)))),
        }
    }

    fn token(&self, index: u32) -> Option<SyntaxToken> {
        (index < self.tree.leaves).then(|| SyntaxToken(self.at(index)))
    }

    /// It makes a handle only for the child that it finds.
    #[inline]
    fn find_inside(&self, is_wanted: impl Fn(u32, SyntaxKind) -> bool) -> Option<Handle> {
        let (elements, mut index) = (&self.tree.elements[..], self.data().first_child);
        loop {
            let child = elements.get(index as usize)?;
            if is_wanted(index, child.kind) {
                return Some(self.at(index));
            }
            index = child.next_sibling;
        }
    }

    fn parent(&self) -> Option<SyntaxNode> {
        self.element(self.data().parent)?.into_node()
    }

    #[inline]
    fn text(&self) -> &str {
        &self.tree.text[self.data().range]
    }
}

impl SyntaxNode {
    pub(crate) fn root(tree: Arc<Tree>) -> SyntaxNode {
        SyntaxNode(Handle { index: tree.root(), tree: Rc::new(tree) })
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> SyntaxKind {
        self.0.data().kind
    }

    /// What it is, among the kinds that a node can have.
    #[inline]
    pub fn node_kind(&self) -> NodeKind {
        self.kind().as_node().expect("the grammar gives no node the kind of a token")
    }

    /// Its bytes in the file.
    #[inline]
    pub fn text_range(&self) -> TextRange {
        self.0.data().range
    }

    /// Its source.
    #[inline]
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// The node around it.
    pub fn parent(&self) -> Option<SyntaxNode> {
        self.0.parent()
    }

    /// Itself, and then each node around it.
    pub fn ancestors(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        successors(Some(self.clone()), SyntaxNode::parent)
    }

    /// The nodes directly inside it.
    #[inline]
    pub fn children(&self) -> impl Iterator<Item = SyntaxNode> + Clone + use<> {
        self.child_nodes()
    }

    #[inline]
    pub(crate) fn child_nodes(&self) -> Children {
        Children(self.0.at(self.0.data().first_child))
    }

    /// The nodes and tokens directly inside it.
    #[inline]
    pub fn children_with_tokens(&self) -> impl Iterator<Item = SyntaxElement> + Clone + use<> {
        let mut next = self.0.at(self.0.data().first_child);
        std::iter::from_fn(move || {
            let found = next.element(next.index)?;
            next.index = next.data().next_sibling;
            Some(found)
        })
    }

    /// The first node directly inside it whose kind is wanted.
    #[inline]
    pub(crate) fn find_child(&self, is_wanted: impl Fn(SyntaxKind) -> bool) -> Option<SyntaxNode> {
        let leaves = self.0.tree.leaves;
        self.0.find_inside(|index, kind| index >= leaves && is_wanted(kind)).map(SyntaxNode)
    }

    /// The first node of this kind directly inside it that starts with a token of that one.
    pub(crate) fn find_child_starting_with(&self, node: SyntaxKind, token: SyntaxKind) -> Option<SyntaxNode> {
        let elements = &self.0.tree.elements;
        let starts = |index: u32| elements[elements[index as usize].first_child as usize].kind == token;
        self.0.find_inside(|index, kind| kind == node && starts(index)).map(SyntaxNode)
    }

    /// The first token directly inside it whose kind is wanted.
    #[inline]
    pub(crate) fn find_token(&self, is_wanted: impl Fn(SyntaxKind) -> bool) -> Option<SyntaxToken> {
        let leaves = self.0.tree.leaves;
        self.0.find_inside(|index, kind| index < leaves && is_wanted(kind)).map(SyntaxToken)
    }

    /// The next node with the same parent.
    pub fn next_sibling(&self) -> Option<SyntaxNode> {
        Children(self.0.at(self.0.data().next_sibling)).next()
    }

    /// Itself and every node inside it, each before its children.
    pub fn descendants(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        self.descendants_with_tokens().filter_map(SyntaxElement::into_node)
    }

    /// The same, with the tokens.
    pub fn descendants_with_tokens(&self) -> impl Iterator<Item = SyntaxElement> + use<> {
        let (top, mut next) = (self.0.clone(), self.0.index);
        std::iter::from_fn(move || {
            let (found, elements) = (top.element(next)?, &top.tree.elements);
            let outwards = successors(Some(next), |inner| Some(elements[*inner as usize].parent));
            let siblings =
                outwards.take_while(|at| *at != top.index).map(|at| elements[at as usize].next_sibling);
            next = [elements[next as usize].first_child]
                .into_iter()
                .chain(siblings)
                .find(|at| *at != NONE)
                .unwrap_or(NONE);
            Some(found)
        })
    }

    /// Its first token. Only the root of an empty file has none.
    #[inline]
    pub fn first_token(&self) -> Option<SyntaxToken> {
        let tree = &self.0.tree;
        let mut inwards =
            successors(Some(self.0.index), |at| Some(tree.elements.get(*at as usize)?.first_child));
        self.0.token(inwards.find(|at| *at < tree.leaves)?)
    }

    /// Its last token.
    pub fn last_token(&self) -> Option<SyntaxToken> {
        match self.children_with_tokens().last()? {
            SyntaxElement::Node(node) => node.last_token(),
            SyntaxElement::Token(token) => Some(token),
        }
    }

    /// The tokens of its file that hold `offset`, start at it or end at it, left to right.
    pub fn token_at_offset(
        &self,
        offset: TextSize,
    ) -> impl DoubleEndedIterator<Item = SyntaxToken> + Clone + use<> {
        let after = self.0.tree.leaf_after(offset);
        let near = [after.wrapping_sub(1), after].map(|leaf| self.0.token(leaf)).into_iter().flatten();
        near.filter(move |token| token.text_range().contains_inclusive(offset))
    }

    /// The innermost element that holds all of `range`, or else this node.
    pub fn covering_element(&self, range: TextRange) -> SyntaxElement {
        let holder = |outer: &SyntaxElement| {
            outer.as_node()?.children_with_tokens().find(|inner| inner.text_range().contains_range(range))
        };
        let own = SyntaxElement::Node(self.clone());
        successors(holder(&own), holder).last().unwrap_or(own)
    }
}

impl SyntaxToken {
    /// What it is.
    #[inline]
    pub fn kind(&self) -> SyntaxKind {
        self.0.data().kind
    }

    /// Its bytes in the file.
    pub fn text_range(&self) -> TextRange {
        self.0.data().range
    }

    /// Its source.
    #[inline]
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// The node that holds it.
    pub fn parent(&self) -> Option<SyntaxNode> {
        self.0.parent()
    }

    /// Each node around it, from the inside out.
    pub fn parent_ancestors(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        successors(self.parent(), SyntaxNode::parent)
    }

    /// The token after it in the file.
    pub fn next_token(&self) -> Option<SyntaxToken> {
        self.0.token(self.0.index + 1)
    }

    /// The token before it in the file.
    pub fn prev_token(&self) -> Option<SyntaxToken> {
        self.0.token(self.0.index.checked_sub(1)?)
    }
}

impl SyntaxElement {
    #[inline]
    fn handle(&self) -> &Handle {
        let (SyntaxElement::Node(SyntaxNode(handle)) | SyntaxElement::Token(SyntaxToken(handle))) = self;
        handle
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> SyntaxKind {
        self.handle().data().kind
    }

    /// Its bytes in the file.
    pub fn text_range(&self) -> TextRange {
        self.handle().data().range
    }

    /// The node around it.
    pub fn parent(&self) -> Option<SyntaxNode> {
        self.handle().parent()
    }

    /// Itself if it is a node, and then each node around it.
    pub fn ancestors(&self) -> impl Iterator<Item = SyntaxNode> + use<> {
        successors(self.as_node().cloned().or_else(|| self.parent()), SyntaxNode::parent)
    }

    /// The node, if it is one.
    pub fn as_node(&self) -> Option<&SyntaxNode> {
        if let SyntaxElement::Node(node) = self { Some(node) } else { None }
    }

    /// The node, if it is one.
    #[inline]
    pub fn into_node(self) -> Option<SyntaxNode> {
        if let SyntaxElement::Node(node) = self { Some(node) } else { None }
    }

    /// The token, if it is one.
    #[inline]
    pub fn into_token(self) -> Option<SyntaxToken> {
        if let SyntaxElement::Token(token) = self { Some(token) } else { None }
    }
}

impl Iterator for Children {
    type Item = SyntaxNode;

    #[inline]
    fn next(&mut self) -> Option<SyntaxNode> {
        loop {
            let index = self.0.index;
            self.0.index = self.0.tree.elements.get(index as usize)?.next_sibling;
            if index >= self.0.tree.leaves {
                return Some(SyntaxNode(self.0.at(index)));
            }
        }
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.index == other.index && Arc::ptr_eq(&self.tree, &other.tree)
    }
}

impl Eq for Handle {}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.tree.elements.get(self.index as usize);
        element.map(|element| (element.kind, element.range)).fmt(formatter)
    }
}

impl fmt::Display for SyntaxElement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.handle().text())
    }
}

impl fmt::Display for SyntaxNode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.text())
    }
}
