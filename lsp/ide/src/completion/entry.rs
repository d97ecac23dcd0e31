//! The keys between braces: fields, arguments, the labels of arms and the limits of a budget.

use algal_analysis::typing::{Slot, spelled_key};
use algal_compiler::types::TAG;
use algal_syntax::ast::{self, AstNode};
use algal_syntax::{SyntaxKind as K, SyntaxNode};

use super::{Completion, CompletionKind, Offers, snippet};
use crate::signature::Arguments;

impl Offers<'_> {
    /// Completes the key of `item`, if that is an entry or an arm.
    pub(super) fn key_of(&mut self, item: &SyntaxNode) -> Option<()> {
        let owner = item.parent()?.parent()?;
        match (item.kind(), owner.kind()) {
            (K::Entry, K::Budget) => self.limits(item),
            (K::Entry, K::RecordExpr) => self.fields(item, &owner),
            (K::Arm, _) => self.arms(item)?,
            _ => return None,
        }
        Some(())
    }

    fn limits(&mut self, entry: &SyntaxNode) {
        let (given, has_value) = (other_keys(entry), self.is_followed_by(K::Colon));
        for limit in
            self.typing.limits().into_iter().filter(|limit| !given.iter().any(|key| key == limit.name))
        {
            let (least, most) = limit.range.into_inner();
            let offer = self.offer(CompletionKind::Property, limit.name);
            offer.detail(format!("{least} to {most}")).doc(Some(limit.doc));
            if !has_value {
                let value = snippet::stop(0, &limit.default.to_string());
                offer.plain(format!("{}: ", limit.name)).snippet(format!("{}: {value}", limit.name));
            }
        }
    }

    fn fields(&mut self, entry: &SyntaxNode, record: &SyntaxNode) {
        let (given, has_value) = (other_keys(entry), self.is_followed_by(K::Colon));
        if self.chosen_arguments(record).is_some() {
            if !given.iter().any(|key| key == "inputs") {
                self.offer(CompletionKind::Field, "inputs").plain(if has_value {
                    "inputs"
                } else {
                    "inputs: "
                });
            }
            return;
        }
        let mut missing = self.slots(record);
        let is_free = missing.is_empty() && Arguments::written_as(&self.typing, record).is_none();
        missing.retain(|slot| !given.iter().any(|key| *key == slot.name));
        missing.sort_by_key(|slot| slot.optional);
        for slot in &missing {
            let entries = self.entries(&[slot]);
            let offer = self.offer_slot(&field_key(&slot.name), slot);
            if !has_value {
                offer.plain(format!("{}: ", offer.label)).snippet(entries.snippet);
            }
        }
        let required: Vec<&Slot> = missing.iter().filter(|slot| !slot.optional).collect();
        if has_value {
            return;
        }
        if required.len() > 1 {
            let Entries { plain, snippet } = self.entries(&required);
            let label = required.iter().map(|slot| field_key(&slot.name)).collect::<Vec<_>>().join(", ");
            let offer = self.offer(CompletionKind::Snippet, label);
            offer.detail("all that is missing".to_owned()).plain(plain).snippet(snippet);
        }
        // A name alone is the field shorthand.
        if is_free && self.allows_extensions() {
            let mut names = self.scope().to_vec();
            names.retain(|it| !it.is_capability() && !given.iter().any(|key| *key == it.name));
            names.into_iter().for_each(|name| self.offer_name(name));
        }
        // Until a word follows it, the brace of a block looks like that of a record.
        let is_input = record.parent().is_some_and(|parent| parent.kind() == K::Clause);
        if is_free && given.is_empty() && !is_input {
            self.extensions(&[snippet::LET, snippet::ASSERT]);
        }
    }

    /// Offers a literal with every required entry in place of `node`. Tells whether nothing else can stand there.
    pub(super) fn whole_record(&mut self, node: &SyntaxNode) -> bool {
        let variants = self.expected(node).map(|shape| shape.variants()).unwrap_or_default();
        for (_, variant) in &variants {
            let slots = variant.fields();
            let required: Vec<&Slot> = slots.iter().filter(|slot| !slot.optional).collect();
            let Entries { plain, snippet } = self.entries(&required).in_braces();
            let doc = slots.first().and_then(|tag| self.typing.doc(tag));
            self.offer(CompletionKind::Snippet, plain).snippet(snippet).doc(doc);
        }
        if !variants.is_empty() {
            return false;
        }
        let (slots, is_arguments) = (self.slots(node), Arguments::written_as(&self.typing, node).is_some());
        let required: Vec<&Slot> = slots.iter().filter(|slot| !slot.optional).collect();
        if is_arguments || !required.is_empty() {
            let Entries { plain, snippet } = self.entries(&required).in_braces();
            self.offer(CompletionKind::Snippet, plain).snippet(snippet);
        }
        is_arguments
    }

    /// An entry for each slot. Its value is the name in scope that is spelt like it, if there is one.
    pub(super) fn entries(&self, slots: &[&Slot]) -> Entries {
        let scope = self.scope();
        Entries::join(
            slots.iter().map(|slot| {
                let is_tag = slot.name == TAG && slot.shape.labels().len() == 1;
                let is_bound = !is_tag && scope.iter().any(|visible| visible.name == slot.name);
                let value = if is_bound { slot.name.to_string() } else { slot.shape.placeholder() };
                (format!("{}: ", field_key(&slot.name)), value)
            }),
            ", ",
        )
    }

    pub(super) fn offer_slot(&mut self, label: &str, slot: &Slot) -> &mut Completion {
        let (doc, detail) = (self.typing.doc(slot), slot.shape.is_known().then(|| slot.written_type()));
        self.offer(CompletionKind::Field, label).detail(detail).doc(doc)
    }

    fn arms(&mut self, arm: &SyntaxNode) -> Option<()> {
        let missing: Vec<String> = self.unmatched(arm)?.iter().map(|label| spelled_key(label)).collect();
        let has_value = self.is_followed_by(K::FatArrow);
        let (mut arms, is_last) =
            (arm.parent()?.children().filter_map(ast::Arm::cast), arm.next_sibling().is_none());
        let lacks_else = arms.all(|arm| arm.else_token().is_none());
        let labels = missing.iter().map(|label| (CompletionKind::Label, label.as_str()));
        let takes_else = lacks_else && is_last && !missing.is_empty() && self.allows_extensions();
        let rest = takes_else.then_some((CompletionKind::Keyword, "else"));
        for (kind, label) in labels.chain(rest) {
            self.offer(kind, label).plain(if has_value { label.to_owned() } else { format!("{label} => ") });
        }
        if missing.len() > 1 && !has_value {
            let arms = || missing.iter().map(|label| (format!("{label} => "), "null".to_owned()));
            // A client indents the lines of a snippet, and not those of plain text.
            let separator = if self.starts_line() { ",\n" } else { ", " };
            self.offer(CompletionKind::Snippet, missing.join(", "))
                .detail("all missing arms".to_owned())
                .plain(Entries::join(arms(), ", ").plain)
                .snippet(Entries::join(arms(), separator).snippet);
        }
        Some(())
    }

    /// The labels that no arm but `arm` takes.
    pub(super) fn unmatched(&self, arm: &SyntaxNode) -> Option<Vec<String>> {
        let subject = ast::MatchExpr::cast(arm.parent()?.parent()?)?.subject()?;
        let given = other_keys(arm);
        let labels = self.typing.expression(&subject)?.arms().into_iter().map(String::from);
        Some(labels.filter(|label| !given.contains(label)).collect())
    }
}

