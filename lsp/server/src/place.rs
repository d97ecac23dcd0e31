//! Which project a file belongs to, and under what key: the rule of `algalc check`, with a way out for every file
//! that the command would refuse.

use std::path::{Path, PathBuf};

use algal_compiler::Settings;
use algal_contract::Text;
use algal_project::{Entry, EntryError, Locator};
use tower_lsp_server::ls_types::Uri;

use crate::library;
use crate::paths::file_path;

const LONE_KEY: &str = "untitled.algal";

/// A file, however its URI is escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Name {
    Path(PathBuf),
    /// Something on no disk, such as an untitled buffer.
    Other(Uri),
}

/// What a project is made of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Home {
    /// A source root, with links resolved.
    Folder(PathBuf),
    /// One buffer, which can import only the library.
    Lone(Name),
    Library,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Place {
    pub(crate) home: Home,
    pub(crate) key: Text,
    /// Where its settings come from.
    pub(crate) entry: Option<Entry>,
    /// Why `algalc check` would not read it.
    pub(crate) problem: Option<EntryError>,
}

impl Name {
    pub(crate) fn of(uri: &Uri) -> Name {
        file_path(uri).map_or_else(|| Name::Other(uri.clone()), Name::Path)
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Name::Path(path) = self { Some(path) } else { None }
    }
}

impl Home {
    /// The one name of the file `key`, whichever project sees it.
    pub(crate) fn real_name(&self, key: &str) -> Option<Name> {
        match self {
            _ if algal_compiler::stdlib::is_key(key) => None,
            Home::Folder(root) => Some(Name::Path(root.join(key))),
            Home::Lone(name) => (key == LONE_KEY).then(|| name.clone()),
            Home::Library => None,
        }
    }

    /// The reverse of [`Home::real_name`].
    pub(crate) fn key(&self, real: &Name) -> Option<Text> {
        match self {
            Home::Folder(root) => key_below(root, real.path()?),
            Home::Lone(name) => (name == real).then(|| LONE_KEY.into()),
            Home::Library => None,
        }
    }
}

impl Place {
    /// `folders` are the editor's workspace folders.
    pub(crate) fn find(name: &Name, folders: &[PathBuf], locator: &mut Locator) -> Place {
        let plain = |home, key: &str| Place { home, key: key.into(), entry: None, problem: None };
        let lone = || plain(Home::Lone(name.clone()), LONE_KEY);
        let Some(path) = name.path().filter(|path| is_source(path)) else { return lone() };
        if let Some(key) = library::key(path) {
            return plain(Home::Library, key);
        }
        let real = real_path(path);
        // Under the outermost folder the most imports resolve.
        let folders = folders.iter().filter_map(|folder| dunce::canonicalize(folder).ok());
        let folder = folders.filter(|folder| real.starts_with(folder)).min();
        let problem = match locator.locate(&real, folder.as_deref()) {
            Ok(entry) => {
                let place = plain(Home::Folder(entry.root.real_path("")), &entry.key);
                return Place { entry: Some(entry), ..place };
            }
            Err(problem) => problem,
        };
        let beside =
            if let EntryError::Config(mistake) = &problem { real_path(&mistake.path) } else { real.clone() };
        let below = |root: &Path| Some(plain(Home::Folder(root.into()), &key_below(root, &real)?));
        let place = beside.parent().and_then(below).filter(|place| place.real_name().is_some());
        Place { problem: Some(problem), ..place.unwrap_or_else(lone) }
    }

    pub(crate) fn settings(&self) -> Settings {
        self.entry.as_ref().map(Entry::settings).unwrap_or_default()
    }

    pub(crate) fn real_name(&self) -> Option<Name> {
        self.home.real_name(&self.key)
    }
}

pub(crate) fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "algal" || extension == "dl")
}

/// `path` with the links in its folders resolved, as far as those exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let resolve = |folder: &Path| {
        Some(dunce::canonicalize(folder.join(".")).ok()?.join(path.strip_prefix(folder).ok()?))
    };
    path.ancestors().skip(1).find_map(resolve).unwrap_or_else(|| path.into())
}

pub(crate) fn key_below(root: &Path, file: &Path) -> Option<Text> {
    let names: Option<Vec<&str>> = file.strip_prefix(root).ok()?.iter().map(|name| name.to_str()).collect();
    Some(names?.join("/").into())
}
