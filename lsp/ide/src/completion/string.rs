//! Strings that name something: import paths and labels.

use algal_contract::Value;
use algal_syntax::SyntaxKind as K;
use algal_syntax::ast::{self, AstNode};

use super::{CompletionKind, Offers};

pub(super) fn quoted(text: &str) -> String {
    Value::from(text).canonical()
}

impl Offers<'_> {
    pub(super) fn in_string(&mut self, is_closed: bool) -> Option<()> {
        let literal = self.token.parent().filter(|parent| parent.kind() == K::Literal)?;
        let parent = literal.parent()?;
        if let Some(import) = ast::Import::cast(parent.clone()) {
            self.quoted_import_paths(&import);
        } else {
            let labels = if parent.kind() == K::Arm && parent.first_token().as_ref() == Some(&self.token) {
                self.unmatched(&parent)?
            } else {
                self.labels(&literal, self.expected(&literal).as_ref())
                    .into_iter()
                    .map(String::from)
                    .collect()
            };
            labels.iter().for_each(|label| _ = self.offer(CompletionKind::Label, quoted(label)));
        }
        // The opening quote is there already.
        for offer in &mut self.found {
            offer.plain.remove(0);
            offer.label = offer.plain[..offer.plain.len() - 1].to_owned();
            if is_closed {
                offer.plain.pop();
            }
        }
        Some(())
    }
}
