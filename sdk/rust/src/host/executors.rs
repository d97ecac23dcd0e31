//! Who answers model requests, and the order in which they are asked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use algal_contract::{Map, Receipt, Result, Value};
use algal_providers::Notify;
use algal_runtime::{EffectKind, Executor, Runtime, ScriptedExecutor};

use super::absent::Absent;
use super::credentials::Credentials;
use super::project::locked;
use super::providers;
use super::{Host, Project, Remedy};
use crate::event::Event;
use crate::files;
use crate::program::{Program, Withheld};
use crate::script::Script;

/// The route for requests that have none, and the name of the overriding endpoint.
pub(super) const DEFAULT: &str = "default";

const MAX_STRAYS: usize = 10;

type Named = (String, Arc<dyn Executor>);

/// What came of asking an endpoint whether it is there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probe {
    /// The executor's name.
    pub name: String,
    /// What was seen, or what went wrong. A command is not tried, since only a run starts one.
    pub result: Option<Result<String>>,
}

impl Host {
    /// Checks the settings of the overriding endpoint, if there is one. It sends nothing.
    pub fn check_endpoint(&self) -> Result<()> {
        self.overriding_endpoint().map(drop)
    }

    /// The names of the executors and routes that serve a model's requests. Any mistake in their settings is found.
    pub fn models(&self) -> Result<Vec<String>> {
        let credentials = Credentials::in_variables(self.options().credential_variables());
        Ok(self.connect_executors(Runtime::new(), &self.shared.own, &credentials, None, None)?.1)
    }

    /// Whether anything would answer this program's model requests.
    pub fn has_model_for(&self, program: &Program) -> Result<bool> {
        let (project, none) = (self.project(program)?, Credentials::in_variables(Vec::new()));
        Ok(!self.connect_executors(Runtime::new(), &project, &none, Some(program), None)?.1.is_empty())
    }

    /// For each route of a program's project, `default` among them, the name of its model or the kind of its stand-in.
    #[doc(hidden)]
    pub fn models_by_route(&self, program: &Program) -> Result<Map> {
        let (project, overrides) = (self.project(program)?, self.overrides());
        let options = project.options();
        let name = |it: &'_ algal_options::Executor| it.model.clone().unwrap_or_else(|| "a command".into());
        let mut models =
            BTreeMap::from_iter(options.executors.values().take(1).map(|it| (DEFAULT, name(it))));
        models.extend(options.executors.iter().map(|(route, it)| (route.as_str(), name(it))));
        let aliases = options.routes.iter();
        models.extend(
            aliases.filter_map(|(route, it)| Some((route.as_str(), name(options.executors.get(it)?)))),
        );
        let overriding = &overrides.executor;
        if overrides.responses.is_some() {
            models = BTreeMap::from([(DEFAULT, "scripted answers".into())]);
        } else if overriding.model.is_some() || overriding.command.is_some() {
            models.insert(DEFAULT, name(overriding));
        } else if self.shared.added.executors.iter().any(|(_, it)| is_model(it)) {
            models.insert(DEFAULT, "a function".into());
        }
        Ok(models.into_iter().map(|(route, model)| (route, Value::from(model))).collect())
    }

    /// Whether the options that a program runs under name any executor.
    pub(crate) fn project_has_executor(&self, program: &Program) -> Result<bool> {
        Ok(!self.project(program)?.options().executors.is_empty())
    }

    /// Tries each endpoint of its options. No token is spent.
    pub fn probe(&self) -> Result<Vec<Probe>> {
        let (options, mut probes) = (self.options(), Vec::new());
        if options.overrides.executor.model.is_some() {
            let result = providers::probe(DEFAULT, &options.overrides.executor, self.notify())?;
            probes.push(Probe { name: DEFAULT.into(), result: Some(result) });
        }
        for (name, settings) in &options.executors {
            let result = settings.model.as_ref().map(|_| providers::probe(name, settings, self.notify()));
            let result = result.transpose().map_err(self.shared.own.blame("executors", name))?;
            probes.push(Probe { name: name.clone(), result });
        }
        Ok(probes)
    }

