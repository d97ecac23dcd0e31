//! `algal manifests`.

use algal::store::{Database, Shelf};
use algal_contract::value;

use super::{listing, succeed};
use crate::exit::Result;

pub(crate) fn run(store: Database) -> Result {
    let manifests = listing(&store, Shelf::Manifests, |store, digest| {
        Ok(store.manifest(digest)?.map(|manifest| {
            value!({ "digest": digest, "key": manifest.key(), "name": manifest.name(), "cells": manifest.cells().len() })
        }))
    })?;
    succeed(&value!({ "manifests": manifests }))
}
