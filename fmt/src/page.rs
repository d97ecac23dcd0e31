//! Text with groups that break when they do not fit. Each group is measured once, as it closes.

pub(crate) const WIDTH: usize = 100;
const INDENT: usize = 2;

enum Op {
    /// Text, and its width. After each of its line ends comes the current indentation.
    Text(String, usize),
    /// Text whose lines get no indentation.
    Verbatim(String),
    Space,
    /// A line break if its group is broken, and otherwise a space or nothing.
    Line {
        space: bool,
    },
    /// A line break, perhaps with a blank line. Breaks that meet become one.
    Break {
        blank: bool,
    },
    CommaIfBroken,
    Indent(isize),
    /// With the group's width on one line, unless it must break.
    Open(Option<usize>),
    Close,
}

#[derive(Default)]
pub(crate) struct Page {
    ops: Vec<Op>,
    /// For each open group: its place in `ops`, and `width` and `forced` as they were then.
    open: Vec<(usize, usize, usize)>,
    /// The width of all so far, on one line.
    width: usize,
    /// How many breaks are sure.
    forced: usize,
    /// The last thing added was a space or a break, so no space is needed.
    spaced: bool,
}

impl Page {
    pub(crate) fn text(&mut self, text: &str) {
        let width = last_line_width(text);
        self.forced += usize::from(text.contains('\n'));
        self.width += width;
        self.spaced = false;
        self.ops.push(Op::Text(text.to_owned(), width));
    }

    pub(crate) fn verbatim(&mut self, lines: &str) {
        self.forced += 1;
        self.ops.push(Op::Verbatim(lines.to_owned()));
    }

    pub(crate) fn space(&mut self) {
        self.gap();
        self.ops.push(Op::Space);
    }

    pub(crate) fn line(&mut self, space: bool) {
        if space {
            self.gap();
        }
        self.ops.push(Op::Line { space });
    }

    fn gap(&mut self) {
        self.width += usize::from(!std::mem::replace(&mut self.spaced, true));
    }

    pub(crate) fn hard_break(&mut self, blank: bool) {
        self.forced += 1;
        self.spaced = true;
        self.ops.push(Op::Break { blank });
    }

    pub(crate) fn comma_if_broken(&mut self) {
        self.ops.push(Op::CommaIfBroken);
    }

    pub(crate) fn indent(&mut self, levels: isize) {
        self.ops.push(Op::Indent(levels));
    }

    pub(crate) fn open(&mut self) {
        self.open.push((self.ops.len(), self.width, self.forced));
        self.ops.push(Op::Open(None));
    }

    pub(crate) fn close(&mut self) {
        if let Some((at, width, forced)) = self.open.pop() {
            self.ops[at] = Op::Open((forced == self.forced).then_some(self.width - width));
        }
        self.ops.push(Op::Close);
    }

    pub(crate) fn print(self) -> String {
        let mut printer = Printer::default();
        // Whether each open group is on one line. Outside all groups, lines break.
        let mut flat: Vec<bool> = Vec::new();
        for op in self.ops {
            let is_flat = flat.last() == Some(&true);
            match op {
                Op::Text(text, width) => printer.write(&text, width),
                Op::Verbatim(text) => {
                    printer.out.push_str(&text);
                    printer.column = last_line_width(&text);
                }
                Op::Space => printer.space = true,
                Op::Line { space } if is_flat => printer.space |= space,
                Op::Line { .. } => printer.breaks = printer.breaks.max(1),
                Op::Break { blank } => printer.breaks = printer.breaks.max(1 + usize::from(blank)),
                Op::CommaIfBroken if is_flat => {}
                Op::CommaIfBroken => printer.write(",", 1),
                Op::Indent(levels) => {
                    printer.indent = printer.indent.saturating_add_signed(levels * INDENT as isize)
                }
                Op::Open(width) => {
                    flat.push(is_flat || width.is_some_and(|width| printer.next_column() + width <= WIDTH))
                }
                Op::Close => _ = flat.pop(),
            }
        }
        printer.out + "\n"
    }
}

// The reference counts UTF-16 units, and files should not flip between the two formatters.
fn last_line_width(text: &str) -> usize {
    text.rsplit('\n').next().unwrap_or_default().encode_utf16().count()
}

/// Spaces and breaks wait for the next text, so no line ends in a blank.
#[derive(Default)]
struct Printer {
    out: String,
    column: usize,
    indent: usize,
    space: bool,
    breaks: usize,
}

impl Printer {
    fn next_column(&self) -> usize {
        if self.breaks > 0 { self.indent } else { self.column + usize::from(self.space) }
    }

    fn write(&mut self, text: &str, last_line_width: usize) {
        if !self.out.is_empty() {
            self.column = self.next_column();
            let blanks = if self.breaks > 0 { self.indent } else { usize::from(self.space) };
            self.out.extend(std::iter::repeat_n('\n', self.breaks).chain(std::iter::repeat_n(' ', blanks)));
        }
        (self.space, self.breaks) = (false, 0);
        let mut lines = text.split('\n').peekable();
        self.out.push_str(lines.next().unwrap_or_default());
        while let Some(line) = lines.next() {
            let is_blank = line.is_empty() && lines.peek().is_some();
            self.column = self.indent;
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n(' ', if is_blank { 0 } else { self.indent }));
            self.out.push_str(line);
        }
        self.column += last_line_width;
    }
}
