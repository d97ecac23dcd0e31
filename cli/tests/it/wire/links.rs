//! Every relative link in the specification and the manual leads to a file, and to a heading if it names one.

use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::sandbox::{Sandbox, files_under, repository};

#[test]
fn relative_links_lead_somewhere() {
    let mut pages = ["README.md", "CHANGELOG.md"].map(|name| repository().join(name)).to_vec();
    pages.extend(
        ["spec", "docs", "examples"].iter().flat_map(|folder| files_under(&repository().join(folder))),
    );
    pages.retain(|page| page.extension() == Some("md".as_ref()));
    assert!(pages.contains(&repository().join("spec/wire/runs.md")));
    let faults: Vec<String> = (pages.iter())
        .flat_map(|page| {
            broken_links(page).into_iter().map(move |link| format!("{}: {link}", page.display()))
        })
        .collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let sandbox = Sandbox::new();
    sandbox.write("b.md", "# 1. The `x.y` form\n## Again\n## Again\n```\n# Code\n```\n");
    sandbox.write(
        "a.md",
        "# Top\n[a](#top) [b](b.md#1-the-xy-form) [c](b.md#again-1) [d](https://example.org/c.md) `[e](c.md)`\n\
         [f](c.md) [g](b.md#code) [h](#again) ![i](c.png)\n",
    );
    assert_eq!(broken_links(&sandbox.path("a.md")), ["c.md", "b.md#code", "#again", "c.png"]);
}

fn broken_links(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let links = Parser::new_ext(&markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    });
    links.filter(|link| !link.contains(':') && !resolves(page, link)).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if anchor.is_empty() {
        return target.exists();
    }
    fs::read_to_string(target).is_ok_and(|markdown| anchors(&markdown).iter().any(|found| found == anchor))
}

/// The anchors that GitHub gives a page's headings.
fn anchors(markdown: &str) -> Vec<String> {
    let mut slugs = Vec::new();
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::End(TagEnd::Heading(_)) => slugs.push(slug(&text)),
            _ => {}
        }
    }
    let numbered =
        |(index, slug): (usize, &String)| match slugs[..index].iter().filter(|s| *s == slug).count() {
            0 => slug.clone(),
            earlier => format!("{slug}-{earlier}"),
        };
    slugs.iter().enumerate().map(numbered).collect()
}

fn slug(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}
