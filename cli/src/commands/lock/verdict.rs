//! `algal.source-lock-verification.v1`, and the same for people.

use algal_contract::{Digest, Value, value};

use super::drift::{Drift, Kind};
use crate::report::columns::{Column, paragraphs, short, table};
use crate::terminal::{count, mask_line};

const MAX_SHOWN: usize = 256;

pub(super) struct Verdict<'a> {
    pub(super) entry: &'a str,
    pub(super) lock_digest: Digest,
    /// What the project compiles to now.
    pub(super) root: Digest,
    pub(super) drifts: Vec<Drift>,
    /// How many cases the lock pins, if any.
    pub(super) cases: Option<usize>,
    pub(super) evaluated: bool,
}

impl Verdict<'_> {
    pub(super) fn to_value(&self) -> Value {
        let drifts = self.shown().iter().map(|Drift { kind, subject, expected, actual }| {
            value!({ "kind": kind.as_str(), "subject": subject, "expected": expected, "actual": actual })
        });
        Value::of_present([
            ("contract", Some("algal.source-lock-verification.v1".into())),
            ("ok", Some(self.drifts.is_empty().into())),
            ("lockDigest", Some(self.lock_digest.into())),
            ("root", Some(self.root.into())),
            ("drift", Some(drifts.collect())),
            ("truncated", Some((self.drifts.len() > MAX_SHOWN).into())),
            ("evaluation", self.cases.map(|cases| value!({ "cases": cases, "replayed": self.evaluated }))),
        ])
    }

    pub(super) fn to_text(&self) -> String {
        let entry = mask_line(self.entry);
        let mut heading = match self.drifts.len() {
            0 => format!("{entry} matches its lock\n"),
            all @ ..=MAX_SHOWN => {
                format!("{entry} has drifted from its lock: {}\n", count(all, "difference"))
            }
            all => {
                format!("{entry} has drifted from its lock: {all} differences, the first {MAX_SHOWN} shown\n")
            }
        };
        if let Some(cases) = self.cases.map(|cases| count(cases, "case")) {
            heading += &match (self.evaluated, self.drifts.iter().any(|drift| drift.kind == Kind::Evaluation))
            {
                (false, _) => format!("{cases} not run; add --evaluate\n"),
                (true, false) => format!("{cases} gave the pinned results\n"),
                (true, true) => String::new(),
            };
        }
        let drifts = self.shown();
        let rows = table(&[
            Column::text("kind", drifts.iter().map(|drift| drift.kind.as_str())),
            Column::text("subject", drifts.iter().map(|drift| brief(&Value::from(&drift.subject)))),
            Column::text("locked", drifts.iter().map(|drift| brief(&drift.expected))),
            Column::text("now", drifts.iter().map(|drift| brief(&drift.actual))),
        ]);
        paragraphs([heading, rows])
    }

    fn shown(&self) -> &[Drift] {
        &self.drifts[..self.drifts.len().min(MAX_SHOWN)]
    }
}

fn brief(value: &Value) -> String {
    match value.as_str() {
        Some(text) => Digest::parse(text).map_or_else(|| text.to_owned(), short),
        None if value.is_null() => "-".to_owned(),
        None => value.canonical(),
    }
}
