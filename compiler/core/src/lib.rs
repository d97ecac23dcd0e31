//! Incremental analysis of ALGAL source, and its lowering to manifests.
