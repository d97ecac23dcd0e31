//! A store's folder: finding what it holds, and opening or creating the database in it.
//!
//! `format.json` stands beside the database. It turns away the versions of ALGAL that would not look for a database,
//! and it tells a store that has lost its database from one that never had any.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use algal_contract::{Error, ErrorCode, Result, Value, json, value};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::file_lock::FileLock;
use crate::layout::{DATABASE_FOLDER, FORMAT_FILE, file};
use crate::migration::OldStore;
use crate::transaction::{commit, fault};
use crate::{Tx, failed, privacy};

pub(crate) const STAMP: &str = "PRAGMA user_version = 2";
const V1: &str = "algal.store.v1";
const V2: &str = "algal.store.v2";
const TURN_TO_WRITE: Duration = Duration::from_secs(60);

/// What `format.json` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Absent,
    Old,
    /// A creation or a migration has begun, and may have been killed.
    Unfinished,
    Current,
}

/// `None` if there is no store, and none is needed.
pub(crate) fn open(root: &Path, is_writing: bool) -> Result<Option<Connection>> {
    let (format, file) = (Format::of(root)?, file(root));
    if format != Format::Current {
        if format == Format::Absent
            && !is_writing
            && !file.exists()
            && OldStore::find(root, false)?.is_empty()
        {
            return Ok(None);
        }
        match fs::create_dir_all(root.join(DATABASE_FOLDER)) {
            Err(error) if is_read_only(&error) && !is_writing => {
                return in_memory(&file, |tx| OldStore::find(root, true)?.import(tx))
                    .and_then(sealed)
                    .map(Some);
            }
            Err(error)
                if is_read_only(&error)
                    && (format == Format::Old || !OldStore::find(root, false)?.is_empty()) =>
            {
                let why = format_args!(
                    "it is a store of version 1 that is read-only, so it cannot be migrated: {error}"
                );
                return Err(failed("write to", root, why));
            }
            created => created.map_err(|error| failed("create", &root.join(DATABASE_FOLDER), error))?,
        }
        prepare(root)?;
    }
    privacy::protect(root);
    let gone = |what| {
        let advice = "restore a backup, since a new store would let a process's name be used again";
        Error::new(
            ErrorCode::IoFailed,
            format!("{} {what}, so the store is damaged; {advice}", file.display()),
        )
    };
    match fs::metadata(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(gone("is missing")),
        // SQLite would take it for a new database, and throw away the log beside it.
        Ok(found) if found.len() == 0 => return Err(gone("is empty")),
        _ => {}
    }
    connect_or_freeze(&file).map(Some).map_err(|error| fault("open", &file, &error))
}

pub(crate) fn in_memory(file: &Path, fill: impl FnOnce(&Tx) -> Result<()>) -> Result<Connection> {
    let mut connection = Connection::open_in_memory().map_err(|error| fault("create", file, &error))?;
    commit(&mut connection, file, |tx| create_tables(tx).and_then(|()| fill(tx)))?;
    Ok(connection)
}

/// Creates the database, with all that a store of version 1 holds. After a kill at any point, it can be done again.
fn prepare(root: &Path) -> Result<()> {
    let file = file(root);
    privacy::protect(root);
    let _alone = FileLock::wait(&root.join(DATABASE_FOLDER).join(".setup.lock"))?;
    let found = Format::of(root)?;
    if found == Format::Current {
        return Ok(());
    }
    OldStore::check_idle(root)?;
    if found != Format::Unfinished && file.exists() {
        let message = format!(
            "{} holds both a database and the files of version 1; move one or the other away",
            root.display()
        );
        let is_alone = OldStore::find(root, found == Format::Old)?.is_empty();
        return if is_alone {
            Format::Current.write(root)
        } else {
            Err(Error::new(ErrorCode::IoFailed, message))
        };
    }
    // From here on an older version turns away, so the files hold still.
    Format::Unfinished.write(root)?;
    OldStore::check_idle(root)?;
    let old = OldStore::find(root, found == Format::Old)?;
    let mut connection = create(&file)?;
    commit(&mut connection, &file, |tx| match tx.cell("PRAGMA user_version", [])? {
        Some(0) => create_tables(tx).and_then(|()| old.import(tx)),
        _ => Ok(()),
    })?;
    old.set_aside()?;
    Format::Current.write(root)
}

