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

/// A table of texts, which scrolls where the page is too narrow for it.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: String = rows.into_iter().map(|row| format!("<tr>{}</tr>\n", cells("td", row))).collect();
    format!("<div class=\"scroll\"><table>\n<tr>{}</tr>\n{rows}</table></div>\n", cells("th", headings))
}

/// Each text in an element of its own.
pub(crate) fn cells(tag: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| format!("<{tag}>{}</{tag}>", escape(text.as_ref()))).collect()
}
