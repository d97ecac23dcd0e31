//! How a project differs from its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use algal_contract::{Digest, Value};
use serde::Serialize;

use super::file::{Pins, UnitPin};

/// What has changed, in the order of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The entry file's key.
    Entry,
    /// The compiler's version or profile.
    Compiler,
    /// A file's text.
    Source,
    /// What a file compiles to.
    Unit,
    /// What the entry compiles to.
    Root,
    /// The manifests that it calls.
    Closure,
    /// A module's ports.
    Interface,
    /// A bound.
    Analysis,
    /// A label, whose manifest is gone.
    Version,
    /// A case's file, outcome or result.
    Evaluation,
}

/// One difference. A side that lacks the subject is null.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// Of what kind it is.
    pub kind: Kind,
    /// The file, digest, label or case.
    pub subject: String,
    /// What the lock has.
    pub expected: Value,
    /// What the project has now.
    pub actual: Value,
}

#[derive(Default)]
pub(super) struct Drifts(pub(super) Vec<Drift>);

impl Drifts {
    /// Everything but the cases.
    pub(super) fn between(locked: &Pins, now: &Pins) -> Drifts {
        let mut drifts = Drifts::default();
        let both = [locked, now];
        drifts.member(Kind::Entry, "entry", both.map(|lock| &lock.entry));
        drifts.member(Kind::Compiler, "version", both.map(|lock| &lock.compiler.version));
        drifts.member(Kind::Compiler, "profile", both.map(|lock| &lock.compiler.profile));
        drifts.table(Kind::Source, both.map(own_sources));
        drifts.table(Kind::Unit, both.map(|lock| by_file(lock, |unit| unit.manifest_digest)));
        drifts.member(Kind::Root, &now.entry, both.map(|lock| lock.root));
        drifts.table(Kind::Closure, both.map(|lock| lock.modules.iter().map(|pin| (*pin, *pin)).collect()));
        drifts.interfaces(locked, now);
        drifts.member(Kind::Analysis, "maxAgentCalls", both.map(|lock| lock.analysis.max_agent_calls));
        drifts.member(Kind::Analysis, "requiredDepth", both.map(|lock| lock.analysis.required_depth));
        for (label, &pin) in locked.versions.iter().flatten() {
            drifts.compare(Kind::Version, label, Some(pin), now.holds(pin).then_some(pin));
        }
        drifts
    }

    pub(super) fn compare<T: Into<Value>>(
        &mut self,
        kind: Kind,
        subject: impl Display,
        expected: Option<T>,
        actual: Option<T>,
    ) {
        let [expected, actual] = [expected, actual].map(|side| side.map_or(Value::Null, Into::into));
        if expected != actual {
            self.0.push(Drift { kind, subject: subject.to_string(), expected, actual });
        }
    }

    fn member<T: Into<Value>>(&mut self, kind: Kind, subject: &str, [expected, actual]: [T; 2]) {
        self.compare(kind, subject, Some(expected), Some(actual));
    }

    fn table<K: Ord + Display>(&mut self, kind: Kind, [expected, actual]: [BTreeMap<K, Digest>; 2]) {
        for key in expected.keys().chain(actual.keys()).collect::<BTreeSet<_>>() {
            self.compare(kind, key, expected.get(key).copied(), actual.get(key).copied());
        }
    }

    /// Any edit gives a module a new digest, so interfaces are paired by file where there is one.
    fn interfaces(&mut self, locked: &Pins, now: &Pins) {
        let interface = |lock: &Pins, module: Digest| lock.interfaces.get(&module).copied();
        let manifests = by_file(locked, |unit| unit.manifest_digest);
        for unit in &now.units {
            let before = manifests.get(&*unit.source).filter(|&&before| Some(before) != unit.manifest_digest);
            let before = before.and_then(|&module| interface(locked, module));
            if let Some((before, after)) = before.zip(unit.manifest_digest.and_then(|it| interface(now, it)))
            {
                self.member(Kind::Interface, &unit.source, [before, after]);
            }
        }
        // A module that came or went is closure drift. Any other must have the interface that it had.
        let [was, is] =
            [locked, now].map(|lock| lock.modules.iter().chain([&lock.root]).collect::<BTreeSet<_>>());
        for &module in locked.interfaces.keys().chain(now.interfaces.keys()).collect::<BTreeSet<_>>() {
            if was.contains(&module) == is.contains(&module) {
                self.compare(Kind::Interface, module, interface(locked, module), interface(now, module));
            }
        }
    }
}

/// A new toolchain may change the comments and tests of a library program, which the project cannot help.
fn own_sources(lock: &Pins) -> BTreeMap<&str, Digest> {
    let mut sources = by_file(lock, |unit| Some(unit.source_digest));
    sources.retain(|key, _| !algal_compiler::stdlib::is_key(key));
    sources
}

fn by_file(lock: &Pins, digest: fn(&UnitPin) -> Option<Digest>) -> BTreeMap<&str, Digest> {
    lock.units.iter().filter_map(|unit| Some((&*unit.source, digest(unit)?))).collect()
}
