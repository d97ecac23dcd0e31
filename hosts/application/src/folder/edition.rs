//! A revision's files, compiled. Nothing in it depends on a host, so it is the same wherever it is made.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use algal::options::Mistake;
use algal::{Diagnostic, Digest, Host, LoadError, Map, Program, ReadError, Signature, Sources, Value};
use algal_foundry::improve::Reach;

use super::definition::{self, Definition, Entry, FILE_NAME, Policy};
use super::{Rules, Schema, check};

pub(crate) struct Edition {
    pub(crate) definition: Definition,
    pub(crate) schema: Schema,
    /// All the text that it was made from.
    pub(crate) files: BTreeMap<String, String>,
    programs: BTreeMap<String, Compiled>,
    rules: BTreeMap<String, Rules>,
}

pub(crate) struct Compiled {
    pub(crate) program: Program,
    pub(crate) signature: Signature,
    pub(crate) reach: Reach,
    /// That of its source, whose comments a model may be shown.
    pub(crate) identity: Digest,
}

#[derive(Clone)]
struct Shared(Arc<dyn Sources>);

impl Edition {
    pub(crate) fn compile(files: impl Sources + 'static) -> Result<Edition, Vec<Diagnostic>> {
        let files = Shared(Arc::new(files));
        let unreadable = |error| vec![definition::diagnostic(0..0, format!("`{FILE_NAME}` {error}"))];
        let text = files.read(FILE_NAME).map_err(unreadable)?;
        let definition = Definition::parse(&text)?;
        let placed = |mistakes: Vec<Mistake>| {
            let mut errors = Vec::from_iter(mistakes.into_iter().map(|it| definition::place(it, &text)));
            errors.sort_by_key(|error| error.location.range.start());
            if errors.is_empty() { Ok(()) } else { Err(errors) }
        };
        placed(check::alone(&definition))?;

        let mut edition = Edition {
            schema: Schema::of(&definition.memory),
            files: [(FILE_NAME.into(), text.to_string())].into(),
            definition: definition.clone(),
            programs: BTreeMap::new(),
            rules: BTreeMap::new(),
        };
        let mut errors = Vec::new();
        for (keys, path) in named_files(&definition) {
            let refuse =
                |why: String| definition::place(Mistake::in_value(&keys, format!("`{path}` {why}")), &text);
            let wanted = if ["when", "unless"].contains(&keys[keys.len() - 1]) && keys.len() == 3 {
                ".dl"
            } else {
                ".algal"
            };
            let found = match files.read(path) {
                _ if !path.ends_with(wanted) => Err(vec![refuse(format!("must be a `{wanted}` file"))]),
                Err(error) => Err(vec![refuse(error.to_string())]),
                Ok(text) if wanted == ".dl" => edition.add_rules(path, &text),
                Ok(_) => edition.add_program(path, &files).map_err(|error| match error {
                    LoadError::Source(findings) => findings.diagnostics,
                    LoadError::Other(error) => vec![refuse(format!("is not admitted: {}", error.message))],
                }),
            };
            for error in found.err().into_iter().flatten().filter(Diagnostic::is_error) {
                if !errors.contains(&error) {
                    errors.push(error);
                }
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        placed(check::together(&edition)).map(|()| edition)
    }

    fn add_rules(&mut self, path: &str, text: &str) -> Result<(), Vec<Diagnostic>> {
        self.rules.insert(path.into(), Rules::parse(path, text)?);
        self.files.insert(path.into(), text.into());
        Ok(())
    }

    fn add_program(&mut self, path: &str, files: &Shared) -> Result<(), LoadError> {
        if self.programs.contains_key(path) {
            return Ok(());
        }
        let program = Host::builder(Default::default()).build()?.compile(path, files.clone())?;
        program.objections().map_or(Ok(()), Err)?;
        let sources = program.sources();
        let identity = Value::from_iter(sources.iter().map(|(_, text)| text.replace("\r\n", "\n"))).digest();
        self.files.extend(sources);
        let compiled =
            Compiled { signature: program.signature(), reach: Reach::of(&program)?, identity, program };
        self.programs.insert(path.into(), compiled);
        Ok(())
    }

    /// The program in a file that the definition names.
    pub(crate) fn program(&self, path: &str) -> &Compiled {
        &self.programs[path]
    }

    pub(crate) fn rules(&self, path: &str) -> &Rules {
        &self.rules[path]
    }

    /// The program of the probe, goal, procedure or policy of this name.
    pub(crate) fn actor(&self, name: &str) -> Option<&Compiled> {
        self.definition.program(name).map(|path| self.program(path))
    }

    pub(crate) fn policy(&self, policy: Policy) -> &Compiled {
        self.program(self.definition.policy(policy))
    }

    /// The program whose result is the facts of this probe, goal or procedure, if it gives any.
    pub(crate) fn giver(&self, name: &str) -> Option<&Compiled> {
        let decoder = self.definition.decoder(name).map(|path| self.program(path));
        decoder.or(self.actor(name).filter(|_| self.definition.probes.contains_key(name)))
    }

    /// The only relations of which it can give facts.
    pub(crate) fn gives(&self, name: &str) -> &[String] {
        self.giver(name).map_or(&[], |giver| &giver.signature.result_fields)
    }

    /// Whether it can give facts that these rules read.
    pub(crate) fn feeds(&self, name: &str, rules: &Rules) -> bool {
        self.gives(name).iter().any(|relation| rules.reads(relation))
    }

    /// The probes and procedures whose observations these queries read, and in turn those that theirs do. It does not
    /// look through `own`.
    pub(crate) fn suppliers<'a>(
        &'a self,
        own: &str,
        queries: impl IntoIterator<Item = &'a str>,
    ) -> BTreeSet<&'a str> {
        let (mut found, mut open) = (BTreeSet::new(), Vec::from_iter(queries));
        while let Some(path) = open.pop() {
            for name in self.definition.actors().filter(|name| *name != own && self.observes(name)) {
                if self.feeds(name, self.rules(path)) && found.insert(name) {
                    open.extend(self.definition.entry(name).into_iter().flat_map(Entry::queries));
                }
            }
        }
        found
    }

