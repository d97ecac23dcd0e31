//! Reading and making an application's objects, wherever they are kept.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use algal::contract::json::MAX_VALUES;
use algal::store::Shelf;
use algal::{Digest, Error, ErrorCode, Host, Receipt, Result, RunOptions, Value, files};
use algal_foundry::Bulk;

use crate::folder::{Cases, Compiled, Edition};
use crate::stored::{CaseList, Format, Revision, State};

/// A long history has many, and few of them are needed at once.
const MAX_EDITIONS: usize = 32;
/// They are held all at once.
const ALL_CASES: &str = "the cases of all programs";

type Fetch<'a> = Box<dyn Fn(Shelf, Digest) -> Result<Option<Value>> + 'a>;

/// Stored objects, and those that have been made on top of them and are not stored yet.
pub(crate) struct Kernel<'a> {
    fetch: Fetch<'a>,
    made: RefCell<BTreeMap<Digest, (Shelf, Value)>>,
    editions: RefCell<BTreeMap<Digest, Rc<Edition>>>,
    /// It has no model, tool or store, so what it runs depends on nothing else.
    pub(crate) bare: Host,
}

/// A state and its digest.
#[derive(Clone)]
pub(crate) struct Head {
    pub(crate) digest: Digest,
    pub(crate) state: State,
}

impl<'a> Kernel<'a> {
    pub(crate) fn new(fetch: impl Fn(Shelf, Digest) -> Result<Option<Value>> + 'a) -> Result<Kernel<'a>> {
        let bare = Host::builder(Default::default()).build()?;
        Ok(Kernel { fetch: Box::new(fetch), made: RefCell::default(), editions: RefCell::default(), bare })
    }

    pub(crate) fn object(&self, shelf: Shelf, digest: Digest) -> Result<Value> {
        if let Some((_, made)) = self.made.borrow().get(&digest) {
            return Ok(made.clone());
        }
        let missing = || {
            Error::new(ErrorCode::StoreMiss, format!("the object {digest} is missing, or has been changed"))
        };
        (self.fetch)(shelf, digest)?.ok_or_else(missing)
    }

    pub(crate) fn value(&self, digest: Digest) -> Result<Value> {
        self.object(Shelf::Values, digest)
    }

    pub(crate) fn receipt(&self, address: Digest) -> Result<Receipt> {
        Receipt::parse(&self.object(Shelf::Runs, address)?).map_err(files::about(address))
    }

    pub(crate) fn get<T: Format>(&self, digest: Digest) -> Result<T> {
        let object = self.value(digest)?;
        let members = object.as_map().filter(|_| object.get("contract") == Some(&T::CONTRACT.into()));
        let other = || Error::new(ErrorCode::ParseFailed, format!("{digest} is no {}", T::CONTRACT));
        algal::from_value(&members.ok_or_else(other)?.without("contract").into())
            .map_err(files::about(digest))
    }

    pub(crate) fn head(&self, digest: Digest) -> Result<Head> {
        Ok(Head { digest, state: self.get(digest)? })
    }

    /// # Errors
    ///
    /// If the store could not read it back.
    pub(crate) fn keep(&self, shelf: Shelf, object: Value) -> Result<Digest> {
        if object.measures().nodes as usize > MAX_VALUES {
            let message =
                format!("a stored object may have {MAX_VALUES} JSON values, and this change needs more");
            return Err(Error::new(ErrorCode::BudgetExhausted, message));
        }
        let digest = object.digest();
        self.made.borrow_mut().insert(digest, (shelf, object));
        Ok(digest)
    }

    pub(crate) fn put<T: Format>(&self, object: &T) -> Result<Digest> {
        let members = files::object(algal::report::document(object), T::CONTRACT)?;
        self.keep(Shelf::Values, members.with("contract", T::CONTRACT).into())
    }

    /// What has been made since the last time.
    pub(crate) fn take_made(&self) -> Vec<(Shelf, Value)> {
        self.made.take().into_values().collect()
    }

    pub(crate) fn put_revision(&self, edition: &Edition, cases: &Cases) -> Result<Digest> {
        let mut bulk = Bulk::of(ALL_CASES);
        let keep = |(name, list): (&String, &CaseList)| {
            let list = algal::report::document(list);
            bulk.add(&list)?;
            Ok((name.clone(), self.keep(Shelf::Values, list)?))
        };
        self.put(&Revision {
            files: edition.files.clone(),
            cases: cases.iter().map(keep).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn edition(&self, revision: Digest) -> Result<Rc<Edition>> {
        if let Some(known) = self.editions.borrow().get(&revision) {
            return Ok(known.clone());
        }
        let edition =
            Edition::compile(Vec::from_iter(self.get::<Revision>(revision)?.files)).map_err(|errors| {
                let (file, message) = (&errors[0].location.source, &errors[0].message);
                Error::new(
                    ErrorCode::ParseFailed,
                    format!("the revision {revision} does not compile: {file}: {message}"),
                )
            })?;
        let mut editions = self.editions.borrow_mut();
        if editions.len() >= MAX_EDITIONS {
            editions.clear();
        }
        Ok(editions.entry(revision).or_insert(Rc::new(edition)).clone())
    }

    pub(crate) fn cases(&self, revision: Digest) -> Result<Cases> {
        let (lists, mut bulk) = (self.get::<Revision>(revision)?.cases, Bulk::of(ALL_CASES));
        // A small export could name one large list very many times.
        lists.values().try_for_each(|list| bulk.add(&self.value(*list)?))?;
        let read = |(name, list)| Ok((name, algal::from_value(&self.value(list)?)?));
        lists.into_iter().map(read).collect()
    }

    /// The result of a pure program, or why it has none.
    pub(crate) fn compute(&self, compiled: &Compiled, arguments: &Value) -> Result<Value, String> {
        let run = self.bare.run(&compiled.program, arguments, &RunOptions::default());
        run.and_then(|run| run.output()).map_err(|error| error.message)
    }
}

/// For what the rules of an application do not allow.
pub(crate) fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorCode::CapabilityDenied, message))
}

#[cfg(test)]
mod tests {
    use algal::value;

    use super::*;

    #[test]
    fn a_revision_whose_cases_would_fill_the_memory_is_refused() {
        let kernel = Kernel::new(|_, _| Ok(None)).unwrap();
        let list = value!([{ "id": "1", "args": {}, "expect": "a".repeat(1 << 20) }]);
        let list = kernel.keep(Shelf::Values, list).unwrap();
        let cases = (0..2_000).map(|at| (at.to_string(), list)).collect();
        let revision = kernel.put(&Revision { files: BTreeMap::new(), cases }).unwrap();
        let refusal = kernel.cases(revision).unwrap_err().message;
        assert_eq!(refusal, "the cases of all programs would pass the limit of 1 GiB");
    }
}
