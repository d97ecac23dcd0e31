//! `algal.toml`: a project's source root, exclusions, ceilings, lint levels, dialect and host.

pub mod host;
mod item;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use algal_compiler::{Ceilings, Code, Dialect, Level, Settings, Sources};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::de::DeTable;

use self::host::{Host, Key};
use self::item::{Item, Mistake};
use crate::Root;

/// The name of a project's configuration file.
pub const CONFIG_FILE: &str = "algal.toml";

const KEYS: [&str; 9] =
    ["source_root", "strict", "exclude", "ceilings", "lints", "executors", "routes", "mcp", "tools"];
const CEILINGS: [&str; 4] = ["max_agent_calls", "max_depth", "max_steps", "max_work"];

/// One `algal.toml`. Its methods take absolute paths with links resolved, as from [`Root::real_path`].
#[derive(Debug)]
pub struct Config {
    folder: PathBuf,
    /// What errors call the file.
    shown: PathBuf,
    text: String,
    host: Host,
    source_root: PathBuf,
    dialect: Dialect,
    exclude: Gitignore,
    levels: BTreeMap<Code, Level>,
    ceilings: Limits,
    /// In the order of the file.
    ceilings_by_path: Vec<(Gitignore, Limits)>,
}

/// A value for each of [`CEILINGS`].
type Limits = [Option<u64>; 4];

/// A mistake in an `algal.toml`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigError {
    /// The file, from the working directory.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

impl Config {
    /// The folder that holds the file. Its paths and patterns start here.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder that imports cannot leave.
    pub fn source_root(&self) -> &Path {
        &self.source_root
    }

    /// Whether a search for source files leaves this one out.
    pub fn excludes(&self, file: &Path) -> bool {
        self.matches(&self.exclude, file, false)
    }

    /// How to check the program in this file.
    pub fn settings(&self, file: &Path) -> Settings {
        let matching = self.ceilings_by_path.iter().filter(|(pattern, _)| self.matches(pattern, file, false));
        let [agent_calls, depth, steps, work] = matching
            .fold(self.ceilings, |wider, (_, own)| std::array::from_fn(|index| own[index].or(wider[index])));
        Settings {
            dialect: self.dialect,
            levels: self.levels.clone(),
            ceilings: Ceilings { agent_calls, depth, steps, work },
        }
    }

    /// Its executors and tools.
    #[doc(hidden)]
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// A mistake in one of the host's entries that only using it shows.
    #[doc(hidden)]
    pub fn mistake_at(&self, key: &Key, message: String) -> ConfigError {
        ConfigError::at(&self.shown, &self.text, key.at, message)
    }

    pub(crate) fn excludes_folder(&self, folder: &Path) -> bool {
        self.matches(&self.exclude, folder, true)
    }

    fn matches(&self, patterns: &Gitignore, path: &Path, is_folder: bool) -> bool {
        let below = path.strip_prefix(&self.folder);
        below.is_ok_and(|below| patterns.matched_path_or_any_parents(below, is_folder).is_ignore())
    }

    /// Reads the file in `folder`, which errors call `shown`.
    pub(crate) fn read(folder: &Path, shown: &Path) -> Result<Config, ConfigError> {
        // Unlike source, this file may be a link: several projects can share one.
        let real = dunce::canonicalize(folder.join(CONFIG_FILE)).unwrap_or_default();
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        let text = Root::new(real.parent().unwrap_or(folder)).read(&name);
        let text = text.map_err(|error| ConfigError::at(shown, "", 0, format!("this file {error}")))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        Config::parse(folder, shown, text)
            .map_err(|Mistake { at, message }| ConfigError::at(shown, text, at, message))
    }

