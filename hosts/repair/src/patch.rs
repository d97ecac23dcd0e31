//! Taking the patch from the agent's checkout, and keeping it by digest.

use std::fs;
use std::path::Path;

use algal::command::Secrets;
use algal::store::Database;
use algal::{Digest, Error, ErrorCode, Result};

use crate::checkout::Witness;
use crate::entries::Entry;
use crate::excerpt::{first, tail};
use crate::git::Git;
use crate::packet::Patch;
use crate::protection::Protection;
use crate::setup::Setup;

const SHOWN_PATHS: usize = 100;
const SHOWN_PROBLEM_BYTES: usize = 1000;

/// A patch that is empty, too large or holds a secret is described, and not kept.
pub(crate) fn collect(setup: &Setup, store: &Database) -> Result<Patch> {
    let (folder, commit, request) = (setup.agents_checkout(), &setup.commit, &setup.request);
    let unreadable = |why: &str| {
        let why = why.replace(&*folder.to_string_lossy(), "its checkout");
        Patch { problem: Some(tail(why.as_bytes(), SHOWN_PROBLEM_BYTES)), ..Patch::default() }
    };
    if !folder.is_dir() {
        return Ok(unreadable("its checkout is gone"));
    }
    let witness = Witness::of(setup, &folder, None)?;
    let tree = match agents_tree(&witness, commit) {
        Ok(tree) => tree,
        Err(error) => return Ok(unreadable(&error.message)),
    };
    if let Some(path) = inner_repository(&witness.git, &folder, commit, &tree)? {
        return Ok(unreadable(&format!("it changed `{path}`, which is a repository of its own")));
    }
    let files = witness.git.changed_paths(commit, &tree)?;
    let protection = Protection::of(request.protect.iter().chain(&request.forbid))?;
    let protected = Vec::from_iter(files.iter().filter(|file| protection.covers(file)).cloned());
    let most = request.limits.patch_bytes as usize;
    let diff = ["diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames", commit, &tree];
    let text = witness.git.output_within(&diff, Vec::new(), most)?;
    let secret = text.as_deref().and_then(added_secret);
    let kept = text.as_deref().filter(|text| !text.is_empty() && secret.is_none());
    Ok(Patch {
        digest: kept.map(|text| store.hold_file(&setup.name, text)).transpose()?,
        bytes: text.map_or(most + 1, |text| text.len()),
        file_count: files.len(),
        files: first(&files, SHOWN_PATHS),
        protected: first(&protected, SHOWN_PATHS),
        head: Git::at(&folder).commit("HEAD"),
        secret,
        problem: None,
    })
}

/// A file that was committed before `.gitattributes` covered it looks changed to git, though it is as it was.
fn agents_tree(witness: &Witness, commit: &str) -> Result<String> {
    let git = &witness.git;
    let changes = git.changes(commit, &witness.fingerprint()?)?;
    let is_plain = |path: &str| !path.contains(['\n', '\r', '"', char::REPLACEMENT_CHARACTER]);
    let edited =
        changes.into_iter().filter(|[old, new]| old.mode == new.mode && old.is_file() && is_plain(&old.path));
    let edited = Vec::from_iter(edited.map(|[old, _]| old));
    let paths: String = edited.iter().map(|old| format!("{}\n", old.path)).collect();
    let ids = git.output(&["hash-object", "--no-filters", "--stdin-paths"], paths.into())?;
    let ids = String::from_utf8_lossy(&ids);
    let untouched = edited.iter().zip(ids.lines()).filter(|(old, id)| old.id == *id);
    let restored: String =
        untouched.map(|(Entry { path, mode, id }, _)| format!("{mode} {id}\t{path}\n")).collect();
    git.output(&["update-index", "--index-info"], restored.into())?;
    git.line(&["write-tree"])
}

/// A submodule or a new repository in which the agent has worked. A patch would lack that work.
fn inner_repository(git: &Git, folder: &Path, commit: &str, tree: &str) -> Result<Option<String>> {
    let moved = git.changes(commit, tree)?.into_iter().map(|[_, new]| new).filter(Entry::is_submodule);
    let has_changes = |inner: &Path| match inner.join(".git").exists() {
        true => Git::at(inner).line(&["status", "--porcelain"]).is_ok_and(|listed| !listed.is_empty()),
        false => fs::read_dir(inner).is_ok_and(|mut files| files.next().is_some()),
    };
    let edited =
        git.entries(tree)?.into_iter().filter(|it| it.is_submodule() && has_changes(&folder.join(&it.path)));
    Ok(moved.chain(edited).map(|entry| entry.path).next())
}

/// The variable whose credential it adds.
fn added_secret(patch: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(patch);
    Secrets::variable_in(&Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix('+'))).join("\n"))
}

/// Its bytes, checked against the digest.
pub(crate) fn kept(store: &Database, digest: Digest) -> Result<Vec<u8>> {
    let lost = || Error::new(ErrorCode::StoreMiss, format!("the patch {digest} is not in the store"));
    store.image(digest)?.ok_or_else(lost)
}
