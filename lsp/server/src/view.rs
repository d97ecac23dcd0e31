//! What a request works with: a project's analysis, and the way from its keys and offsets to URIs and positions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use algal_compiler::{Dialect, Location, stdlib};
use algal_contract::Text;
use algal_ide::{Analysis, FileEdit};
use tower_lsp_server::ls_types::{
    self as lsp, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, Uri,
    WorkspaceEdit,
};

use crate::document::Document;
use crate::editor::Editor;
use crate::library;
use crate::lines::Lines;
use crate::paths::file_uri;
use crate::place::{Home, Name, Place};
use crate::project::Project;

/// One project, for the length of a request.
pub(crate) struct Scope<'a> {
    pub(crate) analysis: Analysis,
    pub(crate) editor: &'a Editor,
    home: &'a Home,
    project: &'a Project,
    documents: &'a BTreeMap<Name, Document>,
    files: RefCell<BTreeMap<Text, Option<File>>>,
}

/// One file in a [`Scope`].
pub(crate) struct View<'a> {
    pub(crate) scope: Scope<'a>,
    pub(crate) place: Place,
    pub(crate) lines: Rc<Lines>,
}

/// A file as the editor knows it.
#[derive(Clone)]
pub(crate) struct File {
    pub(crate) uri: Uri,
    pub(crate) lines: Rc<Lines>,
    version: Option<i32>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(
        home: &'a Home,
        project: &'a Project,
        files: Arc<[Text]>,
        documents: &'a BTreeMap<Name, Document>,
        editor: &'a Editor,
    ) -> Scope<'a> {
        let analysis = Analysis {
            compiler: project.compiler.clone(),
            files,
            dialect: Dialect::default(),
            rates: Default::default(),
        };
        Scope { analysis, editor, home, project, documents, files: RefCell::default() }
    }

    pub(crate) fn view(mut self, place: Place) -> Option<View<'a>> {
        let settings = place.settings();
        (self.analysis.dialect, self.analysis.rates) = (settings.dialect, settings.rates);
        self.analysis.compiler.text(&place.key)?;
        let lines = self.file(&place.key)?.lines;
        Some(View { scope: self, place, lines })
    }

    pub(crate) fn file(&self, key: &Text) -> Option<File> {
        self.files.borrow_mut().entry(key.clone()).or_insert_with(|| self.find(key)).clone()
    }

    pub(crate) fn location(&self, location: &Location) -> Option<lsp::Location> {
        let file = self.file(&location.source)?;
        Some(lsp::Location::new(file.uri, file.lines.range(location.range)))
    }

    /// `None` if one of the files cannot be edited: half a rename is worse than none.
    pub(crate) fn edits(&self, edits: &[FileEdit]) -> Option<Vec<TextDocumentEdit>> {
        let convert = |edit: &FileEdit| {
            let File { uri, lines, version } =
                self.file(&edit.source).filter(|_| !stdlib::is_key(&edit.source))?;
            Some(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: lines.edits(&edit.edits).into_iter().map(OneOf::Left).collect(),
            })
        };
        edits.iter().map(convert).collect()
    }

    fn find(&self, key: &str) -> Option<File> {
        let real = self.home.real_name(key);
        if let Some(open) = self.documents.values().find(|open| real.is_some() && open.real == real) {
            return Some(File {
                uri: open.uri.clone(),
                lines: open.lines.clone(),
                version: Some(open.version),
            });
        }
        let path =
            if stdlib::is_key(key) { library::path(key)? } else { self.project.spelled.as_ref()?.join(key) };
        let text = self.analysis.compiler.text(key).unwrap_or_default();
        let lines = Rc::new(Lines::new(text, self.editor.encoding));
        Some(File { uri: file_uri(&path)?, lines, version: None })
    }
}

impl View<'_> {
    /// The analysis and this file's key, as every feature takes them.
    pub(crate) fn parts(&self) -> (&Analysis, &str) {
        (&self.scope.analysis, &self.place.key)
    }
}

/// With versions if the editor takes them, so that it can refuse edits for a text that has changed.
pub(crate) fn workspace_edit(editor: &Editor, files: Vec<TextDocumentEdit>) -> WorkspaceEdit {
    if editor.versioned_edits {
        return WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(files)), ..Default::default() };
    }
    let plain = |edit| match edit {
        OneOf::Left(edit) | OneOf::Right(lsp::AnnotatedTextEdit { text_edit: edit, .. }) => edit,
    };
    let files =
        files.into_iter().map(|file| (file.text_document.uri, file.edits.into_iter().map(plain).collect()));
    WorkspaceEdit::new(files.collect())
}
