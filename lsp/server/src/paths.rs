//! Paths as they come from the editor and go back to it.

use std::path::{Path, PathBuf};

use percent_encoding::utf8_percent_encode;
use tower_lsp_server::ls_types::Uri;
use url::Url;

use crate::mend::NEVER_IN_A_URI;

pub(crate) fn file_path(uri: &Uri) -> Option<PathBuf> {
    Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(crate) fn file_uri(path: &Path) -> Option<Uri> {
    // A URL may hold characters that a URI may not.
    utf8_percent_encode(Url::from_file_path(path).ok()?.as_str(), NEVER_IN_A_URI).to_string().parse().ok()
}

/// For a message. Unlike `dunce`, the way through a URL also gives a network share its usual name.
pub(crate) fn shown(path: &Path) -> PathBuf {
    Url::from_file_path(path).and_then(|url| url.to_file_path()).unwrap_or_else(|()| path.into())
}

/// For a command line, where it must still name the same file.
pub(crate) fn argument(path: &Path) -> Option<String> {
    dunce::simplified(path).to_str().map(Into::into)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_path_comes_back_from_its_uri() {
        for character in (1..128).map(char::from).chain(['é', '😀']) {
            let path = PathBuf::from(format!("/a{character}b/%41{character}.algal"));
            assert_eq!(file_uri(&path).as_ref().and_then(file_path), Some(path));
        }
    }

    #[test]
    fn a_file_of_another_host_or_scheme_is_not_ours() {
        let path = |uri: &str| file_path(&uri.parse().unwrap());
        assert_eq!(path("FILE://localhost/a.algal"), Some("/a.algal".into()));
        assert_eq!([path("file://server/a.algal"), path("git:/a.algal")], [None, None]);
    }
}
