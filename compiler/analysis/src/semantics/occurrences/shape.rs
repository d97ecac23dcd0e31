//! Which words must be spelt alike.
//!
//! Types cannot tell: they are compared by structure, and stop at `json`. So every value gets a shape, which
//! lists the fields and texts that it may hold, and shapes are unified wherever values meet. Two words that
//! land on one entry of a shape are one name.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use algal_compiler::origin::Origin;
use algal_contract::Text;

use super::{NameKind, Obstacle};

/// Past this many shapes, callers share those of a program. That joins more names, and never fewer.
const MAX_SHAPES: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape(usize);

/// How strong a word's claim is to be the declaration of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Use,
    /// A key of a record literal in a program.
    Key,
    Declared,
}

pub(super) type Pin = (Obstacle, Origin);

/// One place where a name is written.
#[derive(Debug)]
pub(super) struct Word {
    pub(super) text: Text,
    pub(super) origin: Origin,
    pub(super) kind: NameKind,
    pub(super) rank: Rank,
    /// It stands for something of the language's own, and is not in the text.
    pub(super) is_implied: bool,
    /// It is a key or an arm's label, which may be put in quotes.
    pub(super) is_key: bool,
    /// It is the `NAME` in `approve_NAME`.
    pub(super) is_approval: bool,
    /// The declaration that it most directly means, as a name can have several.
    pub(super) means: Option<Origin>,
    /// The record that its value is, or is a list of.
    pub(super) record: Option<Origin>,
    /// For an alias, the name of what it stands for.
    pub(super) original: Option<Origin>,
    pub(super) pin: Option<Pin>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    pub(super) fields: BTreeMap<Text, (usize, Shape)>,
    pub(super) texts: BTreeMap<Text, usize>,
    pub(super) item: Option<Shape>,
    /// What is read from a field that only a run can name.
    pub(super) any_field: Option<Shape>,
    /// The values that are written into this text.
    pub(super) pieces: Vec<Shape>,
    /// It may be text that the program puts together, which can spell a label unseen.
    pub(super) is_computed: bool,
    /// Why the names of its own fields must stay.
    pub(super) keys_pin: Option<Pin>,
    /// Why every name in it must stay, at any depth.
    pub(super) pin: Option<Pin>,
    /// Where it is compared with another value.
    pub(super) compared: Option<Origin>,
}

impl Parts {
    fn inner(&mut self) -> impl Iterator<Item = &mut Shape> {
        self.fields.values_mut().map(|(_, shape)| shape).chain(&mut self.item).chain(&mut self.any_field)
    }
}

#[derive(Default)]
struct Sets(Vec<usize>);

impl Sets {
    fn add(&mut self) -> usize {
        self.0.push(self.0.len());
        self.0.len() - 1
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) words: Vec<Word>,
    names: Sets,
    parts: Vec<Parts>,
    shapes: Sets,
}

impl Graph {
    pub(super) fn word(&mut self, word: Word) -> usize {
        self.words.push(word);
        self.names.add()
    }

    /// A number that all the words of one name share.
    pub(super) fn name_of(&mut self, word: usize) -> usize {
        self.names.find(word)
    }

    /// Makes two words one name, and gives the one with the stronger claim.
    pub(super) fn join(&mut self, a: usize, b: usize) -> usize {
        let (strong, weak) = if self.words[b].rank > self.words[a].rank { (b, a) } else { (a, b) };
        if self.words[strong].rank > self.words[weak].rank {
            self.words[weak].means = self.words[weak].means.or(Some(self.words[strong].origin));
        }
        let (kept, gone) = (self.names.find(strong), self.names.find(weak));
        self.names.0[gone] = kept;
        strong
    }

    pub(super) fn shape(&mut self, parts: Parts) -> Shape {
        self.parts.push(parts);
        Shape(self.shapes.add())
    }

    pub(super) fn blank(&mut self) -> Shape {
        self.shape(Parts::default())
    }

