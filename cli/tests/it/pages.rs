//! The Markdown pages of the manual and the specification, and their fenced blocks.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::{files_under, repository};

pub(crate) struct Page {
    /// Its path in the repository.
    pub(crate) name: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) struct Block {
    /// The line of its opening fence.
    pub(crate) line: usize,
    /// The words after that fence: a language, then flags and `key=value` options.
    info: Vec<String>,
    pub(crate) text: String,
}

pub(crate) fn pages() -> Vec<Page> {
    let mut paths = vec![repository().join("README.md")];
    for folder in ["docs", "examples", "spec", "stdlib"] {
        paths.extend(files_under(&repository().join(folder)));
    }
    paths.retain(|path| path.extension() == Some("md".as_ref()));
    let page = |path: PathBuf| Page {
        name: path.strip_prefix(repository()).unwrap().to_str().unwrap().replace('\\', "/"),
        blocks: blocks(&fs::read_to_string(&path).unwrap()),
    };
    paths.into_iter().map(page).collect()
}

pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let mut lines = markdown.lines().zip(1..);
    let mut blocks = Vec::new();
    while let Some((info, line)) = lines.find_map(|(text, line)| Some((text.strip_prefix("```")?, line))) {
        let inside = lines.by_ref().map(|(text, _)| text).take_while(|text| *text != "```");
        let text = inside.flat_map(|text| [text, "\n"]).collect();
        blocks.push(Block { line, info: info.split_whitespace().map(String::from).collect(), text });
    }
    blocks
}

impl Block {
    pub(crate) fn language(&self) -> &str {
        self.info.first().map_or("", String::as_str)
    }

    pub(crate) fn has(&self, flag: &str) -> bool {
        self.info.iter().skip(1).any(|word| word == flag)
    }

    pub(crate) fn option(&self, key: &str) -> Option<&str> {
        self.info.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    /// The file of its page's project that it goes into. An example that stands alone has none.
    pub(crate) fn saved_as(&self) -> Option<&str> {
        self.option("file").or(self.option("append"))
    }
}

/// A misspelt word would turn its check off.
#[test]
fn every_word_after_a_fence_has_a_meaning() {
    let known = ["shared", "body", "cells", "file=", "append=", "at=", "in="];
    for page in pages() {
        for block in page.blocks.iter().filter(|block| ["algal", "json", "text"].contains(&block.language()))
        {
            for word in &block.info[1..] {
                let key = word.split_inclusive('=').next().unwrap();
                assert!(known.contains(&key), "{}:{}: `{word}`", page.name, block.line);
            }
        }
    }
}
