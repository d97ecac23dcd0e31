//! `algal.source-diagnostics.v1`.

use algal_compiler::Compiler;
use algal_compiler::source_map::clip;
use algal_contract::{Digest, Value, value};

use super::locate::MAX_PATH_UNITS;
use super::{Diagnosis, Frame, Issue, IssueKind, Site, Values};

const MESSAGE_UNITS: usize = 512;
const EXCERPT_UNITS: usize = 320;
const EXCERPT_LINES: usize = 3;

impl Diagnosis {
    /// The `algal.source-diagnostics.v1` document, given the compiler that made this diagnosis.
    /// Only its `message` can quote a recorded value.
    pub fn to_value(&self, compiler: &Compiler, values: Values) -> Value {
        let text = compiler.text(&self.entry).unwrap_or_default();
        let issues: Value = self.ending.iter().filter_map(|ending| issue(compiler, ending, values)).collect();
        value!({
            "contract": "algal.source-diagnostics.v1",
            "rootManifestDigest": self.manifest_digest,
            "sourceDigest": Digest::of_bytes(text.as_bytes()),
            "receiptDigest": self.receipt_digest,
            "outcome": self.outcome.as_str(),
            "verification": "digest-bound",
            "issues": issues,
        })
    }
}

fn issue(compiler: &Compiler, issue: &Issue, values: Values) -> Option<Value> {
    let kind = match issue.kind {
        IssueKind::Failure => "failure",
        IssueKind::Suspension => "suspension",
        IssueKind::Stuck => "stuck",
        // The format gives a complete run no issue.
        IssueKind::NoResult => return None,
        // These end no run.
        IssueKind::SentBack | IssueKind::FailedCall | IssueKind::Retried | IssueKind::Expired => return None,
    };
    let message = match (&issue.error, values) {
        (Some(error), Values::Shown) => error.message.clone(),
        _ => issue.message.to_text(Values::Hidden),
    };
    let path = issue.path.as_ref().map(|path| clip(path, MAX_PATH_UNITS));
    let frames = issue.located.iter().flat_map(|located| &located.frames);
    Some(Value::of_present([
        ("kind", Some(kind.into())),
        ("terminal", Some(true.into())),
        ("code", issue.error.as_ref().map(|error| error.code.as_str().into())),
        ("message", Some(clip(&message, MESSAGE_UNITS).into())),
        ("pathTruncated", (path.as_deref() != issue.path.as_deref()).then(|| true.into())),
        ("path", path.map(Value::from)),
        match issue.site() {
            Ok(site) => ("location", Some(location(compiler, site))),
            Err(reason) => ("unresolved", Some(reason.into())),
        },
        ("callers", Some(frames.map(|frame| caller(compiler, frame)).collect())),
    ]))
}

impl Issue {
    /// The cell's place in the source.
    ///
    /// # Errors
    ///
    /// Why it has none.
    pub fn site(&self) -> Result<&Site, &'static str> {
        self.path.as_ref().ok_or("the receipt names no cell")?;
        let located = self.located.as_ref().ok_or("the path names no cell of this program")?;
        located.site.as_ref().ok_or("the cell was generated, and has no source of its own")
    }
}

fn caller(compiler: &Compiler, frame: &Frame) -> Value {
    Value::of_present([
        ("path", Some((&frame.path).into())),
        ("kind", Some(frame.kind.as_str().into())),
        ("manifestDigest", Some(frame.manifest_digest.into())),
        ("index", frame.index.map(Value::from)),
        ("location", frame.caller.as_ref().map(|site| location(compiler, site))),
    ])
}

fn location(compiler: &Compiler, Site { source, cell }: &Site) -> Value {
    let text = compiler.text(source).unwrap_or_default();
    let covered = cell.span.end.line - cell.span.start.line + 1;
    let lines: Vec<&str> =
        text.lines().skip(cell.span.start.line - 1).take(covered.min(EXCERPT_LINES)).collect();
    value!({
        "source": source,
        "sourceDigest": Digest::of_bytes(text.as_bytes()),
        "cellId": &cell.id,
        "span": cell.span.to_value(),
        "excerpt": clip(&lines.join("\n"), EXCERPT_UNITS),
        "role": cell.role,
        "title": &cell.title,
    })
}
