//! ALGAL projects on disk.
