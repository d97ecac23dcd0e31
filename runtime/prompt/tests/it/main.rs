//! What a model is asked, and what is read from its reply.

mod extended;
mod reading;
