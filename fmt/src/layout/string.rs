//! Strings that hold interpolations or run over several lines.

use algal_syntax::{SyntaxKind as K, SyntaxNode};

use crate::writer::Writer;

impl Writer {
    /// Keeps a string as written, except that the lines of a `"""` string move with its indentation.
    pub(super) fn string(&mut self, node: &SyntaxNode) {
        let text = node.text().replace("\r\n", "\n");
        let Some((_, closing)) = text.rsplit_once('\n') else { return self.token(&text) };
        let margin = closing.trim_end_matches('"');
        let mut tokens = node.descendants_with_tokens().filter_map(|part| part.into_token());
        let is_piece = |kind| matches!(kind, K::String | K::StringStart | K::StringMiddle | K::StringEnd);
        // Lines inside an interpolation owe nothing to the margin, so a string that has some stays where it is.
        if tokens.any(|token| {
            token.text().contains('\n') && !(is_piece(token.kind()) && token.parent().as_ref() == Some(node))
        }) {
            return self.at_margin(&text);
        }
        let outdent = |line: &'_ str| {
            line.strip_prefix(margin).unwrap_or_else(|| line.trim_start_matches([' ', '\t'])).to_owned()
        };
        let lines: Vec<String> = text.split('\n').skip(1).map(outdent).collect();
        self.indented(|writer| writer.token(&format!("\"\"\"\n{}", lines.join("\n"))));
    }

    fn at_margin(&mut self, text: &str) {
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        self.token(first);
        self.page.verbatim(rest);
    }
}
