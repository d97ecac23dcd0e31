//! What a test answers an agent with, to have it call a tool: `{ tool: "NAME", inputs: … }`.

use algal_analysis::typing::{Shape, Slot, Target};
use algal_contract::Text;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::entry::Entries;
use super::expected::text_of;
use super::{CompletionKind, Offers, string};

impl Offers<'_> {
    /// The effect or tool that `answer` is given to.
    pub(super) fn answered(&self, answer: &SyntaxNode) -> Option<Target> {
        let path: Vec<_> = ast::AnswerStmt::cast(answer.parent()?)?.path().collect();
        let name = path.iter().map(ast::Name::text).collect::<Vec<_>>().join(".");
        self.typing.targets().into_iter().find(|target| target.name == name)
    }

    /// The tools that the expression `node` can choose among, if it is a whole answer.
    fn choosable(&self, node: &SyntaxNode) -> Vec<(Text, Shape)> {
        let answer = node.parent().filter(|parent| parent.kind() == K::Answer);
        answer.and_then(|answer| self.answered(&answer)).map(|target| target.tools).unwrap_or_default()
    }

    /// Offers a whole call of each tool in place of `node`.
    pub(super) fn choices(&mut self, node: &SyntaxNode) {
        for (name, arguments) in self.choosable(node) {
            let slots = arguments.fields();
            let required: Vec<&Slot> = slots.iter().filter(|slot| !slot.optional).collect();
            let Entries { plain, snippet } = self.entries(&required).in_braces();
            let call = |inputs| format!("{{ tool: {}, inputs: {inputs} }}", string::quoted(&name));
            self.offer(CompletionKind::Snippet, call(plain)).snippet(call(snippet));
        }
    }

    /// The names that `node` can be, if it is the value of `tool:` in such an answer.
    pub(super) fn tool_names(&self, node: &SyntaxNode) -> Vec<Text> {
        let entry = node.parent().and_then(ast::Entry::cast);
        let entry = entry.filter(|it| it.key().and_then(|key| key.text()).is_some_and(|key| key == "tool"));
        let record = entry.and_then(|entry| entry.syntax().ancestors().nth(2));
        record.iter().flat_map(|record| self.choosable(record)).map(|(name, _)| name).collect()
    }

    /// The type of the `inputs` of the literal `record`, if it is such an answer.
    pub(super) fn chosen_arguments(&self, record: &SyntaxNode) -> Option<Shape> {
        let chosen = text_of(record, "tool")?;
        self.choosable(record).into_iter().find(|(name, _)| *name == chosen).map(|(_, arguments)| arguments)
    }
}