    /// The goals and procedures whose results could come to oppose this one.
    pub(crate) fn objectors(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let unless = self.definition.entry(name).and_then(|entry| entry.unless.as_deref());
        self.suppliers(name, unless).into_iter().filter(|it| self.definition.entry(it).is_some())
    }

    /// Whether what it gives are observations, and not hypotheses.
    pub(crate) fn observes(&self, name: &str) -> bool {
        self.actor(name).is_some_and(|it| !it.reach.asks_model)
    }

    pub(crate) fn writes(&self, name: &str) -> bool {
        self.actor(name).is_some_and(|it| it.reach.write_tool().is_some())
    }

    /// What stands for the way in which a probe observes, apart from its arguments.
    pub(crate) fn method(&self, probe: &str) -> Option<Digest> {
        let scopes = BTreeSet::from_iter(&self.definition.probes.get(probe)?.scopes);
        let programs = [self.actor(probe)?, self.giver(probe)?].map(|it| Value::from(it.identity));
        Some(
            Value::from_iter(programs.into_iter().chain(scopes.into_iter().map(|it| it.as_str().into())))
                .digest(),
        )
    }
}

impl Compiled {
    pub(crate) fn takes(&self, name: &str) -> bool {
        self.signature.inputs.iter().any(|input| input.name == name)
    }

    /// Those of the `offers` that it has a parameter for.
    pub(crate) fn arguments<K: AsRef<str>>(&self, offers: impl IntoIterator<Item = (K, Value)>) -> Value {
        let taken = offers.into_iter().filter(|(name, _)| self.takes(name.as_ref()));
        taken.map(|(name, value)| (name.as_ref().to_owned(), value)).collect::<Map>().into()
    }
}

impl Sources for Shared {
    fn read(&self, key: &str) -> Result<Arc<str>, ReadError> {
        self.0.read(key).map(|text| text.strip_prefix('\u{feff}').map_or(text.clone(), Arc::from))
    }
}

/// Each program and each query, with the keys that name it.
fn named_files(definition: &Definition) -> Vec<(Vec<&str>, &str)> {
    let mut all = vec![(vec!["memory", "migration"], definition.memory.migration.as_deref())];
    for (name, scope) in &definition.scopes {
        all.push((vec!["scopes", name, "program"], scope.program.as_deref()));
    }
    for (name, probe) in &definition.probes {
        let files = [("program", Some(&*probe.program)), ("decoder", probe.decoder.as_deref())];
        all.extend(files.map(|(key, path)| (vec!["probes", name, key], path)));
    }
    for (table, name, entry) in definition.entries() {
        let files = [("unless", &entry.unless), ("program", &entry.program), ("decoder", &entry.decoder)];
        all.push((vec![table, name, "when"], Some(&entry.when)));
        all.extend(files.map(|(key, path)| (vec![table, name, key], path.as_deref())));
    }
    all.extend(definition.views.iter().map(|(name, path)| (vec!["views", name], Some(&**path))));
    all.extend(
        Policy::ALL.map(|policy| (vec!["policies", policy.as_str()], Some(definition.policy(policy)))),
    );
    all.into_iter().filter_map(|(keys, path)| Some((keys, path?))).collect()
}
