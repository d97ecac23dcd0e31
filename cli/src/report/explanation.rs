//! Why a goal holds or does not, as a tree for a terminal or a picture.

use std::collections::BTreeSet;

use algal::memory::{Explanation, Gap, Premise, RuleText, Support};
use algal_contract::Digest;
use algal_diagram::{Entry, Outline, Standing};

use crate::terminal::{count, mask_line};

/// What to call a source, if more is known of it than its digest.
pub(crate) type SourceLabel<'a> = &'a dyn Fn(Digest) -> Option<String>;

/// The tree as masked lines.
pub(crate) fn text(explanation: &Explanation, label: SourceLabel) -> String {
    let entries = outline(explanation, label).entries;
    let mut text = String::new();
    // What stands under each ancestor below the root: a bar while it has siblings to come.
    let mut bars: Vec<&str> = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let mut later = entries[at + 1..].iter().map(|later| later.depth);
        let has_children = later.clone().next() > Some(entry.depth);
        let has_sibling = later.find(|depth| *depth <= entry.depth) == Some(entry.depth);
        bars.truncate(entry.depth.saturating_sub(1));
        text += &bars.concat();
        if entry.depth > 0 {
            text += if has_sibling { "├─ " } else { "└─ " };
            bars.push(if has_sibling { "│  " } else { "   " });
        }
        text += &format!("{}\n", mask_line(&entry.text));
        for detail in &entry.details {
            text += &format!(
                "{}{}{}\n",
                bars.concat(),
                if has_children { "│  " } else { "   " },
                mask_line(detail)
            );
        }
    }
    text
}

/// The tree, in which a proof or a gap that comes again is referred to and not repeated.
pub(crate) fn outline(explanation: &Explanation, label: SourceLabel) -> Outline {
    let (entries, shown_proofs, shown_gaps) = Default::default();
    let mut walk = Walk { explanation, label, entries, shown_proofs, shown_gaps };
    explanation.rows.iter().for_each(|row| walk.proof(*row, 0));
    let title = match explanation.rows.len() {
        0 => {
            walk.gap(0, 0);
            format!("Why {} does not hold", explanation.goal)
        }
        1 => format!("Why {} holds", explanation.goal),
        rows => format!("Why {} holds, in {}", explanation.goal, count(rows, "row")),
    };
    Outline { title, entries: walk.entries }
}

struct Walk<'a> {
    explanation: &'a Explanation,
    label: SourceLabel<'a>,
    entries: Vec<Entry>,
    shown_proofs: BTreeSet<usize>,
    shown_gaps: BTreeSet<usize>,
}

impl Walk<'_> {
    fn proof(&mut self, index: usize, depth: usize) {
        let proof = &self.explanation.proofs[index];
        match &proof.support {
            Support::Fact { sources } => {
                let source = |digest: &Digest| match (self.label)(*digest) {
                    Some(name) => format!("from {name} ({:.19}…)", digest.to_string()),
                    None => format!("from {digest}"),
                };
                self.add(depth, Standing::Given, proof.text.clone(), sources.iter().map(source).collect());
            }
            Support::Rule { rule, premises } if self.shown_proofs.insert(index) => {
                self.add(depth, Standing::Derived, proof.text.clone(), vec![format!("by {}", named(rule))]);
                premises.iter().for_each(|premise| self.proof(*premise, depth + 1));
            }
            Support::Rule { .. } => {
                self.add(depth, Standing::Derived, format!("{}, as shown above", proof.text), Vec::new());
            }
        }
    }

    fn gap(&mut self, index: usize, depth: usize) {
        let Gap { text, is_derived, attempts, is_cut, .. } = &self.explanation.gaps[index];
        if !is_derived {
            return self.add(
                depth,
                Standing::Missing,
                format!("{text} is missing: no fact says so"),
                Vec::new(),
            );
        }
        let statement = match (attempts.is_empty(), is_cut) {
            (true, false) => "is missing: no fact says so, and no rule's head fits",
            (true, true) => "is missing; ask about it to see why",
            (false, _) if self.shown_gaps.contains(&index) => "is missing, as shown above",
            (false, _) => "is missing",
        };
        self.add(depth, Standing::Missing, format!("{text} {statement}"), Vec::new());
        if attempts.is_empty() || !self.shown_gaps.insert(index) {
            return;
        }
        for attempt in attempts {
            self.add(depth + 1, Standing::Aside, named(&attempt.rule), Vec::new());
            attempt.premises.iter().for_each(|premise| self.premise(premise, depth + 2));
        }
        if *is_cut {
            self.add(depth + 1, Standing::Aside, "other ways are left out".into(), Vec::new());
        }
    }

    fn premise(&mut self, premise: &Premise, depth: usize) {
        match premise {
            Premise::Missing(gap) => self.gap(*gap, depth),
            Premise::Open(text) => {
                self.add(depth, Standing::Aside, format!("{text} depends on what is missing"), Vec::new());
            }
            Premise::Holds(proof) => {
                let proof = &self.explanation.proofs[*proof];
                let is_given = matches!(proof.support, Support::Fact { .. });
                let standing = if is_given { Standing::Given } else { Standing::Derived };
                self.add(depth, standing, format!("{} holds", proof.text), Vec::new());
            }
        }
    }

    fn add(&mut self, depth: usize, standing: Standing, text: String, details: Vec<String>) {
        self.entries.push(Entry { depth, standing, text, details });
    }
}

fn named(rule: &RuleText) -> String {
    format!("rule {}: {}", rule.id, rule.text)
}
