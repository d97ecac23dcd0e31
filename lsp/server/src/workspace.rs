//! The open documents and their projects, kept in step with the editor and the disk.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use algal_contract::Text;
use algal_project::{CONFIG_FILE, EntryError, Locator};
use tower_lsp_server::ls_types::{
    DidChangeTextDocumentParams, TextDocumentItem, Uri, WorkspaceFoldersChangeEvent,
};

use crate::applications::Applications;
use crate::disk::Listing;
use crate::document::Document;
use crate::editor::Editor;
use crate::lines::Lines;
use crate::paths::file_path;
use crate::place::{Home, Name, Place};
use crate::project::{Project, Reach};
use crate::publish::Board;
use crate::view::{Scope, View};

pub(crate) struct Workspace {
    pub(crate) editor: Editor,
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) documents: BTreeMap<Name, Document>,
    /// Files that a move or a deletion may have broken. They are checked while closed too, until they are sound.
    pub(crate) suspects: BTreeMap<Name, Place>,
    pub(crate) applications: Applications,
    pub(crate) board: Board,
    /// The documents and suspects whose diagnostics may be out of date, the most urgent first.
    pub(crate) unchecked: VecDeque<Name>,
    /// Whether a document's hints and lenses may have changed without an edit to it.
    pub(crate) has_stale_hints: bool,
    projects: BTreeMap<Home, Project>,
}

impl Workspace {
    pub(crate) fn new(board: Board) -> Workspace {
        Workspace {
            editor: Editor::default(),
            folders: Vec::new(),
            documents: BTreeMap::new(),
            suspects: BTreeMap::new(),
            applications: Applications::default(),
            board,
            unchecked: VecDeque::new(),
            has_stale_hints: false,
            projects: BTreeMap::new(),
        }
    }