    fn parse(folder: &Path, shown: &Path, text: &str) -> Result<Config, Mistake> {
        let document = DeTable::parse(text).map_err(|error| Mistake {
            at: error.span().map_or(0, |span| span.start),
            message: error.message().into(),
        })?;
        let (host, own): (Vec<_>, Vec<_>) =
            Item::all(document.get_ref()).into_iter().partition(|item| Host::TABLES.contains(&item.key()));
        let mut config = Config {
            folder: folder.into(),
            shown: shown.into(),
            text: text.into(),
            host: Host::read(&host)?,
            source_root: folder.into(),
            dialect: Dialect::default(),
            exclude: Gitignore::empty(),
            levels: BTreeMap::new(),
            ceilings: Limits::default(),
            ceilings_by_path: Vec::new(),
        };
        for item in own {
            match item.key() {
                "source_root" => config.source_root = source_root(folder, item)?,
                "strict" => config.dialect = if item.flag()? { Dialect::Strict } else { Dialect::Extended },
                "exclude" => config.exclude = patterns(item.texts()?)?,
                "ceilings" => config.read_ceilings(item)?,
                "lints" => config.levels = item.table()?.into_iter().map(level).collect::<Result<_, _>>()?,
                key if CEILINGS.contains(&key) => {
                    return Err(item.bad_key(format!("`{key}` belongs under `[ceilings]`")));
                }
                _ => return Err(item.unknown("key", KEYS)),
            }
        }
        Ok(config)
    }

    fn read_ceilings(&mut self, table: Item) -> Result<(), Mistake> {
        let (by_path, own): (Vec<_>, Vec<_>) = table.table()?.into_iter().partition(Item::is_table);
        self.ceilings = limits(own)?;
        for item in by_path {
            self.ceilings_by_path
                .push((patterns(vec![(item.key_at(), item.key())])?, limits(item.table()?)?));
        }
        Ok(())
    }
}

fn source_root(folder: &Path, item: Item) -> Result<PathBuf, Mistake> {
    let path = item.text()?;
    let real = dunce::canonicalize(folder.join(path)).ok().filter(|real| real.is_dir());
    real.ok_or_else(|| item.bad_value(format!("the source root `{path}` is not a folder")))
}

fn limits(items: Vec<Item>) -> Result<Limits, Mistake> {
    let mut limits = Limits::default();
    for item in items {
        let index = CEILINGS.iter().position(|key| *key == item.key());
        limits[index.ok_or_else(|| unknown_in_table(item, "ceiling", CEILINGS))?] = Some(item.count()?);
    }
    Ok(limits)
}

fn level(item: Item) -> Result<(Code, Level), Mistake> {
    let lints = Code::ALL.iter().filter(|code| code.is_lint()).map(|code| code.as_str());
    let code = Code::parse(item.key()).ok_or_else(|| unknown_in_table(item, "lint", lints))?;
    if !code.is_lint() {
        return Err(item.bad_key(format!("`{code}` is always an error: only a lint has a level")));
    }
    match item.text() {
        Ok("allow") => Ok((code, Level::Allow)),
        Ok("warn") => Ok((code, Level::Warn)),
        Ok("deny") => Ok((code, Level::Deny)),
        _ => Err(item.expected(r#""allow", "warn" or "deny""#)),
    }
}

/// A line added at the end of a TOML file lands in its last table, which is easy to miss.
fn unknown_in_table<'a>(item: Item, noun: &str, known: impl IntoIterator<Item = &'a str>) -> Mistake {
    if KEYS.contains(&item.key()) {
        return item.bad_key(format!("`{}` belongs above the first `[table]` of the file", item.key()));
    }
    item.unknown(noun, known)
}

/// Patterns as in `.gitignore`, each with its offset in the file.
fn patterns(lines: Vec<(usize, &str)>) -> Result<Gitignore, Mistake> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    let mistake = |at, error: ignore::Error| Mistake { at, message: error.to_string() };
    for &(at, line) in &lines {
        let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
        builder.add_line(None, line).map_err(|error| mistake(at, error))?;
    }
    builder.build().map_err(|error| mistake(lines.first().map_or(0, |(at, _)| *at), error))
}

impl PartialEq for Config {
    fn eq(&self, other: &Config) -> bool {
        self.folder == other.folder && self.text == other.text
    }
}

impl Eq for Config {}

impl ConfigError {
    fn at(path: &Path, text: &str, offset: usize, message: String) -> ConfigError {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        ConfigError { path: path.into(), line: before.split('\n').count(), column, message }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}: {}", self.path.display(), self.line, self.column, self.message)
    }
}

impl std::error::Error for ConfigError {}
