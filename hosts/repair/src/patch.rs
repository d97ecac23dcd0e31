//! Taking the patch from the agent's checkout, and keeping it by digest.

use algal::command::Secrets;
use algal::store::Database;
use algal::{Digest, Error, ErrorCode, Result};

use crate::checkout::Witness;
use crate::excerpt::{first, tail};
use crate::git::Git;
use crate::packet::Patch;
use crate::setup::{Setup, pathspec};

const SHOWN_PATHS: usize = 100;
const SHOWN_PROBLEM_BYTES: usize = 1000;

/// A patch that is empty, too large or holds a secret is described, and not kept.
pub(crate) fn collect(setup: &Setup, store: &Database) -> Result<Patch> {
    let (folder, commit) = (setup.agents_checkout(), &setup.commit);
    let unreadable =
        |why: &str| Patch { problem: Some(tail(why.as_bytes(), SHOWN_PROBLEM_BYTES)), ..Patch::default() };
    if !folder.is_dir() {
        return Ok(unreadable("its checkout is gone"));
    }
    let witness = Witness::of(setup, &folder, None)?;
    let tree = match witness.fingerprint() {
        Ok(tree) => tree,
        Err(error) => return Ok(unreadable(&error.message)),
    };
    let files = witness.changes(commit, &tree, &[])?;
    let pathspecs = Vec::from_iter(setup.request.protect.iter().map(|path| pathspec(path)));
    let protected =
        if pathspecs.is_empty() { Vec::new() } else { witness.changes(commit, &tree, &pathspecs)? };
    let most = setup.request.limits.patch_bytes as usize;
    let diff = ["diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames", commit, &tree];
    let text = witness.git.output_within(&diff, Vec::new(), most)?;
    let holds_secret = text.as_deref().is_some_and(adds_secret);
    let kept = text.as_deref().filter(|text| !text.is_empty() && !holds_secret);
    Ok(Patch {
        digest: kept.map(|text| store.hold_file(&setup.name, text)).transpose()?,
        bytes: text.map_or(most + 1, |text| text.len()),
        file_count: files.len(),
        files: first(&files, SHOWN_PATHS),
        protected: first(&protected, SHOWN_PATHS),
        head: Git::at(&folder).commit("HEAD"),
        holds_secret,
        problem: None,
    })
}

fn adds_secret(patch: &[u8]) -> bool {
    let text = String::from_utf8_lossy(patch);
    let added = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix('+')));
    Secrets::in_environment().show_in(&added.join("\n"))
}

/// Its bytes, checked against the digest.
pub(crate) fn kept(store: &Database, digest: Digest) -> Result<Vec<u8>> {
    let lost = || Error::new(ErrorCode::StoreMiss, format!("the patch {digest} is not in the store"));
    store.image(digest)?.ok_or_else(lost)
}
