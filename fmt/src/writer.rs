//! Writes tokens in source order, and slips each comment in where it belongs.
//!
//! A gap's comments are written as late as they can be: at the next break or token. That keeps a comment which
//! follows a group, or precedes one, from breaking it.

use crate::gap::{Comment, Gap, Place};
use crate::page::Page;

pub(crate) struct Writer {
    pub(crate) page: Page,
    /// The gaps that are still to come, the next one last.
    gaps: Vec<Gap>,
    /// The layout has a place for a line break here, so a comment that forces one needs no extra indentation.
    at_break: bool,
    /// A blank line here is kept.
    keeps_blank: bool,
    /// Nothing has been written since an opening bracket, or the start of the file.
    opened: bool,
    /// The last thing written was `(` or `[`, which takes no space after it.
    hugs: bool,
    after_comment: bool,
    /// Levels of indentation that comments have forced, each lasting to the end of the construct that it is in.
    continued: isize,
}

impl Writer {
    pub(crate) fn new(mut gaps: Vec<Gap>) -> Writer {
        gaps.reverse();
        Writer {
            page: Page::default(),
            gaps,
            at_break: true,
            keeps_blank: true,
            opened: true,
            hugs: false,
            after_comment: false,
            continued: 0,
        }
    }

    /// Writes the next token.
    pub(crate) fn token(&mut self, text: &str) {
        self.comments();
        if self.after_comment && !matches!(text, ")" | "]") {
            self.page.space();
        }
        self.gaps.pop();
        self.punctuation(text);
        (self.opened, self.hugs) = (matches!(text, "(" | "[" | "{"), matches!(text, "(" | "["));
    }

    /// Writes something that has no gap of its own.
    pub(crate) fn punctuation(&mut self, text: &str) {
        self.page.text(text);
        (self.at_break, self.keeps_blank, self.opened, self.hugs, self.after_comment) = Default::default();
    }

    pub(crate) fn comma(&mut self) {
        self.trailing(Place::Inline);
        self.punctuation(",");
    }

    pub(crate) fn trailing_comma(&mut self) {
        self.trailing(Place::Inline);
        self.page.comma_if_broken();
    }

    /// A space or nothing, unless its group is broken.
    pub(crate) fn line(&mut self, space: bool) {
        self.break_with(|page| page.line(space));
    }

    pub(crate) fn hard_break(&mut self, blank: bool) {
        self.break_with(|page| page.hard_break(blank));
    }

    fn break_with(&mut self, add: impl Fn(&mut Page)) {
        self.trailing(Place::AfterComma);
        if self.next_place() == Some(Place::LineEnd) {
            self.trailing(Place::LineEnd);
        }
        add(&mut self.page);
        // If the line does break here, these get lines of their own, above what they describe.
        while let Some(comment) = self.take(Place::Leading) {
            self.page.text(&comment.text);
            self.page.space();
            add(&mut self.page);
        }
        self.at_break = true;
    }

    /// Lets a blank line before the next statement or item stay. One directly after a bracket never does.
    pub(crate) fn keep_blank(&mut self) {
        self.keeps_blank = true;
    }

    /// Writes the comments before a closing bracket, at the indentation of what it closes.
    pub(crate) fn before_closing(&mut self) {
        self.trailing(Place::LineEnd);
        self.own_lines(true);
    }

    /// Lays out one construct. The comments before it belong to what is around it.
    pub(crate) fn construct(&mut self, lay_out: impl FnOnce(&mut Writer)) {
        self.comments();
        let outer = std::mem::take(&mut self.continued);
        lay_out(self);
        let own = std::mem::replace(&mut self.continued, outer);
        self.page.indent(-own);
    }

    /// Whether any of the next `count` gaps has a comment.
    pub(crate) fn has_comments(&self, count: usize) -> bool {
        self.gaps.iter().rev().take(count).any(|gap| !gap.comments.is_empty())
    }

    fn comments(&mut self) {
        let breaks = self
            .gaps
            .last()
            .and_then(|gap| gap.comments.back())
            .is_some_and(|last| last.place >= Place::LineEnd);
        if breaks && !self.at_break && self.continued == 0 {
            self.continued = 1;
            self.page.indent(1);
        }
        self.trailing(Place::LineEnd);
        self.own_lines(self.keeps_blank);
        if self.keeps_blank
            && !self.opened
            && self.gaps.last_mut().is_some_and(|gap| std::mem::take(&mut gap.blank))
        {
            self.page.hard_break(true);
        }
    }

    /// Writes the comments that stay on the current line, up to those of the kind `last`.
    fn trailing(&mut self, last: Place) {
        while let Some(comment) = self.take(last) {
            if !std::mem::take(&mut self.hugs) || comment.place == Place::LineEnd {
                self.page.space();
            }
            self.page.text(&comment.text);
            self.after_comment = true;
            if comment.place == Place::LineEnd {
                self.page.hard_break(false);
            }
        }
    }

    fn own_lines(&mut self, mut keeps_blank: bool) {
        keeps_blank &= !self.opened;
        while let Some(comment) = self.take(Place::OwnLine) {
            self.page.hard_break(keeps_blank && comment.blank_before);
            self.page.text(&comment.text);
            self.page.hard_break(false);
            (keeps_blank, self.opened) = (true, false);
        }
    }

    fn next_place(&self) -> Option<Place> {
        Some(self.gaps.last()?.comments.front()?.place)
    }

    fn take(&mut self, last: Place) -> Option<Comment> {
        self.next_place().filter(|place| *place <= last)?;
        self.gaps.last_mut()?.comments.pop_front()
    }
}
