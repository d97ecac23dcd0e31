//! Giving things names that are distinct.

use std::collections::BTreeSet;

/// The names that are taken in one scope.
#[derive(Clone, Default)]
pub(crate) struct Names(BTreeSet<String>);

impl Names {
    pub(crate) fn reserving<'a>(names: impl IntoIterator<Item = &'a str>) -> Names {
        Names(names.into_iter().map(String::from).collect())
    }

    /// Takes this name, if it is free.
    pub(crate) fn claim(&mut self, name: &str) -> Option<String> {
        self.0.insert(name.into()).then(|| name.into())
    }

    /// Takes this name, with as many `_` after it as make it free.
    pub(crate) fn claim_like(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// `order_item` and `order-item` as `OrderItem`.
pub(crate) fn pascal_case(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}