    /// Adds the executors, and gives the names of those that serve a model's requests.
    pub(super) fn connect_executors(
        &self,
        mut runtime: Runtime,
        project: &Project,
        credentials: &Credentials,
        program: Option<&Program>,
        script: Option<Arc<Script>>,
    ) -> Result<(Runtime, Vec<String>)> {
        runtime = runtime.with_prices(self.prices_in(project)?);
        let mut unrouted = self.overriding_executors(credentials, script)?;
        let withheld = program.and_then(|it| it.withheld.as_ref()).filter(|_| unrouted.is_empty());
        let supplied = program.map_or(&[][..], |it| &it.supplied.models);
        let commands = self.named_commands()?.iter().map(|(name, script)| {
            providers::command_executor(
                Some(name),
                credentials.for_executor(script, &[], self.overrides().executors_folder.as_deref()),
                None,
                self.notify(),
            )
        });
        let mut commands = commands.collect::<Result<Vec<_>>>()?;
        let mut names: Vec<String> = unrouted.iter().chain(&commands).map(|it| it.id().into()).collect();

        // Someone who scripts the answers expects no model to be called.
        let is_scripted = self.overrides().responses.is_some();
        let given =
            self.shared.added.executors.iter().filter(|(_, executor)| !is_scripted || !is_model(executor));
        let mut configured =
            if is_scripted { Vec::new() } else { self.routes(project, credentials, supplied)? };
        let replaced = withheld.filter(|it| it.replaces_project);
        configured.retain(|(route, _)| route != DEFAULT || !replaced.is_some_and(|it| it.is_endpoint));
        let has_function = given.clone().any(|(_, executor)| is_model(executor));
        if let Some(name) =
            supplied.first().filter(|_| unrouted.is_empty() && withheld.is_none() && !has_function)
        {
            unrouted.push(Absent::for_function(name));
        }
        let has_default = !unrouted.is_empty() || replaced.is_some() || has_function;
        let default = configured.iter().rfind(|(route, _)| route == DEFAULT).or(configured.first());
        unrouted.extend(given.clone().chain(default.filter(|_| !has_default)).map(|(_, it)| it.clone()));
        if let Some(Withheld { flags, is_endpoint, replaces_project, replaces_commands }) = withheld {
            let absent: Arc<dyn Executor> =
                Absent::for_override(&(self.shared.added.advice)(Remedy::Withheld(flags)));
            if *is_endpoint {
                runtime = runtime.with_route(DEFAULT, absent.clone());
            }
            // The first named command takes the requests that nobody before it does.
            if *replaces_project || *replaces_commands {
                unrouted.push(absent)
            } else {
                commands.push(absent)
            }
        }

        unrouted.extend(self.attendants.approver.clone());

        let overridden = names.len();
        for (route, executor) in configured.iter().chain(given) {
            if !names[..overridden].contains(route) {
                runtime = runtime.with_route(route, executor.clone());
                names.extend((is_model(executor) && !names.contains(route)).then(|| route.clone()));
            }
        }
        Ok((unrouted.into_iter().chain(commands).fold(runtime, Runtime::with_executor), names))
    }

    /// The overriding script, if there is one, for a run of `program` that is new or goes on from a `checkpoint`.
    pub(crate) fn script(
        &self,
        program: &Program,
        checkpoint: Option<&Receipt>,
    ) -> Result<Option<Arc<Script>>> {
        let Some((script, path)) = self.read_script(program)?.zip(self.overrides().responses.as_ref()) else {
            return Ok(None);
        };
        for stray in script.strays.iter().take(MAX_STRAYS).filter(|_| checkpoint.is_none()) {
            self.tell(Event::Warning(&format!("{}: {stray}", path.display())));
        }
        Ok(Some(Arc::new(script.after(checkpoint))))
    }

    pub(super) fn read_script(&self, program: &Program) -> Result<Option<Script>> {
        let read =
            |path: &PathBuf| Script::new(self.responses()?, program).map_err(files::about(path.display()));
        self.overrides().responses.as_ref().map(read).transpose()
    }

