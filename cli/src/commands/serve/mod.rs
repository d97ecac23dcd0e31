//! `algal serve` and `algal mcp`.

mod pages;

use std::env;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use algal::options::DEFAULT_STORE;
use algal::store::Database;
use algal_application::is_application;
use algal_project::{Discovery, Locator, Sought};
use algal_server::{Catalog, Door, Server, Tokens};

use self::pages::Written;
use super::process::{Connection, Output};
use super::unattended::Unattended;
use crate::exit::{Exit, Result, usage};
use crate::terminal::{self, count, mask_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen: HOST:PORT, or a port on loopback. With port 0, the system chooses one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7070")]
    listen: String,
    /// A name that requests may call the server by, beside localhost and any IP address
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Args)]
pub(crate) struct Project {
    /// The folder whose programs are served. Its .algal is the store, unless --dir names another
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Serve this file's program, and only those that are named so
    #[arg(long, value_name = "FILE")]
    program: Vec<PathBuf>,
    /// How many runs may be under way at once. More are refused
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    max_runs: u32,
    /// How many processes the worker runs at once
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..=256))]
    concurrency: u16,
    #[command(flatten)]
    connection: Connection,
}

/// A project that has been read.
struct Opened {
    store: Database,
    unattended: Unattended,
    catalog: Catalog,
    most_runs: u32,
    concurrency: usize,
    /// Scripted answers must not reach a process that someone else has started.
    is_scripted: bool,
}

impl Args {
    pub(crate) fn run(self, dir: Option<PathBuf>) -> Result {
        let mut tokens = Tokens::from_variables(env::vars_os())?;
        let (made, folder) = (tokens.make_if_none()?, self.project.folder.clone());
        let address = match self.listen.trim_start_matches(':').parse::<u16>() {
            Ok(port) => format!("{}:{port}", Ipv4Addr::LOCALHOST),
            Err(_) => self.listen,
        };
        let door = Door::open(&address, tokens, &self.allow_host)?;
        let opened = self.project.open(dir)?;
        opened.store.check_writable()?;
        let pages = Written { folder, store: opened.store.clone(), host: opened.unattended.host.clone() };
        let (mut address, offer) = (door.address(), opened.offer());
        if !address.ip().is_loopback() {
            terminal::warn(
                "tokens cross the network as plain text, unless a proxy in front of this speaks TLS",
            );
        }
        opened.serve(Some(&self.output.for_people()), |server| {
            terminal::note(format_args!("serving {offer} at http://{address}"));
            if address.ip().is_unspecified() {
                address.set_ip(Ipv4Addr::LOCALHOST.into());
            }
            made.inspect(|token| terminal::note(format_args!("open http://{address}/#token={token}")));
            server.serve_http(door, pages)
        })
    }
}

impl Project {
    pub(crate) fn serve_mcp(self, dir: Option<PathBuf>) -> Result {
        let folder = self.folder.clone();
        let opened = self.open(dir)?;
        if opened.catalog.names().next().is_none() {
            return Err(usage(format_args!("{} has no program to serve", folder.display())).into());
        }
        terminal::note(format_args!("serving {} on standard input and output", opened.offer()));
        // A client ends its server without warning, which must not cut off anyone else's write.
        opened.serve(None, |server| Server { works_for_all: false, ..server }.serve_mcp())
    }

    fn open(self, dir: Option<PathBuf>) -> Result<Opened> {
        let Project { folder, program, max_runs, concurrency, connection } = self;
        if !folder.is_dir() {
            let advice = if folder.is_file() { "; name a file with --program" } else { "" };
            return Err(usage(format_args!("{} is not a folder{advice}", folder.display())).into());
        }
        // An MCP client starts the command in a folder of its own choosing.
        let store = Database::at(dir.unwrap_or_else(|| store_in(&folder)));
        let is_scripted = connection.executors.has_script();
        let unattended = Unattended::new(connection, &store)?;
        let catalog = match program.is_empty() {
            true => sources(&folder)
                .map(|(own, others)| Catalog::of_found(&unattended.host, &folder, &own, &others))?,
            false => Catalog::of_named(&unattended.host, &folder, &program)?,
        };
        for left in catalog.unserved() {
            let first = left.message.lines().next().unwrap_or_default();
            let text = mask_line(&format!("{} is not served: {first}", left.path.display()));
            if left.is_fault {
                terminal::warn(text)
            } else {
                terminal::note(text + "; --program names what to serve")
            }
        }
        let writers = Vec::from_iter(catalog.unasking_writers().filter(|_| program.is_empty())).join(", ");
        if !writers.is_empty() {
            terminal::note(mask_line(&format!("a caller can have these write, with no approval: {writers}")));
        }
        Ok(Opened {
            store,
            unattended,
            catalog,
            most_runs: max_runs,
            concurrency: concurrency.into(),
            is_scripted,
        })
    }
}

impl Opened {
    fn offer(&self) -> String {
        let names: Vec<&str> = self.catalog.names().collect();
        match names.len() {
            1..=4 => mask_line(&names.join(", ")),
            number => count(number, "program"),
        }
    }

    fn serve(self, output: Option<&Output>, serve: impl FnOnce(Server) -> algal::Result<()>) -> Result {
        let Opened { unattended, catalog, most_runs, concurrency, is_scripted, .. } = self;
        let (host, options) = (unattended.host.clone(), unattended.options.clone());
        unattended.until_stopped(output, |stop, report| {
            let works_for_all = !is_scripted;
            serve(Server {
                host,
                catalog,
                options,
                most_runs,
                concurrency,
                works_for_all,
                stop: stop.clone(),
                report,
            })
        })?;
        Ok(Exit::Success)
    }
}

/// With no `./` in front, so that the commands that are printed need no `--dir` for it.
fn store_in(folder: &Path) -> PathBuf {
    folder.strip_prefix(".").unwrap_or(folder).join(DEFAULT_STORE)
}

/// An application decides when its own programs run, so those come second, apart from the rest.
fn sources(folder: &Path) -> algal::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let found = discover(folder)?;
    let applications: Vec<&PathBuf> = found.folders.iter().filter(|it| is_application(it)).collect();
    let is_alone = |path: &PathBuf| {
        dunce::canonicalize(path).is_ok_and(|real| !applications.iter().any(|it| real.starts_with(it)))
    };
    Ok(found.entries.iter().map(|it| it.path()).partition(is_alone))
}

fn discover(folder: &Path) -> algal::Result<Discovery> {
    let found = Locator::new(None).discover(&[folder.into()], Sought::Source);
    found.map_err(|(path, error)| {
        algal::Error::new(algal::ErrorCode::ParseFailed, format!("{}: {error}", path.display()))
    })
}

fn host_name(text: &str) -> std::result::Result<String, &'static str> {
    let host = url::Host::parse(text).ok().filter(|_| !text.contains('*'));
    host.map(|it| it.to_string())
        .ok_or("expected a name such as algal.example.com, with no scheme, port or wildcard")
}
