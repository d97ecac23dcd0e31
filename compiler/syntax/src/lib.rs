//! A lossless, error-tolerant syntax tree for ALGAL source.
