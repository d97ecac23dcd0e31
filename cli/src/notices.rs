//! Keeping thousands of runs from each telling the same news.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

const MOST: usize = 12;

/// The notices that have been told.
#[derive(Default)]
pub struct Notices(Mutex<BTreeSet<String>>);

impl Notices {
    /// Whether to tell this one. Those that differ only in their numbers are the same, and only the first few are told.
    pub fn is_news(&self, text: &str) -> bool {
        let mut told = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        told.len() < MOST && told.insert(text.replace(|it: char| it.is_ascii_digit(), ""))
    }
}