    pub(super) fn size(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn parts(&mut self, shape: Shape) -> &mut Parts {
        &mut self.parts[self.shapes.find(shape.0)]
    }

    pub(super) fn list(&mut self, item: Shape) -> Shape {
        self.shape(Parts { item: Some(item), ..Parts::default() })
    }

    pub(super) fn item(&mut self, list: Shape) -> Shape {
        self.parts(list).item.unwrap_or_else(|| {
            let item = self.blank();
            *self.parts(list).item.insert(item)
        })
    }

    pub(super) fn record(&mut self, fields: impl IntoIterator<Item = (usize, Shape)>) -> Shape {
        let named = |field: (usize, Shape)| (self.words[field.0].text.clone(), field);
        self.shape(Parts { fields: fields.into_iter().map(named).collect(), ..Parts::default() })
    }

    /// The field of `record` that `word` names.
    pub(super) fn field(&mut self, record: Shape, word: usize) -> Shape {
        let field = self.blank();
        let holder = self.record([(word, field)]);
        self.unify(record, holder);
        field
    }

    pub(super) fn one_of(&mut self, words: impl IntoIterator<Item = usize>) -> Shape {
        let texts = words.into_iter().map(|word| (self.words[word].text.clone(), word)).collect();
        self.shape(Parts { texts, ..Parts::default() })
    }

    pub(super) fn pin(&mut self, shape: Shape, pin: Pin) {
        self.parts(shape).pin.get_or_insert(pin);
    }

    pub(super) fn unify(&mut self, a: Shape, b: Shape) -> Shape {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            let (mut kept, mut gone) = (self.shapes.find(a.0), self.shapes.find(b.0));
            if kept == gone {
                continue;
            }
            let weight = |parts: &Parts| parts.fields.len() + parts.texts.len();
            if weight(&self.parts[gone]) > weight(&self.parts[kept]) {
                mem::swap(&mut kept, &mut gone);
            }
            self.shapes.0[gone] = kept;
            let (whole, other) = (mem::take(&mut self.parts[kept]), mem::take(&mut self.parts[gone]));
            self.parts[kept] = self.merge(whole, other, &mut pending);
        }
        a
    }

    fn merge(&mut self, mut whole: Parts, other: Parts, pending: &mut Vec<(Shape, Shape)>) -> Parts {
        for (reader, read) in [(&whole, &other), (&other, &whole)] {
            if let (Some(any), None) = (reader.any_field, read.any_field) {
                pending.extend(read.fields.values().map(|(_, field)| (any, *field)));
            }
        }
        for (text, (word, shape)) in other.fields {
            let field = whole.fields.entry(text).or_insert((word, shape));
            field.0 = self.join(field.0, word);
            pending.push((field.1, shape));
        }
        for (text, word) in other.texts {
            let known = whole.texts.entry(text).or_insert(word);
            *known = self.join(*known, word);
        }
        for (own, theirs) in [(&mut whole.item, other.item), (&mut whole.any_field, other.any_field)] {
            pending.extend(own.zip(theirs));
            *own = own.or(theirs);
        }
        whole.pieces.extend(other.pieces);
        whole.is_computed |= other.is_computed;
        whole.keys_pin = whole.keys_pin.or(other.keys_pin);
        whole.pin = whole.pin.or(other.pin);
        whole.compared = whole.compared.or(other.compared);
        whole
    }

    /// Replaces shapes by copies with the same words, so that two callers of one program do not meet in it.
    pub(super) fn copy<'s>(&mut self, shapes: impl Iterator<Item = &'s mut Shape>) {
        if self.size() > MAX_SHAPES {
            return;
        }
        let (mut copies, mut next) = (HashMap::new(), self.size());
        shapes.for_each(|shape| self.copy_top(shape, &mut copies));
        while next < self.size() {
            let mut parts = mem::take(&mut self.parts[next]);
            parts.inner().for_each(|shape| self.copy_top(shape, &mut copies));
            parts.pieces.iter_mut().for_each(|shape| self.copy_top(shape, &mut copies));
            self.parts[next] = parts;
            next += 1;
        }
    }

    fn copy_top(&mut self, shape: &mut Shape, copies: &mut HashMap<usize, Shape>) {
        let original = self.shapes.find(shape.0);
        *shape = *copies.entry(original).or_insert_with(|| self.shape(self.parts[original].clone()));
    }

    /// Hands pins and comparisons down from the shapes numbered `first` and up, as far as the words.
    pub(super) fn settle(&mut self, first: usize) {
        let mut pending: Vec<usize> = (first..self.size()).collect();
        while let Some(index) = pending.pop() {
            let parts = &mut self.parts[index];
            let (pin, compared) = (parts.pin, parts.compared);
            let spelt = pin.or(compared.map(|origin| (Obstacle::Spelling, origin)));
            let texts_pin = if parts.is_computed { spelt } else { pin };
            let fields = parts.fields.values().map(|(word, _)| (*word, parts.keys_pin.or(pin)));
            for (word, pin) in fields.chain(parts.texts.values().map(|word| (*word, texts_pin))) {
                self.words[word].pin = self.words[word].pin.or(pin);
            }
            if pin.is_none() && compared.is_none() {
                continue;
            }
            let mut below: Vec<_> = parts.inner().map(|shape| (*shape, pin, compared)).collect();
            below.extend(parts.pieces.iter().map(|shape| (*shape, spelt, None)));
            for (shape, pin, compared) in below {
                let index = self.shapes.find(shape.0);
                let parts = &mut self.parts[index];
                let marks = (parts.pin.or(pin), parts.compared.or(compared));
                if marks != (parts.pin, parts.compared) {
                    (parts.pin, parts.compared) = marks;
                    pending.push(index);
                }
            }
        }
    }
}
