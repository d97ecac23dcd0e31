//! A project's options, resolved: its source root, exclusions, ceilings, lint levels and dialect.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use algal_compiler::{Ceilings, Code, Dialect, Level, Rate, Rates, Settings};
use algal_options::{Limits, Mistake, Options, OptionsError, suggest};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Its methods take absolute paths with links resolved, as from [`Root::real_path`](crate::Root::real_path).
#[derive(Debug)]
pub struct Config {
    options: Options,
    folder: PathBuf,
    source_root: PathBuf,
    exclude: Gitignore,
    levels: BTreeMap<Code, Level>,
    /// In the order of the file.
    ceilings_by_path: Vec<(Gitignore, Limits)>,
}

impl Config {
    /// Options that come from no file start from the working directory.
    pub fn new(options: Options) -> Result<Config, OptionsError> {
        let here = || dunce::canonicalize(".").unwrap_or_default();
        let folder = options.folder().map_or_else(here, Path::to_owned);
        let located = |mistake| options.locate(mistake);
        let by_path = options.ceilings.by_path.iter().map(|(pattern, limits)| {
            let mistake = |(_, message)| Mistake::in_key(&["ceilings", pattern], message);
            Ok((patterns(std::slice::from_ref(pattern)).map_err(mistake)?, *limits))
        });
        Ok(Config {
            source_root: source_root(&folder, options.source_root.as_deref()).map_err(located)?,
            exclude: patterns(&options.exclude)
                .map_err(|(index, message)| located(Mistake::in_item(&["exclude"], index, message)))?,
            levels: options.lints.iter().map(level).collect::<Result<_, _>>().map_err(located)?,
            ceilings_by_path: by_path.collect::<Result<_, _>>().map_err(located)?,
            folder,
            options,
        })
    }

    /// What it was resolved from.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The folder in which its paths and patterns start.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder that imports cannot leave.
    pub fn source_root(&self) -> &Path {
        &self.source_root
    }

    /// Whether a search for source files leaves this one out.
    pub fn excludes(&self, file: &Path) -> bool {
        self.matches(&self.exclude, file, false)
    }

    /// How to check the program in this file.
    pub fn settings(&self, file: &Path) -> Settings {
        let matching = self.ceilings_by_path.iter().filter(|(pattern, _)| self.matches(pattern, file, false));
        let limits = matching.fold(self.options.ceilings.all, |wider, (_, own)| own.or(wider));
        Settings {
            dialect: if self.options.strict { Dialect::Strict } else { Dialect::Extended },
            levels: self.levels.clone(),
            ceilings: Ceilings {
                agent_calls: limits.max_agent_calls,
                depth: limits.max_depth,
                steps: limits.max_steps,
                work: limits.max_work,
                cost: limits.max_cost,
            },
            rates: rates(&self.options),
        }
    }

    pub(crate) fn excludes_folder(&self, folder: &Path) -> bool {
        self.matches(&self.exclude, folder, true)
    }

    fn matches(&self, patterns: &Gitignore, path: &Path, is_folder: bool) -> bool {
        let below = path.strip_prefix(&self.folder);
        below.is_ok_and(|below| patterns.matched_path_or_any_parents(below, is_folder).is_ignore())
    }
}

/// As a host routes: an entry under `[routes]` wins over an executor's name, and with no `default` the first answers.
fn rates(options: &Options) -> Rates {
    let Options { executors, routes, .. } = options;
    let executor = |route: &str| executors.get(routes.get(route).map_or(route, String::as_str));
    let routed = executors.keys().chain(routes.keys()).map(|route| (Some(route.clone()), executor(route)));
    let all = routed.chain([(None, executor("default").or(executors.values().next()))]);
    let priced = all.filter_map(|(route, executor)| {
        let it = executor?;
        Some((
            route,
            Rate { price: it.price?, reply_tokens: it.standing_limit(), context_tokens: it.context_tokens },
        ))
    });
    Rates(priced.collect())
}

fn source_root(folder: &Path, given: Option<&Path>) -> Result<PathBuf, Mistake> {
    let Some(path) = given else { return Ok(folder.into()) };
    let real = dunce::canonicalize(folder.join(path)).ok().filter(|real| real.is_dir());
    let message = || format!("the source root `{}` is not a folder", path.display());
    real.ok_or_else(|| Mistake::in_value(&["source_root"], message()))
}

fn level((name, level): (&String, &algal_options::Level)) -> Result<(Code, Level), Mistake> {
    let mistake = |message| Mistake::in_key(&["lints", name], message);
    let lints = Code::ALL.iter().filter(|code| code.is_lint()).map(|code| code.as_str());
    let code = Code::parse(name).ok_or_else(|| mistake(suggest("lint", name, lints)))?;
    if !code.can_be_allowed() {
        return Err(mistake(format!("`{code}` is always an error: only a lint has a level")));
    }
    let level = match level {
        algal_options::Level::Allow => Level::Allow,
        algal_options::Level::Warn => Level::Warn,
        algal_options::Level::Deny => Level::Deny,
    };
    Ok((code, level))
}

/// Patterns as in `.gitignore`. An error has the index of the one at fault.
fn patterns(lines: &[String]) -> Result<Gitignore, (usize, String)> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for (index, line) in lines.iter().enumerate() {
        let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
        builder.add_line(None, line).map_err(|error| (index, error.to_string()))?;
    }
    builder.build().map_err(|error| (0, error.to_string()))
}

impl PartialEq for Config {
    fn eq(&self, other: &Config) -> bool {
        self.options == other.options
    }
}

impl Eq for Config {}