/// The same entries or arms, as plain text and with a tab stop at each value.
pub(super) struct Entries {
    pub(super) plain: String,
    pub(super) snippet: String,
}

impl Entries {
    fn join(items: impl Iterator<Item = (String, String)>, separator: &str) -> Entries {
        let (plain, snippet): (Vec<_>, Vec<_>) = items
            .enumerate()
            .map(|(index, (head, value))| {
                (format!("{head}{value}"), snippet::escaped(&head) + &snippet::stop(index, &value))
            })
            .unzip();
        Entries { plain: plain.join(separator), snippet: snippet.join(separator) }
    }

    pub(super) fn in_braces(self) -> Entries {
        let wrap = |inner: String| if inner.is_empty() { "{}".to_owned() } else { format!("{{ {inner} }}") };
        Entries { plain: wrap(self.plain), snippet: wrap(self.snippet) }
    }
}

/// The keys of the other entries or arms in the list of `item`.
fn other_keys(item: &SyntaxNode) -> Vec<String> {
    let others = item.parent().into_iter().flat_map(|list| list.children()).filter(|other| other != item);
    let keys = others.filter_map(|other| ast::Key::cast(other.children_with_tokens().next()?.into_node()?));
    keys.filter_map(|key| key.text()).collect()
}

/// Unlike a label, a field may be a reserved word.
fn field_key(name: &str) -> String {
    if K::keyword(name).is_some() { name.to_owned() } else { spelled_key(name) }
}
