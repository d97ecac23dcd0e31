//! How the lines of a file end.

/// What ends a line. Git changes it on checkout, and it never changes what a program means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEnd {
    /// `\n`
    Lf,
    /// `\r\n`
    CrLf,
}

impl LineEnd {
    /// That of the first line.
    pub fn of(text: &str) -> LineEnd {
        match text.split_once('\n') {
            Some((line, _)) if line.ends_with('\r') => LineEnd::CrLf,
            _ => LineEnd::Lf,
        }
    }

    /// `text` with every line ended so.
    pub fn apply(self, text: &str) -> String {
        let plain = text.replace("\r\n", "\n");
        match self {
            LineEnd::Lf => plain,
            LineEnd::CrLf => plain.replace('\n', "\r\n"),
        }
    }
}