pub(crate) fn create(file: &Path) -> Result<Connection> {
    let uncreated = |error| fault("create", file, &error);
    let connection = connect(file, OpenFlags::SQLITE_OPEN_CREATE).map_err(uncreated)?;
    // SQLite gives its other files the same mode.
    privacy::close(file);
    connection
        .execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
        .map_err(uncreated)?;
    Ok(connection)
}

fn create_tables(tx: &Tx) -> Result<()> {
    tx.connection
        .execute_batch(include_str!("schema.sql"))
        .map_err(|error| fault("create", tx.file, &error))?;
    tx.run(STAMP, []).map(drop)
}

fn connect(file: &Path, more: OpenFlags) -> rusqlite::Result<Connection> {
    // A path that starts with `file:` would be read as a URI.
    let (file, flags) = (Path::new(".").join(file), OpenFlags::SQLITE_OPEN_NO_MUTEX | more);
    let connection = Connection::open_with_flags(file, flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(TURN_TO_WRITE)?;
    connection.set_prepared_statement_cache_capacity(64);
    // Without it, SQLite compiles a statement again for each new value of its parameters.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection
        .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 0")?;
    Ok(connection)
}

/// Reading a database in WAL mode needs files beside it. Where none can be made, it is read as one that cannot change.
fn connect_or_freeze(file: &Path) -> rusqlite::Result<Connection> {
    use rusqlite::ErrorCode::{CannotOpen, ReadOnly};
    connect(file, OpenFlags::empty()).or_else(|error| {
        let has_log = file.with_extension("db-wal").exists();
        if has_log || !matches!(error.sqlite_error_code(), Some(CannotOpen | ReadOnly)) {
            return Err(error);
        }
        let path: String =
            file.as_os_str().as_encoded_bytes().iter().map(|it| format!("%{it:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
    })
}

/// A copy in memory must not seem to keep what is written to it.
fn sealed(connection: Connection) -> Result<Connection> {
    let sealed = connection.execute_batch("PRAGMA query_only = ON");
    sealed.map(|()| connection).map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))
}

/// Whether [`open`] gave a copy in memory, for want of leave to migrate.
pub(crate) fn is_copy(connection: &Connection) -> bool {
    connection.path() == Some("")
}

fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
}

impl Format {
    fn of(root: &Path) -> Result<Format> {
        let path = root.join(FORMAT_FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Format::Absent),
            read => read.map_err(|error| failed("read", &path, error))?,
        };
        let document = json::parse(bytes).map_err(|error| failed("read", &path, error.message))?;
        let named = document.get("contract").cloned().unwrap_or_default();
        match named.as_str() {
            Some(V1) => Ok(Format::Old),
            Some(V2) if document.get("unfinished").is_some() => Ok(Format::Unfinished),
            Some(V2) => Ok(Format::Current),
            _ => Err(failed(
                "read",
                &path,
                format_args!(
                    "the store has the format {named}, and this version of ALGAL reads \"{V1}\" and \"{V2}\""
                ),
            )),
        }
    }

    pub(crate) fn write(self, root: &Path) -> Result<()> {
        let unfinished = (self == Format::Unfinished).then(|| value!(true));
        let document = Value::of_present([("contract", Some(V2.into())), ("unfinished", unfinished)]);
        let path = root.join(FORMAT_FILE);
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(root)?;
            draft.write_all(document.canonical().as_bytes())?;
            draft.as_file().sync_data()?;
            crate::step()?;
            draft.persist(&path)?;
            if cfg!(unix) { File::open(root)?.sync_all() } else { Ok(()) }
        };
        write().map_err(|error| failed("write", &path, error))
    }
}
