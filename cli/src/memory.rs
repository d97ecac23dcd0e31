//! Sparing a short command the cost of getting and returning memory.

use std::hint::black_box;

/// Has glibc reuse the memory of a file that has been read, where it would unmap it and fault in fresh pages.
///
/// It maps a block apart only if that is larger than any mapped block freed so far (see `M_MMAP_THRESHOLD` in
/// mallopt(3)). This block is never touched, so it costs next to nothing with any allocator.
pub(crate) fn reuse_large_blocks() {
    drop(black_box(Vec::<u8>::with_capacity(1 << 20)));
}

/// Leaves memory to the end of the process, which frees it all at once and so more quickly.
pub(crate) fn leave<T>(finished_with: T) {
    std::mem::forget(finished_with);
}
