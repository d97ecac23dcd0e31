//! The wire formats, against recorded vectors and seeded random input.

mod admit;
mod bundle;
mod canonical;
mod expr;
mod extended_expr;
mod extended_schema;
mod fixtures;
mod function;
mod json_text;
mod manifest;
mod random;
mod reason;
mod schema;
mod vectors;
