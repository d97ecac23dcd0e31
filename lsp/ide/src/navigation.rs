//! From a name to its declaration, its type and its other uses.

use algal_analysis::{Names, Occurrence, Questions};
use algal_compiler::{Location, TextRange, TextSize};
use algal_contract::Text;

use crate::Analysis;

/// Text that leads somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The text.
    pub origin: TextRange,
    /// Where it leads.
    pub target: Location,
}

/// One occurrence of the name at the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Where it is.
    pub range: TextRange,
    /// Whether the name is declared there.
    pub is_declaration: bool,
}

/// One name in all the files that can reach it.
pub(crate) struct Search {
    /// Those files.
    pub(crate) keys: Vec<Text>,
    pub(crate) names: Names,
    pub(crate) found: Occurrence,
}

impl Analysis {
    /// Where the name at `offset` is declared. An alias and an import's path lead to what is imported.
    pub fn definition(&self, key: &str, offset: TextSize) -> Option<Link> {
        if let Some(rules) = self.rules(key) {
            return rules.definition(offset);
        }
        let Some(found) = self.compiler.names(key)?.at(key, offset) else {
            return self.links(key).into_iter().find(|link| link.origin.contains_inclusive(offset));
        };
        let target = found.original.as_ref().or(found.declaration.as_ref())?;
        Some(Link { origin: found.location.range, target: target.clone() })
    }

    /// The record or union that the name at `offset` is a value of, or a list of.
    pub fn type_definition(&self, key: &str, offset: TextSize) -> Option<Link> {
        let found = self.compiler.names(key)?.at(key, offset)?;
        Some(Link { origin: found.location.range, target: found.record.clone()? })
    }

    /// The uses of the name at `offset` in all files, in order. Those of a declaration include its aliases.
    pub fn references(&self, key: &str, offset: TextSize, with_declaration: bool) -> Vec<Location> {
        if let Some(rules) = self.rules(key) {
            return rules.references(offset, with_declaration);
        }
        let Some(Search { names, found, .. }) = self.search(key, offset) else { return Vec::new() };
        let is_alias = |other: &Occurrence| other.original.is_some() && other.original == found.declaration;
        let is_use =
            |other: &Occurrence| other.name == found.name && (with_declaration || !other.is_declaration());
        let uses = names.occurrences.iter().filter(|other| is_use(other) || is_alias(other));
        let mut locations: Vec<Location> = uses.map(|other| other.location.clone()).collect();
        locations.dedup();
        locations
    }

    /// The occurrences in the same file of the name at `offset`, in order.
    pub fn highlights(&self, key: &str, offset: TextSize) -> Vec<Highlight> {
        if let Some(rules) = self.rules(key) {
            return rules.highlights(offset);
        }
        let Some(names) = self.compiler.names(key) else { return Vec::new() };
        let Some(found) = names.at(key, offset) else { return Vec::new() };
        let same = names.in_file(key).iter().filter(|other| other.name == found.name);
        same.map(|other| Highlight { range: other.location.range, is_declaration: other.is_declaration() })
            .collect()
    }

    /// The import paths that lead to a file.
    pub fn links(&self, key: &str) -> Vec<Link> {
        let paths = self.compiler.import_paths(key).into_iter();
        paths.filter_map(|path| Some(Link { origin: path.range, target: path.target? })).collect()
    }

    /// An importer can pass a name on to files that its first file never sees, so the search widens until it is
    /// stable.
    pub(crate) fn search(&self, key: &str, offset: TextSize) -> Option<Search> {
        let mut keys = vec![Text::from(key)];
        loop {
            let names = self.compiler.names_across(&keys);
            let found = names.at(key, offset)?.clone();
            let mut holders: Vec<&Text> = names.of(found.name).map(|other| &other.location.source).collect();
            holders.dedup();
            let reaches =
                |file: &&Text| self.compiler.imported_keys(file).iter().any(|key| holders.contains(&key));
            let known = keys.len();
            for file in self.files.iter().filter(reaches).chain(holders.iter().copied()) {
                if !keys.contains(file) {
                    keys.push(file.clone());
                }
            }
            if keys.len() == known {
                return Some(Search { keys, names, found });
            }
        }
    }
}
