//! Threads that can compile.

use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// As much as a main thread has, so that no file compiles on one thread and not on another.
const STACK_BYTES: usize = 8 << 20;

/// Starts a thread for each core, but no more than `most`. They end when the pool is dropped.
///
/// There is no pool if it would have fewer than two threads, or if the system refuses them.
pub fn thread_pool(most: usize) -> Option<ThreadPool> {
    // Counting the cores takes system calls, which a small program should not wait for.
    let threads =
        if most < 2 { most } else { thread::available_parallelism().map_or(1, usize::from).min(most) };
    if threads < 2 {
        return None;
    }
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_has_no_more_threads_than_there_is_work_for() {
        assert!(thread_pool(0).is_none() && thread_pool(1).is_none());
        let has_cores = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        assert_eq!(thread_pool(2).map(|pool| pool.current_num_threads()), has_cores.then_some(2));
    }
}
