//! The wire formats, against recorded vectors and seeded random input.

mod canonical;
mod expr;
mod json_text;
mod random;
mod schema;
mod vectors;
