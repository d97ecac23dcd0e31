//! The names that can be seen from the cursor. The compiler's scope table knows which they are.

use algal_analysis::typing::{Draft, Shape, Visible};
use algal_syntax::SyntaxToken;

use super::{CompletionKind, Offers};

impl Offers<'_> {
    /// The names in scope, the nearest first.
    pub(super) fn scope(&self) -> &[Visible] {
        self.scope.get_or_init(|| self.scope_at(&self.token))
    }

    pub(super) fn scope_at(&self, token: &SyntaxToken) -> Vec<Visible> {
        self.typing.visible(self.draft(), token.text_range())
    }

    pub(super) fn draft(&self) -> &Draft {
        self.draft.get_or_init(|| self.typing.draft(&self.parse))
    }

    pub(super) fn offer_name(&mut self, visible: Visible) {
        let detail = visible.shape.filter(Shape::is_known).map(|shape| shape.to_string());
        self.offer(CompletionKind::Variable, visible.name).detail(detail).doc(visible.doc);
    }
}