    pub(super) fn notify(&self) -> Notify {
        let listener = self.shared.added.listener.clone();
        Arc::new(move |text| listener.iter().for_each(|listener| listener(Event::Notice(text))))
    }

    fn overriding_executors(
        &self,
        credentials: &Credentials,
        script: Option<Arc<Script>>,
    ) -> Result<Vec<Arc<dyn Executor>>> {
        let overrides = self.overrides();
        let mut executors = Vec::from_iter(self.overriding_endpoint()?);
        if let Some(script) = script {
            executors.push(script);
        } else if let Some(path) = &overrides.responses {
            let script = ScriptedExecutor::new(self.responses()?).map_err(files::about(path.display()))?;
            executors.push(Arc::new(script));
        }
        if let algal_options::Executor { command: Some(script), timeout_ms, .. } = &overrides.executor {
            // The override's `credential_env` is its endpoint's, and may be a pasted key that no message must quote.
            let launch = credentials.for_executor(script, &[], None);
            executors.push(providers::command_executor(None, launch, *timeout_ms, self.notify())?);
        }
        Ok(executors)
    }

    fn overriding_endpoint(&self) -> Result<Option<Arc<dyn Executor>>> {
        let settings = &self.overrides().executor;
        settings.model.as_ref().map(|_| self.endpoint(&self.shared.own, None, settings)).transpose()
    }

    /// Each executor under its own name, and then under those of its routes. `supplied` are the names of a process's functions.
    fn routes(
        &self,
        project: &Project,
        credentials: &Credentials,
        supplied: &[String],
    ) -> Result<Vec<Named>> {
        let (options, mut routes) = (project.options(), Vec::<Named>::new());
        for (name, settings) in &options.executors {
            let given = self.shared.added.executors.iter().find(|(own, _)| own == name);
            let executor = match (given, &settings.command, &settings.acp) {
                (Some((_, given)), ..) => Ok(given.clone()),
                _ if supplied.contains(name) => Ok(Absent::for_function(name) as Arc<dyn Executor>),
                (None, Some(script), _) => {
                    let launch =
                        credentials.for_executor(script, &settings.credential_env, Some(project.folder()));
                    providers::command_executor(Some(name), launch, settings.timeout_ms, self.notify())
                }
                (None, None, Some(script)) => {
                    // It runs commands of a model's choosing, so it inherits no more than a tool does.
                    let launch = credentials.for_tool(script, &settings.credential_env, project.folder());
                    providers::coding_agent(
                        name,
                        launch,
                        settings.timeout_ms,
                        &self.attendants,
                        self.notify(),
                    )
                }
                (None, None, None) => self.endpoint(project, Some(name), settings),
            };
            routes.push((name.clone(), executor.map_err(project.blame("executors", name))?));
        }
        let alias = |(route, name): (&String, &String)| {
            Some((route.clone(), routes.iter().find(|(own, _)| own == name)?.1.clone()))
        };
        let aliases: Vec<_> = options.routes.iter().filter_map(alias).collect();
        Ok([routes, aliases].concat())
    }

    /// The same one for every run, so that its connections are kept.
    fn endpoint(
        &self,
        project: &Project,
        name: Option<&str>,
        settings: &algal_options::Executor,
    ) -> Result<Arc<dyn Executor>> {
        let (mut endpoints, key) = (
            locked(&project.endpoints),
            name.map_or_else(|| Err(format!("{settings:?}")), |it| Ok(it.into())),
        );
        if let Some(known) = endpoints.get(&key) {
            return Ok(known.clone());
        }
        let made = providers::endpoint(name.unwrap_or(DEFAULT), settings, self.notify())?;
        Ok(endpoints.entry(key).or_insert(made).clone())
    }
}

pub(super) fn is_model(executor: &Arc<dyn Executor>) -> bool {
    EffectKind::FOR_MODELS.into_iter().any(|kind| executor.serves(kind))
}
