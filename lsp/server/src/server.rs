//! The protocol's methods. Each hands its work to the worker before any `.await`, or edits would change places.

use std::sync::OnceLock;

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::request::{GotoTypeDefinitionParams, GotoTypeDefinitionResponse};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::capabilities;
use crate::editor::Editor;
use crate::features::{
    annotate, arguments, complete, diagram, edit, moves, navigate, outline, receipt, rename, revision,
};
use crate::paths::file_path;
use crate::worker::Worker;
use crate::workspace::Workspace;

pub(crate) struct Backend {
    client: Client,
    worker: Worker,
    editor: OnceLock<Editor>,
}

impl Backend {
    pub(crate) fn new(client: Client, worker: Worker) -> Backend {
        Backend { client, worker, editor: OnceLock::new() }
    }

    pub(crate) async fn receipt(&self, params: receipt::Params) -> Result<receipt::Marks> {
        self.worker.ask(receipt::marks, params).await
    }

    pub(crate) async fn diagram(&self, params: diagram::Params) -> Result<diagram::Picture> {
        self.worker.ask(diagram::draw, params).await
    }

    pub(crate) async fn revision(&self, params: revision::Params) -> Result<String> {
        self.worker.ask(revision::now, params).await
    }

    pub(crate) async fn arguments(&self, file: TextDocumentIdentifier) -> Result<Vec<String>> {
        self.worker.ask(arguments::of_file, file).await
    }

    /// Lets a test see the server outlive a bug.
    #[cfg(debug_assertions)]
    pub(crate) async fn panic(&self, file: TextDocumentIdentifier) -> Result<()> {
        let handler = |workspace: &mut Workspace, uri: Uri| {
            let _view = workspace.view(&uri, crate::project::Reach::Imports);
            panic!("asked to panic")
        };
        self.worker.ask(handler, file.uri).await
    }

    fn check_around(&self, uris: Vec<String>) {
        self.worker.tell(move |workspace| {
            moves::check_around(workspace, uris.iter().filter_map(|uri| moves::path_of(uri)));
        });
    }
}

macro_rules! requests {
    ($($method:ident($params:ty) -> $result:ty = $handler:path;)*) => {$(
        async fn $method(&self, params: $params) -> Result<Option<$result>> {
            self.worker.ask(|workspace, params| $handler(workspace, params).answer(), params).await
        }
    )*};
}

/// Notifications that only say that the disk has changed. Looking is cheap, and surer than their details.
macro_rules! disk_events {
    ($($method:ident($params:ty);)*) => {$(
        async fn $method(&self, _: $params) {
            self.worker.tell(Workspace::catch_up);
        }
    )*};
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let editor = *self.editor.get_or_init(|| Editor::of(&params.capabilities));
        let mut folders: Vec<Uri> =
            params.workspace_folders.into_iter().flatten().map(|folder| folder.uri).collect();
        if folders.is_empty() {
            #[expect(deprecated, reason = "some editors send nothing else")]
            folders.extend(params.root_uri);
        }
        self.worker.tell(move |workspace| {
            workspace.editor = editor;
            workspace.folders = folders.iter().filter_map(file_path).collect();
        });
        Ok(InitializeResult {
            capabilities: capabilities::offered(&editor),
            server_info: Some(ServerInfo {
                name: "algalc".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.editor.get().is_some_and(|editor| editor.watches_files) {
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![capabilities::watchers()]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        // Through the queue, so that every earlier request is answered first.
        self.worker.ask(|_, ()| Ok(()), ()).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.worker.tell(|workspace| workspace.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.worker.tell(|workspace| workspace.change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |workspace| {
            workspace.close(&params.text_document.uri);
            // Until now its buffer has hidden that the file is gone.
            if let Some(gone) = file_path(&params.text_document.uri).filter(|path| !path.exists()) {
                moves::check_around(workspace, [gone].into_iter());
            }
        });
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.tell(move |workspace| workspace.change_folders(&params.event));
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        self.check_around(params.files.into_iter().flat_map(|file| [file.old_uri, file.new_uri]).collect());
    }

    async fn did_delete_files(&self, params: DeleteFilesParams) {
        self.check_around(params.files.into_iter().map(|file| file.uri).collect());
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let gone = params.changes.iter().filter(|change| change.typ == FileChangeType::DELETED);
        self.check_around(gone.map(|change| change.uri.as_str().into()).collect());
    }

    disk_events! {
        did_save(DidSaveTextDocumentParams);
        did_create_files(CreateFilesParams);
    }

    requests! {
        hover(HoverParams) -> Hover = annotate::hover;
        inlay_hint(InlayHintParams) -> Vec<InlayHint> = annotate::inlay_hints;
        code_lens(CodeLensParams) -> Vec<CodeLens> = annotate::lenses;
        folding_range(FoldingRangeParams) -> Vec<FoldingRange> = annotate::folds;
        selection_range(SelectionRangeParams) -> Vec<SelectionRange> = annotate::selections;
        completion(CompletionParams) -> CompletionResponse = complete::completions;
        signature_help(SignatureHelpParams) -> SignatureHelp = complete::signature;
        code_action(CodeActionParams) -> CodeActionResponse = edit::actions;
        formatting(DocumentFormattingParams) -> Vec<TextEdit> = edit::format;
        goto_definition(GotoDefinitionParams) -> GotoDefinitionResponse = navigate::definition;
        goto_type_definition(GotoTypeDefinitionParams) -> GotoTypeDefinitionResponse = navigate::type_definition;
        references(ReferenceParams) -> Vec<Location> = navigate::references;
        document_highlight(DocumentHighlightParams) -> Vec<DocumentHighlight> = navigate::highlights;
        document_link(DocumentLinkParams) -> Vec<DocumentLink> = navigate::links;
        semantic_tokens_full(SemanticTokensParams) -> SemanticTokensResult = outline::tokens;
        document_symbol(DocumentSymbolParams) -> DocumentSymbolResponse = outline::symbols;
        symbol(WorkspaceSymbolParams) -> WorkspaceSymbolResponse = outline::workspace_symbols;
        prepare_rename(TextDocumentPositionParams) -> PrepareRenameResponse = rename::prepare;
        rename(RenameParams) -> WorkspaceEdit = rename::rename;
        will_rename_files(RenameFilesParams) -> WorkspaceEdit = moves::rewrite_imports;
    }
}

/// What a handler returns: perhaps nothing, and for some, perhaps a refusal.
trait Answer<T> {
    fn answer(self) -> Result<Option<T>>;
}

impl<T> Answer<T> for Option<T> {
    fn answer(self) -> Result<Option<T>> {
        Ok(self)
    }
}

impl<T> Answer<T> for Result<T> {
    fn answer(self) -> Result<Option<T>> {
        self.map(Some)
    }
}
