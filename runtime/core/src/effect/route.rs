//! Which executor gets a request.

use std::sync::{Arc, LazyLock};

use algal_contract::{Text, Value};

use super::journal::Process;
use super::{EffectKind, Executor, Reply, Request, Services};

/// What the receipt of a process names as the executor of a request that waits because it has none.
pub const NOBODY: &str = "none";

/// The names in a route that can choose an executor, by field.
pub(crate) type Names<'a> = [Option<&'a str>; 2];
const FIELDS: [&str; 2] = ["provider", "preset"];

impl Services {
    pub(crate) fn route(&self, request: &Request) -> Option<&Arc<dyn Executor>> {
        static WAITING: LazyLock<Arc<dyn Executor>> = LazyLock::new(|| Arc::new(Nobody));
        let route = request.document.get("route");
        let names = FIELDS.map(|field| route?.get(field).and_then(Value::as_text).map(Text::as_str));
        match &self.process {
            Some(process) if named(names).next().is_none() && Process::approves(request) => {
                Some(&process.approver)
            }
            // A process should not end because one command lacked a flag.
            Some(_) => self.executor_for(request.kind, names).or(Some(&WAITING)),
            None => self.executor_for(request.kind, names),
        }
    }

    pub(crate) fn executor_for(&self, kind: EffectKind, names: Names) -> Option<&Arc<dyn Executor>> {
        if let Some(sole) =
            self.sole.iter().find(|it| it.serves(kind) && (kind == EffectKind::Gate) != is_model(it))
        {
            return Some(sole);
        }
        let mut able = self.executors.iter().filter(|executor| executor.serves(kind));
        if named(names).next().is_none() {
            return able.find(|executor| kind != EffectKind::Gate || !is_model(executor));
        }
        let is_wanted = |id: &str| {
            named(names).any(|(field, name)| id == name || id.split_once(':') == Some((field, name)))
        };
        let routed = named(names).find_map(|(_, name)| self.routes.get(name));
        match routed.or_else(|| self.executors.iter().find(|executor| is_wanted(executor.id()))) {
            Some(named) => named.serves(kind).then_some(named),
            None => able.find(|executor| executor.is_script() && executor.id() != NOBODY),
        }
    }
}

fn named(names: Names<'_>) -> impl Iterator<Item = (&str, &str)> {
    FIELDS.into_iter().zip(names).filter_map(|(field, name)| Some((field, name.filter(|it| !it.is_empty())?)))
}

/// Whatever can write a draft must not be the one that approves it.
fn is_model(executor: &Arc<dyn Executor>) -> bool {
    !executor.is_script() && EffectKind::FOR_MODELS.into_iter().any(|kind| executor.serves(kind))
}

pub(super) struct Nobody;

impl Executor for Nobody {
    fn id(&self) -> &str {
        NOBODY
    }

    fn execute(&self, request: &Request) -> Reply {
        let needed = if request.kind == EffectKind::Gate { "an approval" } else { "a model" };
        Reply::suspend(format!("this needs {needed}, and no executor was given for it"))
    }

    fn is_script(&self) -> bool {
        true
    }
}