    pub(crate) fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.catch_up();
        let name = Name::of(&uri);
        // Some editors send it, so that saving it is noticed.
        if name.path().is_some_and(|path| path.ends_with(CONFIG_FILE)) {
            return;
        }
        if let Some(path) = self.applications.definition(&name) {
            self.board.versions.insert(Name::Path(path.clone()), version);
            self.applications.definitions.insert(path, (uri, Lines::new(text.into(), self.editor.encoding)));
            self.applications.is_due = true;
            return;
        }
        let place = Place::find(&name, &self.folders, &mut Locator::new(None));
        let lines = Rc::new(Lines::new(text.into(), self.editor.encoding));
        self.add_project(&place.home, &name);
        self.documents.insert(name.clone(), Document { uri, version, lines, real: place.real_name(), place });
        self.edited(name);
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let name = Name::of(&params.text_document.uri);
        if let Some(path) = self.applications.definition(&name)
            && let Some((_, lines)) = self.applications.definitions.get_mut(&path)
        {
            params.content_changes.iter().for_each(|it| *lines = lines.changed(it.range, &it.text));
            self.board.versions.insert(Name::Path(path), params.text_document.version);
            self.applications.is_due = true;
        }
        let Some(document) = self.documents.get_mut(&name) else { return };
        for change in params.content_changes {
            document.lines = Rc::new(document.lines.changed(change.range, &change.text));
        }
        document.version = params.text_document.version;
        self.edited(name);
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let name = Name::of(uri);
        if let Some(path) = self.applications.definition(&name) {
            self.applications.definitions.remove(&path);
            self.board.versions.remove(&Name::Path(path));
        }
        let Some(document) = self.documents.remove(&name) else { return };
        self.unchecked.retain(|other| *other != name);
        self.board.replace(&name, BTreeMap::new(), &self.documents);
        if let Some(real) = &document.real {
            self.set_buffer(real, None);
        }
        if self.suspects.contains_key(&name) {
            self.unchecked.push_back(name);
        }
        // A compiler frees nothing until it is dropped.
        let checked = self.checked_homes();
        self.projects.retain(|home, _| checked.contains(home));
        self.catch_up();
    }

    pub(crate) fn suspect(&mut self, name: Name) {
        let place = Place::find(&name, &self.folders, &mut Locator::new(None));
        self.add_project(&place.home, &name);
        self.suspects.insert(name.clone(), place);
        if !self.unchecked.contains(&name) {
            self.unchecked.push_back(name);
        }
    }

    pub(crate) fn change_folders(&mut self, event: &WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> = event.removed.iter().filter_map(|folder| file_path(&folder.uri)).collect();
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(event.added.iter().filter_map(|folder| file_path(&folder.uri)));
        self.catch_up();
    }

    /// Notices what has changed on disk for the documents and suspects: their settings, their roots and their imports.
    pub(crate) fn catch_up(&mut self) {
        let mut locator = Locator::new(None);
        for name in self.documents.keys().cloned().collect::<Vec<_>>() {
            let place = Place::find(&name, &self.folders, &mut locator);
            self.settle(name, place);
        }
        for (name, place) in self.suspects.clone() {
            if Place::find(&name, &self.folders, &mut locator) != place {
                self.suspect(name);
            }
        }
        for home in self.checked_homes() {
            self.catch_up_with(&home);
        }
    }

    /// Like [`Workspace::catch_up`], for the files of every project that a request has looked at.
    pub(crate) fn catch_up_everywhere(&mut self) {
        for home in self.projects.keys().cloned().collect::<Vec<_>>() {
            self.catch_up_with(&home);
        }
    }

    /// A file to answer a request about, which need not be open. `None` if it has no text.
    pub(crate) fn view(&mut self, uri: &Uri, reach: Reach) -> Option<View<'_>> {
        let name = Some(Name::of(uri)).filter(|name| self.applications.definition(name).is_none())?;
        let place = self.place(&name);
        match place.real_name() {
            Some(real @ Name::Path(_)) if reach == Reach::Everything => self.widest_view(place, &real),
            _ => self.scope(&place.home, reach)?.view(place),
        }
    }

    pub(crate) fn scope(&mut self, home: &Home, reach: Reach) -> Option<Scope<'_>> {
        if reach == Reach::Everything {
            self.catch_up_with(home);
        }
        let keys = self.projects.get_mut(home)?.keys(reach);
        let (home, project) = self.projects.get_key_value(home)?;
        Some(Scope::new(home, project, keys, &self.documents, &self.editor))
    }

    /// Where a file belongs. Its project exists afterwards.
    pub(crate) fn place(&mut self, name: &Name) -> Place {
        if let Some(document) = self.documents.get(name) {
            return document.place.clone();
        }
        let place = Place::find(name, &self.folders, &mut Locator::new(None));
        self.add_project(&place.home, name);
        self.catch_up_with(&place.home);
        place
    }

    /// The places of the source files at or below `paths`. Their projects exist afterwards.
    pub(crate) fn places_under(&mut self, paths: &[PathBuf]) -> Vec<Place> {
        let mut locator = Locator::new(None);
        let files = paths.iter().flat_map(|path| Listing::of(path, usize::MAX).files);
        let place = |name| {
            let place = Place::find(&name, &self.folders, &mut locator);
            self.add_project(&place.home, &name);
            place
        };
        files.map(Name::Path).map(place).collect()
    }

    /// Every project in the workspace folders or with a file that is being checked.
    pub(crate) fn homes(&mut self) -> BTreeSet<Home> {
        let mut homes = self.checked_homes();
        homes.extend(self.places_under(&self.folders.clone()).into_iter().map(|place| place.home));
        homes.remove(&Home::Library);
        homes
    }

    /// A file as the outermost root that holds it sees it, among the files of every such root: all may import it.
    fn widest_view(&mut self, place: Place, real: &Name) -> Option<View<'_>> {
        let mut homes = self.homes();
        homes.insert(place.home.clone());
        homes.retain(|home| home.key(real).is_some());
        let outermost = homes.first()?;
        let mut keys = BTreeSet::new();
        for home in &homes {
            self.catch_up_with(home);
            let widened =
                |key: &Text| home.real_name(key).map_or(Some(key.clone()), |real| outermost.key(&real));
            keys.extend(self.projects.get_mut(home)?.keys(Reach::Everything).iter().filter_map(widened));
        }
        let (home, project) = self.projects.get_key_value(outermost)?;
        let scope = Scope::new(home, project, keys.into_iter().collect(), &self.documents, &self.editor);
        scope.view(Place { home: home.clone(), key: home.key(real)?, ..place })
    }

    /// The documents and the suspects.
    fn checked(&self) -> impl Iterator<Item = (&Name, &Place)> {
        self.documents.iter().map(|(name, document)| (name, &document.place)).chain(&self.suspects)
    }

    fn checked_homes(&self) -> BTreeSet<Home> {
        self.checked().map(|(_, place)| place.home.clone()).collect()
    }

    fn add_project(&mut self, home: &Home, member: &Name) {
        if self.projects.contains_key(home) {
            return;
        }
        let mut project = Project::new(home, member.path());
        for document in self.documents.values() {
            if let Some(key) = document.real.as_ref().and_then(|real| home.key(real)) {
                project.set_buffer(&key, Some(document.lines.text()));
            }
        }
        self.projects.insert(home.clone(), project);
    }

    fn settle(&mut self, name: Name, mut place: Place) {
        let Some(document) = self.documents.get_mut(&name) else { return };
        // While `algal.toml` has a mistake, its last sound version holds.
        if matches!(place.problem, Some(EntryError::Config(_))) {
            place = Place { problem: place.problem, ..document.place.clone() };
        }
        if place == document.place {
            return;
        }
        let home = place.home.clone();
        let before = std::mem::replace(&mut document.real, place.real_name());
        document.place = place;
        if let Some(before) = before.filter(|before| Some(before) != document.real.as_ref()) {
            self.set_buffer(&before, None);
        }
        self.add_project(&home, &name);
        self.has_stale_hints = true;
        self.edited(name);
    }

    fn edited(&mut self, name: Name) {
        let Some(Document { real: Some(real), lines, .. }) = self.documents.get(&name) else { return };
        let (real, text) = (real.clone(), lines.text().clone());
        let is_seen = self.set_buffer(&real, Some(&text));
        self.board.expect(real, is_seen);
        self.unchecked.retain(|other| *other != name);
        self.has_stale_hints |= !self.unchecked.is_empty();
        self.unchecked.push_front(name);
    }

    /// One root can lie inside another, so several projects may see a file.
    fn set_buffer(&mut self, real: &Name, text: Option<&Arc<str>>) -> bool {
        let changed = self
            .projects
            .iter_mut()
            .filter_map(|(home, project)| project.set_buffer(&home.key(real)?, text).then(|| home.clone()));
        let changed: Vec<Home> = changed.collect();
        changed.iter().for_each(|home| self.check_again(home));
        !changed.is_empty()
    }

    fn catch_up_with(&mut self, home: &Home) {
        if self.projects.get_mut(home).is_some_and(Project::catch_up) {
            self.has_stale_hints = true;
            self.check_again(home);
        }
    }

    fn check_again(&mut self, home: &Home) {
        let members = self.checked().filter(|(_, place)| place.home == *home);
        let mut members: BTreeSet<Name> = members.map(|(name, _)| name.clone()).collect();
        for name in &self.unchecked {
            members.remove(name);
        }
        self.unchecked.extend(members);
    }
}
