//! The features of a `.dl` file, whose names are relations and variables.

use std::collections::BTreeMap;

use algal_compiler::datalog::tree::{Clause, Literal};
use algal_compiler::diagnostic::words::counted;
use algal_compiler::{Location, TextRange, TextSize, is_rules, rules};
use algal_contract::Text;

use crate::{Analysis, Completion, CompletionKind, Highlight, Hover, Link, Symbol, SymbolKind, markdown};

/// The clauses of one file that could be read.
pub(crate) struct Rules<'a> {
    key: &'a str,
    text: &'a str,
    clauses: &'a [Clause],
    comments: &'a [TextRange],
}

impl Analysis {
    pub(crate) fn rules<'a>(&'a self, key: &'a str) -> Option<Rules<'a>> {
        let (db, file) = (self.compiler.db(), self.compiler.file(key).filter(|_| is_rules(key))?);
        let reading = rules::reading(db, file);
        Some(Rules { key, text: file.text(db), clauses: &reading.clauses, comments: &reading.comments })
    }
}

impl Rules<'_> {
    /// The uses of the relation or the variable at `offset`. Heads declare a relation, and a variable's first use does.
    pub(crate) fn highlights(&self, offset: TextSize) -> Vec<Highlight> {
        if let Some(found) = self.literal_at(offset) {
            let is_head = |literal| self.defining(&found.relation).any(|(head, _)| head == literal);
            let uses = self.literals().filter(|literal| literal.relation == found.relation);
            return uses
                .map(|it| Highlight { range: it.relation_range, is_declaration: is_head(it) })
                .collect();
        }
        let in_clause = |clause: &Clause| {
            let (name, _) = clause.variables().find(|(_, range)| range.contains_inclusive(offset))?;
            let uses = clause.variables().filter(|(other, _)| *other == name).enumerate();
            Some(uses.map(|(index, (_, range))| Highlight { range, is_declaration: index == 0 }).collect())
        };
        self.clauses.iter().find_map(in_clause).unwrap_or_default()
    }

    pub(crate) fn references(&self, offset: TextSize, with_declaration: bool) -> Vec<Location> {
        let uses = self.highlights(offset).into_iter().filter(|it| with_declaration || !it.is_declaration);
        uses.map(|it| self.location(it.range)).collect()
    }

    pub(crate) fn definition(&self, offset: TextSize) -> Option<Link> {
        let uses = self.highlights(offset);
        let origin = uses.iter().find(|it| it.range.contains_inclusive(offset))?.range;
        Some(Link { origin, target: self.location(uses.iter().find(|it| it.is_declaration)?.range) })
    }

    pub(crate) fn hover(&self, offset: TextSize) -> Option<Hover> {
        let literal = self.literal_at(offset)?;
        let rules: Vec<&str> =
            self.defining(&literal.relation).map(|(_, rule)| &self.text[rule.range]).collect();
        let facts = format!(
            "the snapshot's facts with the relation `{}` and {}",
            literal.relation.replace('_', "-"),
            counted(literal.terms.len() as u64, "atom")
        );
        let markdown = if rules.is_empty() {
            format!("No rule gives it, so it holds only of {facts}.")
        } else {
            format!("{}\n\nIt also holds of {facts}.", markdown::fenced_as("prolog", &rules.join("\n")))
        };
        Some(Hover { range: literal.relation_range, markdown })
    }

    /// The relations of the other clauses, where a literal can start.
    pub(crate) fn completions(&self, offset: TextSize) -> Vec<Completion> {
        let Some(before) = self.text.get(..offset.into()) else { return Vec::new() };
        let before = before.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_in_terms = line.rfind('(') > line.rfind(')');
        if is_in_terms || self.comments.iter().any(|it| it.start() < offset && offset <= it.end()) {
            return Vec::new();
        }
        let others = self.literals().filter(|literal| !literal.relation_range.contains_inclusive(offset));
        let mut first_uses: BTreeMap<&Text, &Literal> = BTreeMap::new();
        others.for_each(|literal| _ = first_uses.entry(&literal.relation).or_insert(literal));
        let offer = |literal: &Literal| Completion {
            label: literal.relation.to_string(),
            kind: CompletionKind::Function,
            detail: Some(self.text[literal.range].to_owned()),
            documentation: None,
            range: TextRange::new(TextSize::of(before), offset),
            snippet: None,
            plain: literal.relation.to_string(),
            extra_edits: Vec::new(),
        };
        first_uses.into_values().map(offer).collect()
    }

    /// Each rule by its head, and the query.
    pub(crate) fn symbols(&self) -> Vec<Symbol> {
        let symbol = |clause: &Clause| {
            let first = clause.literals().next()?;
            Some(Symbol {
                name: first.relation.to_string(),
                detail: Some(self.text[first.range].to_owned()),
                kind: if clause.head.is_some() { SymbolKind::Function } else { SymbolKind::Program },
                range: clause.range,
                name_range: first.relation_range,
                children: Vec::new(),
            })
        };
        self.clauses.iter().filter_map(symbol).collect()
    }

    fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.clauses.iter().flat_map(Clause::literals)
    }

    fn literal_at(&self, offset: TextSize) -> Option<&Literal> {
        self.literals().find(|literal| literal.relation_range.contains_inclusive(offset))
    }

    /// The rules that give a relation, each with its head.
    fn defining(&self, relation: &Text) -> impl Iterator<Item = (&Literal, &Clause)> {
        let rules = self.clauses.iter().filter_map(|clause| Some((clause.head.as_ref()?, clause)));
        rules.filter(move |(head, _)| head.relation == *relation)
    }

    fn location(&self, range: TextRange) -> Location {
        Location { source: self.key.into(), range }
    }
}
