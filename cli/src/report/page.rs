//! The frame of a page that has no script, and whose policy lets it load nothing.

use algal_diagram::unseen::reveal;

/// `style` is added to what all such pages have. `title` and `body` are markup.
pub(crate) fn frame(title: &str, style: &str, body: &str) -> String {
    format!(
        include_str!("page.html"),
        title = title,
        shared = include_str!("page.css"),
        style = style,
        body = body
    )
}

/// Text as markup, with all of it in view.
pub(crate) fn escape(text: &str) -> String {
    quick_xml::escape::escape(reveal(text)).into_owned()
}
