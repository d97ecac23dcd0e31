//! Spreading work over the cores. Threads are started only for work that gains from them, and end with it.

use algal_compiler::{Compiler, thread_pool};
use algal_project::{Entry, Root};
use rayon::prelude::*;

/// Neighbours share imports, so they share a compiler. A compiler frees nothing, so not too many do.
const CHUNK: usize = 32;

/// Gives a compiler for a root.
pub type Compilers<'a> = &'a (dyn Fn(&Root) -> Compiler + Sync);

/// One that has read nothing yet.
pub fn fresh(root: &Root) -> Compiler {
    Compiler::new(root.clone())
}

/// The result of `visit` for each entry, in order.
pub fn map<T: Send>(
    entries: &[Entry],
    compilers: Compilers,
    visit: impl Fn(&Entry, &Compiler) -> T + Sync,
) -> Vec<T> {
    chunked(entries, |chunk| {
        let mut results = Vec::with_capacity(chunk.len());
        for neighbours in chunk.chunk_by(|a, b| a.root == b.root) {
            let compiler = compilers(&neighbours[0].root);
            results.extend(neighbours.iter().map(|entry| visit(entry, &compiler)));
        }
        results
    })
}

/// The results of `visit` for each run of a few items, in order.
pub fn chunked<I: Sync, T: Send>(items: &[I], visit: impl Fn(&[I]) -> Vec<T> + Sync) -> Vec<T> {
    match thread_pool(items.len().div_ceil(CHUNK)) {
        Some(pool) => pool.install(|| items.par_chunks(CHUNK).flat_map_iter(&visit).collect()),
        None => items.chunks(CHUNK).flat_map(visit).collect(),
    }
}
