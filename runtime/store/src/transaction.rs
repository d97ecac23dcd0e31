//! Statements within one transaction, with errors that name the database.

use std::path::Path;

use algal_contract::{Digest, Error, ErrorCode, Result, Value, json};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql, TransactionBehavior};

/// A transaction. It sees one state of the store throughout.
pub struct Tx<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) file: &'a Path,
}

/// A digest, as a column or a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Address(pub Digest);

/// A value, as a column or a parameter.
#[derive(Clone, Debug)]
pub struct Json(pub Value);

impl Tx<'_> {
    /// Runs a statement, and gives how many rows it changed.
    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        let changed = self.connection.prepare_cached(sql).and_then(|mut it| it.execute(params));
        changed.map_err(|error| fault("write to", self.file, &error))
    }

    /// The first row of a query, as a tuple.
    pub fn row<T>(&self, sql: &str, params: impl Params) -> Result<Option<T>>
    where
        T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>,
    {
        let mut statement = self.connection.prepare_cached(sql).map_err(self.unreadable())?;
        statement.query_row(params, |row| row.try_into()).optional().map_err(self.unreadable())
    }

    /// All the rows of a query, as tuples.
    pub fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'r> TryFrom<&'r Row<'r>, Error = rusqlite::Error>,
    {
        let mut statement = self.connection.prepare_cached(sql).map_err(self.unreadable())?;
        let rows = statement.query_map(params, |row| row.try_into()).and_then(Iterator::collect);
        rows.map_err(self.unreadable())
    }

    /// The one column of a query's first row.
    pub fn cell<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params)?.map(|(cell,)| cell))
    }

    /// The one column of a query.
    pub fn cells<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(sql, params)?.into_iter().map(|(cell,)| cell).collect())
    }

    /// The error for content that the database holds soundly, and that is wrong all the same.
    pub fn damaged(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorCode::IoFailed, format!("{} is damaged: {what}", self.file.display()))
    }

    fn unreadable(&self) -> impl Fn(rusqlite::Error) -> Error {
        |error| fault("read", self.file, &error)
    }
}

pub(crate) fn commit<T>(
    connection: &mut Connection,
    file: &Path,
    change: impl FnOnce(&Tx) -> Result<T>,
) -> Result<T> {
    let unwritable = |error| fault("write to", file, &error);
    // A deferred transaction that reads first could not wait for its turn to write.
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(unwritable)?;
    let changed = change(&Tx { connection: &transaction, file })?;
    let is_durable = transaction.path().is_some_and(|path| !path.is_empty());
    is_durable.then(crate::step).transpose().map_err(|error| crate::failed("write to", file, error))?;
    transaction.commit().map_err(unwritable)?;
    is_durable.then(crate::done);
    Ok(changed)
}

pub(crate) fn fault(action: &str, file: &Path, error: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase};
    let advice = match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => "; the store is damaged, so restore a backup",
        Some(DatabaseBusy) => "; another program has held it for a minute",
        _ => "",
    };
    crate::failed(action, file, format_args!("{error}{advice}"))
}

impl ToSql for Address {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_string().to_sql(parameter)
    }
}

impl FromSql for Address {
    fn column_result(column: ValueRef) -> FromSqlResult<Address> {
        Digest::parse(column.as_str()?)
            .map(Address)
            .ok_or_else(|| FromSqlError::Other("a damaged digest".into()))
    }
}

impl ToSql for Json {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.canonical().to_sql(parameter)
    }
}

impl FromSql for Json {
    fn column_result(column: ValueRef) -> FromSqlResult<Json> {
        let damaged = |error: Error| FromSqlError::Other(format!("damaged JSON: {}", error.message).into());
        json::parse(column.as_bytes()?).map(Json).map_err(damaged)
    }
}
