//! How a project differs from its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use algal_contract::{Digest, Value};

use super::file::{Lock, Pin, UnitPin};

/// In the order of the report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Entry,
    Compiler,
    Source,
    Unit,
    Root,
    Closure,
    Interface,
    Analysis,
    Version,
    Evaluation,
}

impl Kind {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Kind::Entry => "entry",
            Kind::Compiler => "compiler",
            Kind::Source => "source",
            Kind::Unit => "unit",
            Kind::Root => "root",
            Kind::Closure => "closure",
            Kind::Interface => "interface",
            Kind::Analysis => "analysis",
            Kind::Version => "version",
            Kind::Evaluation => "evaluation",
        }
    }
}

/// One difference. A side that lacks the subject is null.
pub(super) struct Drift {
    pub(super) kind: Kind,
    pub(super) subject: String,
    pub(super) expected: Value,
    pub(super) actual: Value,
}

#[derive(Default)]
pub(super) struct Drifts(pub(super) Vec<Drift>);

impl Drifts {
    /// Everything but the cases.
    pub(super) fn between(locked: &Lock, now: &Lock) -> Drifts {
        let mut drifts = Drifts::default();
        let both = [locked, now];
        drifts.member(Kind::Entry, "entry", both.map(|lock| &lock.entry));
        drifts.member(Kind::Compiler, "version", both.map(|lock| &lock.compiler.version));
        drifts.member(Kind::Compiler, "profile", both.map(|lock| &lock.compiler.profile));
        drifts.table(Kind::Source, both.map(own_sources));
        drifts.table(Kind::Unit, both.map(|lock| by_file(lock, |unit| unit.manifest_digest)));
        drifts.member(Kind::Root, &now.entry, both.map(|lock| lock.root.0));
        drifts.table(Kind::Closure, both.map(|lock| lock.modules.iter().map(|pin| (pin.0, pin.0)).collect()));
        drifts.interfaces(locked, now);
        drifts.member(Kind::Analysis, "maxAgentCalls", both.map(|lock| lock.analysis.max_agent_calls));
        drifts.member(Kind::Analysis, "requiredDepth", both.map(|lock| lock.analysis.required_depth));
        for (label, &pin) in locked.versions.iter().flatten() {
            drifts.compare(Kind::Version, label, Some(pin.0), now.holds(pin).then_some(pin.0));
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
    fn interfaces(&mut self, locked: &Lock, now: &Lock) {
        let interface = |lock: &Lock, module: Pin| lock.interfaces.get(&module).map(|pin| pin.0);
        let manifests = by_file(locked, |unit| unit.manifest_digest);
        for unit in &now.units {
            let before = manifests.get(&*unit.source).filter(|&&before| before != unit.manifest_digest.0);
            let before = before.and_then(|&module| interface(locked, Pin(module)));
            if let Some((before, after)) = before.zip(interface(now, unit.manifest_digest)) {
                self.member(Kind::Interface, &unit.source, [before, after]);
            }
        }
        // A module that came or went is closure drift. Any other must have the interface that it had.
        let [was, is] =
            [locked, now].map(|lock| lock.modules.iter().chain([&lock.root]).collect::<BTreeSet<_>>());
        for &module in locked.interfaces.keys().chain(now.interfaces.keys()).collect::<BTreeSet<_>>() {
            if was.contains(&module) == is.contains(&module) {
                self.compare(Kind::Interface, module.0, interface(locked, module), interface(now, module));
            }
        }
    }
}

/// A new toolchain may change the comments and tests of a library program, which the project cannot help.
fn own_sources(lock: &Lock) -> BTreeMap<&str, Digest> {
    let mut sources = by_file(lock, |unit| unit.source_digest);
    sources.retain(|key, _| !algal_compiler::stdlib::is_key(key));
    sources
}

fn by_file(lock: &Lock, digest: fn(&UnitPin) -> Pin) -> BTreeMap<&str, Digest> {
    lock.units.iter().map(|unit| (&*unit.source, digest(unit).0)).collect()
}
