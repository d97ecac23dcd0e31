//! The work that could be done now, from which a policy chooses.

use algal::{Digest, Value, value};

use super::{Beliefs, Finding, Sight, Standing};
use crate::folder::{Entry, Policy};
use crate::stored::{Versions, slot};

/// One run that the kernel would admit.
#[derive(Clone)]
pub(crate) struct Offer {
    /// The slot of its result, by which a policy chooses it.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: Value,
    pub(crate) scope: Versions,
    pub(crate) finding: Option<Finding>,
    /// What the policy is told of it.
    pub(crate) shown: Value,
}

impl Beliefs<'_> {
    pub(crate) fn offers(&self, policy: Policy, standings: &[Standing]) -> Vec<Offer> {
        if policy == Policy::Planner {
            let runs = standings.iter().flat_map(|it| it.applicable().map(move |row| (&it.name, row)));
            return runs.filter_map(|(name, finding)| self.action(name, finding)).collect();
        }
        let lacking =
            self.outlooks().into_iter().filter(|it| matches!(it.status, Sight::Unknown | Sight::Stale));
        lacking.filter_map(|outlook| self.investigation(&outlook.name, standings)).collect()
    }

    /// A run of the probe of this name, if there is one.
    pub(crate) fn investigation(&self, name: &str, standings: &[Standing]) -> Option<Offer> {
        let (arguments, outlook) = (self.probe_arguments(name)?, self.outlook(name));
        let scope = self.scope(&self.edition.definition.probes[name].scopes);
        let needed_by = standings.iter().filter(|it| it.waits_for.iter().any(|probe| probe == name));
        let shown = value!({
            "id": name,
            "why": outlook.status.as_str(),
            "attempts": outlook.attempts,
            "needed_by": needed_by.map(|it| it.name.as_str()).collect::<Value>(),
            "scope": version(&scope),
        });
        Some(Offer { id: name.into(), name: name.into(), arguments, scope, finding: None, shown })
    }

    fn action(&self, name: &str, finding: &Finding) -> Option<Offer> {
        let (entry, compiled) = (self.edition.definition.entry(name)?, self.edition.actor(name)?);
        let id = slot(name, Some(&finding.row));
        let last = self.held.get(&id);
        if last.is_some_and(|last| last.is_current || last.awaits_retry) {
            return None;
        }
        let columns = finding.row.as_map()?.iter().map(|(column, atom)| (column.to_string(), atom.clone()));
        let (arguments, scope) =
            (compiled.arguments(columns.chain(entry.args.clone())), self.scope(&entry.scopes));
        let shown = value!({
            "id": id.as_str(),
            "procedure": name,
            "row": &finding.row,
            "again": last.is_some(),
            "scope": version(&scope),
        });
        Some(Offer { id, name: name.into(), arguments, scope, finding: Some(finding.clone()), shown })
    }

    /// Whether every probe of a goal or a procedure has a current record, so that a row which it lacks does not hold.
    pub(crate) fn is_observed(&self, entry: &Entry) -> bool {
        entry.probes.iter().all(|probe| self.outlook(probe).status == Sight::Current)
    }
}

/// The ids in a policy's result, or why it is no choice among the `options` that it was shown.
pub(crate) fn chosen(result: &Value, options: &[Value]) -> Result<Vec<String>, String> {
    let id = |it: &Value| {
        let offered = it.as_str().filter(|_| options.iter().any(|option| option.get("id") == Some(it)));
        offered
            .map(String::from)
            .ok_or_else(|| format!("it chose {:.100}, which is the `id` of no option", it.canonical()))
    };
    result.as_list().ok_or("it must give a list of ids")?.iter().map(id).collect()
}

/// It makes an option a new one when its scope moves.
fn version(scope: &Versions) -> Digest {
    algal::report::document(scope).digest()
}
