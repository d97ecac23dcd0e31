//! Spreading work over the cores. Threads are started only for work that gains from them, and end with it.

use algal_compiler::Compiler;
use algal_project::{Entry, Root};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Neighbours share imports, so they share a compiler. A compiler frees nothing, so not too many do.
const CHUNK: usize = 32;
/// As much as a main thread has, so that no file compiles on one thread and not on another.
const STACK_BYTES: usize = 8 << 20;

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
    match (items.len() > CHUNK).then(pool).flatten() {
        Some(pool) => pool.install(|| items.par_chunks(CHUNK).flat_map_iter(&visit).collect()),
        None => items.chunks(CHUNK).flat_map(visit).collect(),
    }
}

/// Analyses the imports of one large program on several cores. It changes no result.
pub fn work_ahead(compiler: &Compiler, key: &str) {
    compiler.work_ahead(key);
}

/// `None` if the system refuses threads.
fn pool() -> Option<ThreadPool> {
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok()
}
