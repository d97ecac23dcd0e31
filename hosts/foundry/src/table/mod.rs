//! Rows of CSV, TSV or JSON lines, read by the types of the columns that are asked for.
//!
//! A file is read twice and never held: once to count its rows and learn how it writes numbers and dates, and once to
//! give them.

mod cell;
mod date;
mod delimited;
mod grid;
mod lines;
mod number;
mod quotes;
mod source;

use std::path::{Path, PathBuf};

use algal::{Error, ErrorCode, Host, Result, Spelling, Value, files};

use self::cell::Habits;
use self::delimited::Dialect;
pub(crate) use self::grid::Grid;
pub(crate) use self::number::looks_like_number;
use self::source::{Source, refuse};

/// A column that is asked for.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub(crate) name: String,
    pub(crate) schema: Value,
    /// Whether a file must have it.
    pub(crate) is_required: bool,
    /// Whether an empty cell stands for no value at all, since there is a default.
    pub(crate) has_default: bool,
    /// Whether the caller has a value for it, and so expects no column.
    pub(crate) is_given: bool,
}

pub(crate) struct Table {
    path: PathBuf,
    source: Source,
    /// `None` for JSON lines.
    dialect: Option<Dialect>,
    /// The names of all the file's columns.
    pub(crate) header: Vec<String>,
    /// For each column that is asked for.
    columns: Vec<Column>,
    pub(crate) count: u64,
}

struct Column {
    wanted: Wanted,
    /// The places in the header that have its name. JSON lines may spell it in several ways.
    places: Vec<usize>,
    /// Those whose name is not asked for, and looks like a misspelling of its own.
    slips: Vec<usize>,
    habits: Habits,
}

/// What a file has at one place.
#[derive(Clone, Debug)]
pub(crate) enum Cell {
    Absent,
    Text(String),
    Json(Value),
}

pub(crate) struct Row {
    /// Counted from 1, with no title, header or empty row.
    pub(crate) number: u64,
    /// Where in the file it begins.
    pub(crate) line: u64,
    /// One for each name in the header, or fewer.
    pub(crate) cells: Vec<Cell>,
    /// What is wrong with it as a whole.
    fault: Option<Error>,
}

type Rows = Box<dyn Iterator<Item = Result<Row>> + Send>;

impl Table {
    /// `-` is standard input.
    ///
    /// # Errors
    ///
    /// If the file cannot be read as a whole, or lacks a column that is required.
    pub(crate) fn open(path: &Path, wanted: Vec<Wanted>) -> Result<Table> {
        Table::survey(path, wanted).map_err(files::about(path.display()))
    }

    fn survey(path: &Path, wanted: Vec<Wanted>) -> Result<Table> {
        let source = Source::open(path, u64::MAX)?;
        let is_json = lines::are_in(path, source.text()?)?;
        let found = (!is_json).then(|| Dialect::find(&source, &wanted)).transpose()?;
        let (dialect, header) = found.unzip();
        let mut table = Table {
            path: path.into(),
            source,
            dialect,
            header: header.unwrap_or_default(),
            columns: Vec::new(),
            count: 0,
        };
        if is_json {
            table.header = lines::keys(table.source.text()?)?;
        }
        table.columns = wanted.iter().map(|one| table.column(one.clone(), &wanted)).collect::<Result<_>>()?;
        for row in table.read()? {
            let row = row?;
            table.count = row.number;
            for Column { wanted, places, habits, .. } in &mut table.columns {
                places
                    .iter()
                    .filter_map(|at| row.cells.get(*at)?.text())
                    .for_each(|it| habits.learn(it, &wanted.schema));
            }
        }
        Ok(table)
    }

