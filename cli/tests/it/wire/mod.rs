//! Holds the specification of the wire formats to the product: its examples, its links and its JSON Schemas.

mod examples;
mod links;
mod schemas;
