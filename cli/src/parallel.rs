//! Spreading work over the cores.

use std::sync::Mutex;
use std::thread;

use algal_compiler::Compiler;
use algal_project::{Entry, Root};

/// Neighbours share imports, so they share a compiler. A compiler frees nothing, so not too many do.
const CHUNK: usize = 32;
/// As much as the main thread has, so that no file compiles on one thread and not on another.
const STACK_BYTES: usize = 8 << 20;

/// Gives a compiler for a root.
pub(crate) type Compilers<'a> = &'a (dyn Fn(&Root) -> Compiler + Sync);

pub(crate) fn fresh(root: &Root) -> Compiler {
    Compiler::new(root.clone())
}

/// The result of `visit` for each entry, in order.
pub(crate) fn map<T: Send>(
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

/// The results of `visit` for each run of a few items, in order. A single run starts no thread.
pub(crate) fn chunked<I: Sync, T: Send>(items: &[I], visit: impl Fn(&[I]) -> Vec<T> + Sync) -> Vec<T> {
    let mut results: Vec<Vec<T>> = items.chunks(CHUNK).map(|_| Vec::new()).collect();
    let threads = match results.len() {
        0 | 1 => 1,
        chunks => thread::available_parallelism().map_or(1, usize::from).min(chunks),
    };
    let queue = Mutex::new(items.chunks(CHUNK).zip(&mut results));
    let next = || queue.lock().ok()?.next();
    let work = || {
        while let Some((chunk, results)) = next() {
            *results = visit(chunk);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others take its share.
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
    results.into_iter().flatten().collect()
}