    fn column(&self, wanted: Wanted, all: &[Wanted]) -> Result<Column> {
        let is_slip = |at: &usize| {
            let name = &self.header[*at];
            algal::words::is_slip(&letters(name), &letters(&wanted.name))
                && !all.iter().any(|it| same_name(name, &it.name))
        };
        let slips: Vec<usize> = (0..self.header.len()).filter(|at| !wanted.is_given && is_slip(at)).collect();
        let is_named = |at: &usize| same_name(&self.header[*at], &wanted.name);
        let mut places: Vec<usize> = (0..self.header.len()).filter(is_named).collect();
        let exact: Vec<usize> = places.iter().copied().filter(|at| self.header[*at] == wanted.name).collect();
        if self.dialect.is_some() && exact.len() == 1 {
            places = exact;
        }
        let listed = |places: &mut dyn Iterator<Item = usize>| {
            let names = places.map(|at| &self.header[at]).filter(|name| !name.is_empty());
            names.take(40).map(|name| format!("`{name:.60}`")).collect::<Vec<_>>().join(", ")
        };
        match places.len() {
            0 if wanted.is_required && !self.header.is_empty() => {
                let has = listed(&mut (0..self.header.len()));
                Err(Error::new(
                    ErrorCode::InputMissing,
                    format!("no column is called `{}`; there is {has}", wanted.name),
                ))
            }
            0 if !slips.is_empty() => Err(self.slip(slips[0], &wanted)),
            2.. if self.dialect.is_some() => Err(refuse(format!(
                "the columns {} all stand for `{}`; keep one",
                listed(&mut places.into_iter()),
                wanted.name
            ))),
            _ => Ok(Column {
                wanted,
                places,
                slips,
                habits: Habits::new(self.dialect.as_ref().is_some_and(Dialect::has_semicolons)),
            }),
        }
    }

    fn slip(&self, at: usize, Wanted { name, .. }: &Wanted) -> Error {
        let found = &self.header[at];
        refuse(format!("there is `{found}` and no `{name}`; rename it, or give `{name}` too, even if empty"))
    }

    /// For each column that is asked for, whether the file has it.
    pub(crate) fn presence(&self) -> impl Iterator<Item = bool> {
        self.columns.iter().map(|column| !column.places.is_empty())
    }

    /// Every row, from the first.
    pub(crate) fn rows(&self) -> Result<Rows> {
        let about = files::about(self.path.display().to_string());
        let rows = self.read().map_err(&about)?;
        Ok(Box::new(rows.map(move |row| row.map_err(&about))))
    }

    fn read(&self) -> Result<Rows> {
        let text = self.source.text()?;
        Ok(match &self.dialect {
            Some(dialect) => Box::new(dialect.rows(text, self.header.clone())),
            None => Box::new(lines::rows(text, &self.header)),
        })
    }

    /// A row's value for each column that is asked for, if it has one. `host` keeps the images that it names.
    pub(crate) fn values(&self, row: &Row, host: &Host) -> Result<Vec<Option<Value>>> {
        row.fault.clone().map_or(Ok(()), Err)?;
        let value = |Column { wanted, places, slips, habits }: &Column| {
            // Each of JSON's lines spells its keys anew.
            let is_there = |at: &&usize| matches!(row.cells.get(**at), Some(Cell::Json(_)));
            if let (None, Some(at)) = (places.iter().find(is_there), slips.iter().find(is_there)) {
                return Err(self.slip(*at, wanted));
            }
            let mut cells =
                places.iter().filter_map(|at| row.cells.get(*at)).filter(|it| !matches!(it, Cell::Absent));
            let value = match (cells.next(), cells.next()) {
                (Some(_), Some(_)) => Err(refuse("it is given twice".into())),
                (cell, _) => habits.read(cell.unwrap_or(&Cell::Absent), wanted),
            };
            let value = value
                .and_then(|value| value.map(|it| self.with_images(&wanted.schema, &it, host)).transpose());
            value.map_err(files::about(format_args!("`{}`", wanted.name)))
        };
        self.columns.iter().map(value).collect()
    }

    pub(crate) fn with_images(&self, schema: &Value, value: &Value, host: &Host) -> Result<Value> {
        Spelling::with_images(schema, value, &|path| {
            host.image_file(Spelling::beside(&self.path, path)?).map(Value::from)
        })
    }
}

impl Cell {
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Cell::Absent => None,
            Cell::Text(text) => Some(text),
            Cell::Json(value) => value.as_str(),
        }
    }
}

/// `Customer ID`, `customerId` and `customer_id` are one name.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    letters(a) == letters(b)
}

fn letters(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
