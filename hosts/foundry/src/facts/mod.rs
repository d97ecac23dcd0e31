//! CSV files as a snapshot of memory: a relation for each file, and a fact for each row.

mod atom;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use algal::contract::names::is_id;
use algal::memory::{self, limits};
use algal::{Error, ErrorCode, Result, Value, files};

use crate::table::{Grid, looks_like_number, same_name};

/// How the files are read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Whether each has a row that names its columns.
    pub has_header: bool,
    /// The columns whose cells are all text: by name or, with no header, by number from 1.
    pub text_columns: Vec<String>,
}

/// What one file gave.
#[derive(Clone, Debug)]
pub struct Imported {
    /// Its distinct rows.
    pub facts: usize,
    /// The name of each position of its tuples.
    pub columns: Vec<String>,
    /// For each column that has numbers, and also text that looks like one and joins with none, a sentence that says so.
    pub warnings: Vec<String>,
}

/// The id of the relation that a file or a person calls `name`, such as `depends-on` for `Depends_On`.
pub fn relation_named(name: &str) -> Option<String> {
    Some(name.to_ascii_lowercase().replace(['_', ' '], "-")).filter(|id| is_id(id))
}

/// The snapshot of these files, each with its relation's id. A fact's source is the SHA-256 of its file's bytes.
///
/// # Errors
///
/// For a file that cannot be read or that takes the snapshot past a limit, with its name and the line.
pub fn import(tables: &[(String, PathBuf)], reading: &Reading) -> Result<(Value, Vec<Imported>)> {
    let mut snapshot = Snapshot { facts: Vec::new(), bytes: memory::empty().size() };
    let mut imported: Vec<Imported> = Vec::new();
    for (relation, path) in tables {
        let about = files::about(path.display());
        let table = snapshot.add_file(relation, path, reading).map_err(&about)?;
        let mut earlier = tables.iter().zip(&imported).filter(|((name, _), _)| name == relation);
        if let Some(((_, other), theirs)) = earlier.find(|(_, it)| disagree(&it.columns, &table.columns)) {
            let (own, theirs, other) = (table.columns.join(", "), theirs.columns.join(", "), other.display());
            let message =
                format!("it has the columns ({own}), and {other} has ({theirs}) for the same relation");
            return Err(about(Error::new(ErrorCode::ParseFailed, message)));
        }
        imported.push(table);
    }
    let is_there =
        |name: &str| imported.iter().flat_map(|it| &it.columns).any(|column| same_name(column, name));
    if let Some(name) = reading.text_columns.iter().find(|name| !is_there(name)) {
        return Err(Error::new(ErrorCode::InputMissing, format!("no file has a column called `{name}`")));
    }
    Ok((memory::snapshot(snapshot.facts), imported))
}

struct Snapshot {
    facts: Vec<Value>,
    /// Its canonical size.
    bytes: usize,
}

impl Snapshot {
    fn add_file(&mut self, relation: &str, path: &Path, reading: &Reading) -> Result<Imported> {
        let grid = Grid::open(path, reading.has_header)?;
        let columns = columns(&grid)?;
        let mut seen = BTreeSet::new();
        let (mut with_numbers, mut lookalikes) = (BTreeSet::new(), BTreeMap::new());
        for row in grid.rows()? {
            let (line, cells) = row?;
            let mut tuple = Vec::new();
            for (at, name) in &columns {
                let cell = cells[*at].trim();
                let is_text = reading.text_columns.iter().any(|column| same_name(column, name));
                let atom = if is_text { cell.into() } else { atom::of(cell) };
                if atom.size() > limits::ATOM_BYTES {
                    let excess = format!(
                        "line {line}: the cell under `{name:.60}` takes {} bytes as JSON",
                        atom.size()
                    );
                    return Err(past(&excess, limits::ATOM_BYTES));
                }
                if atom.as_number().is_some() {
                    with_numbers.insert(name);
                } else if !is_text && !lookalikes.contains_key(name) && looks_like_number(cell) {
                    lookalikes.insert(name, (line, atom.clone()));
                }
                tuple.push(atom);
            }
            let tuple = Value::from(tuple);
            if seen.insert(tuple.canonical()) {
                self.add(memory::fact(relation, &tuple, grid.digest))
                    .map_err(files::about(format_args!("line {line}")))?;
            }
        }
        let warning = |(name, (line, atom)): (&String, (u64, Value))| {
            format!(
                "line {line}: {} is text, and equals no number, though other cells under `{name:.60}` are numbers; \
                 write it as JSON would, or keep the whole column as text",
                atom.canonical()
            )
        };
        let warnings =
            lookalikes.into_iter().filter(|(name, _)| with_numbers.contains(name)).map(warning).collect();
        Ok(Imported {
            facts: seen.len(),
            columns: columns.into_iter().map(|(_, name)| name).collect(),
            warnings,
        })
    }

    fn add(&mut self, fact: Value) -> Result<()> {
        self.bytes += fact.size() + usize::from(!self.facts.is_empty());
        self.facts.push(fact);
        if self.facts.len() > limits::FACTS {
            return Err(past(
                &format!("with this row the snapshot has {} facts", self.facts.len()),
                limits::FACTS,
            ));
        }
        if self.bytes > limits::SNAPSHOT_BYTES {
            return Err(past(
                &format!("with this row the snapshot takes {} bytes", self.bytes),
                limits::SNAPSHOT_BYTES,
            ));
        }
        Ok(())
    }
}

/// The place and the name of each column, less those with no name and nothing in them, which spreadsheets leave.
fn columns(grid: &Grid) -> Result<Vec<(usize, String)>> {
    let mut is_used: Vec<bool> = grid.header.iter().map(|name| !name.is_empty()).collect();
    for row in grid.rows()? {
        is_used.iter_mut().zip(row?.1).for_each(|(is_used, cell)| *is_used |= !cell.trim().is_empty());
    }
    let name = |(at, name): (usize, &String)| {
        (at, if name.is_empty() { (at + 1).to_string() } else { name.clone() })
    };
    let columns: Vec<_> = grid.header.iter().enumerate().filter(|(at, _)| is_used[*at]).map(name).collect();
    if columns.len() > limits::ARITY {
        return Err(past(&format!("it has {} columns", columns.len()), limits::ARITY));
    }
    Ok(columns)
}

/// Whether two files of one relation differ in their number of columns, or have one at different positions.
fn disagree(a: &[String], b: &[String]) -> bool {
    let has_moved =
        |(own, other): (&String, &String)| !same_name(own, other) && b.iter().any(|it| same_name(own, it));
    a.len() != b.len() || a.iter().zip(b).any(has_moved)
}

fn past(excess: &str, limit: usize) -> Error {
    Error::new(ErrorCode::BudgetExhausted, format!("{excess}, and the limit is {limit}"))
}
