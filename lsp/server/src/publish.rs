//! What the editor has been told. Several documents can report on one file, as when both import it.

use std::collections::{BTreeMap, BTreeSet};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::notification::PublishDiagnostics;
use tower_lsp_server::ls_types::{Diagnostic, MessageType, PublishDiagnosticsParams, Uri};

use crate::document::Document;
use crate::editor::Editor;
use crate::place::Name;
use crate::transport;

/// What checking one document found in each file, by its real name.
pub(crate) type Report = BTreeMap<Name, (Uri, Vec<Diagnostic>)>;

/// A message that no request asked for, other than diagnostics.
pub(crate) enum News {
    StaleInlayHints,
    StaleLenses,
    Fault(String),
}

pub(crate) struct Board {
    news: UnboundedSender<News>,
    reports: BTreeMap<Name, Report>,
    shown: Report,
    /// Files with a new version, which is published even if its diagnostics are the same.
    expected: BTreeSet<Name>,
    /// Those of the open files that are no documents.
    pub(crate) versions: BTreeMap<Name, i32>,
}

impl Board {
    pub(crate) fn new(news: UnboundedSender<News>) -> Board {
        Board {
            news,
            reports: BTreeMap::new(),
            shown: Report::new(),
            expected: BTreeSet::new(),
            versions: BTreeMap::new(),
        }
    }

    /// The file has a new version. If its text is new too, what was said of it no longer fits.
    pub(crate) fn expect(&mut self, real: Name, has_new_text: bool) {
        if has_new_text {
            self.reports.values_mut().for_each(|report| drop(report.remove(&real)));
        }
        self.expected.insert(real);
    }

    /// Takes a new report from the document `author`, and publishes each file for which it makes a difference.
    pub(crate) fn replace(&mut self, author: &Name, report: Report, documents: &BTreeMap<Name, Document>) {
        let own = documents.get(author).and_then(|document| document.real.as_ref());
        let is_expected = own.is_some_and(|own| self.expected.remove(own));
        self.expected.retain(|real| documents.values().any(|open| open.real.as_ref() == Some(real)));
        let mut files: BTreeSet<Name> = report.keys().chain(own).cloned().collect();
        let before = if report.is_empty() {
            self.reports.remove(author)
        } else {
            self.reports.insert(author.clone(), report)
        };
        files.extend(before.into_iter().flat_map(Report::into_keys));
        let is_orphan = |real: &&Name| self.reports.values().all(|report| !report.contains_key(real));
        files.extend(self.shown.keys().filter(is_orphan).cloned());
        // A file that is still expected waits for its own check.
        files.retain(|real| !self.expected.contains(real));
        for real in files {
            let open = documents.values().find(|open| open.real.as_ref() == Some(&real));
            let always = is_expected && own == Some(&real);
            self.publish(real, open, always);
        }
    }

    pub(crate) fn refresh_hints(&self, editor: &Editor) {
        if editor.refreshes_inlay_hints {
            self.tell(News::StaleInlayHints);
        }
        if editor.refreshes_lenses {
            self.tell(News::StaleLenses);
        }
    }

    pub(crate) fn tell(&self, news: News) {
        _ = self.news.send(news);
    }

    fn publish(&mut self, real: Name, open: Option<&Document>, always: bool) {
        let (old_uri, old) = self.shown.remove(&real).unzip();
        let mut uri = open.map(|open| &open.uri).or(old_uri.as_ref());
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for (reported_uri, found) in self.reports.values().filter_map(|report| report.get(&real)) {
            uri.get_or_insert(reported_uri);
            let new: Vec<_> = found.iter().filter(|found| !diagnostics.contains(found)).cloned().collect();
            diagnostics.extend(new);
        }
        let Some(uri) = uri.cloned() else { return };
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        let tell = |uri, diagnostics, version| {
            transport::notify::<PublishDiagnostics>(&PublishDiagnosticsParams::new(
                uri,
                diagnostics,
                version,
            ));
        };
        // The file was opened by another path.
        if let Some(old_uri) = old_uri.filter(|old_uri| Name::of(old_uri) != Name::of(&uri)) {
            tell(old_uri, Vec::new(), None);
        }
        if always || diagnostics != old.unwrap_or_default() {
            tell(
                uri.clone(),
                diagnostics.clone(),
                open.map(|open| open.version).or(self.versions.get(&real).copied()),
            );
        }
        if !diagnostics.is_empty() {
            self.shown.insert(real, (uri, diagnostics));
        }
    }
}

/// Sends news in order. It never waits for the editor to answer.
pub(crate) async fn deliver(mut news: UnboundedReceiver<News>, client: Client) {
    while let Some(news) = news.recv().await {
        let client = client.clone();
        match news {
            News::StaleInlayHints => drop(tokio::spawn(async move { client.inlay_hint_refresh().await })),
            News::StaleLenses => drop(tokio::spawn(async move { client.code_lens_refresh().await })),
            News::Fault(message) => client.log_message(MessageType::ERROR, message).await,
        }
    }
}
