//! `algal diagram` and `algalc diagram`.

use std::path::{Path, PathBuf};

use algal::store::Database;
use algal::{Findings, Program, Signatures};
use algal_compiler::Compiler;
use algal_contract::Receipt;
use algal_diagram::{Remarks, Source, Subject};

use crate::exit::{Exit, Result, usage};
use crate::host::HostFlags;
use crate::program::ProgramArgs;
use crate::{files, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    drawing: Drawing,
    /// What to write
    #[arg(long, default_value = "mermaid")]
    format: Form,
}

#[derive(clap::Args)]
pub(crate) struct Drawing {
    #[command(flatten)]
    program: ProgramArgs,
    /// exact has a node for each cell, source one for each thing that the author wrote
    #[arg(long, default_value = "exact")]
    view: View,
    /// The .algal file that a manifest was compiled from
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Show what a run did: a receipt file, or the address of a stored receipt
    #[arg(long, value_name = "RECEIPT")]
    receipt: Option<PathBuf>,
    /// Draw one child run, such as replies-each/i1
    #[arg(long, value_name = "PATH")]
    focus: Option<String>,
    /// Write it here instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Form {
    Mermaid,
    Svg,
    Json,
    Html,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum View {
    Exact,
    Source,
}

impl Args {
    pub(crate) fn run(self, store: Database) -> Result {
        self.drawing.draw(self.format, store)
    }
}

impl Drawing {
    pub(crate) fn draw(self, form: Form, store: Database) -> Result {
        let (mut program, mut tools) = (self.program.load()?, Signatures::new());
        // Source brings its children and declares its tools.
        if !program.has_source() {
            let host = self.host.offline(&store)?;
            (tools, program) = (host.tool_signatures(&program)?, host.link(&program)?);
        }
        let given = self.source.as_ref().map(|path| self.program.root.load(path)).transpose()?;
        let written = given.as_ref().unwrap_or(&program);
        let receipt = self.receipt.as_ref().map(|path| files::receipt(path, &store)).transpose()?;

        if given.as_ref().is_some_and(|given| !given.has_source()) {
            return Err(usage(format_args!(
                "--source needs a .algal file, not {}",
                written.path().display()
            ))
            .into());
        }
        let compiled = written.compiled();
        let subject =
            subject(&program, written, compiled.as_ref(), receipt.as_ref().zip(self.receipt.as_deref()))?;
        let subject = subject.with_tools(tools);
        let view =
            if self.view == View::Exact { algal_diagram::View::Exact } else { algal_diagram::View::Source };
        let focus = self.focus.as_deref();
        let text = match form {
            Form::Mermaid => subject.diagram(view, focus).map(|diagram| diagram.to_mermaid()),
            Form::Svg => subject.diagram(view, focus).map(|diagram| diagram.to_svg()),
            Form::Json => {
                subject.diagram(view, focus).map(|diagram| terminal::json_line(&diagram.to_value()))
            }
            Form::Html => subject.page(view, focus, &Remarks::default()),
        };
        let text = text.map_err(|mut error| {
            if !written.has_source() && (self.view == View::Source || focus.is_some()) {
                error.message += "; name it with --source";
            }
            files::about(program.path().display())(error)
        })?;
        if matches!(form, Form::Json) && self.out.is_none() {
            return terminal::print_json_text(&text).map(|()| Exit::Success);
        }
        let inputs = [program.files(), written.files(), self.receipt.into_iter().collect()].concat();
        deliver(text, self.out.as_deref(), &inputs)
    }
}

/// `program`, with the source of `written` if that was `compiled`, and a receipt with the name of its file.
pub(super) fn subject<'a>(
    program: &'a Program,
    written: &Program,
    compiled: Option<&'a (&Findings, Compiler)>,
    run: Option<(&'a Receipt, &Path)>,
) -> algal::Result<Subject<'a>> {
    let mut subject = Subject::new(program.manifest(), program.modules());
    if let Some((findings, compiler)) = compiled {
        let source = Source { compiler, entry: &findings.entry };
        subject = subject.with_source(source).map_err(files::about(written.path().display()))?;
    }
    if let Some((receipt, path)) = run {
        subject = subject.with_receipt(receipt).map_err(files::about(path.display()))?;
    }
    Ok(subject)
}

pub(super) fn deliver(text: String, out: Option<&Path>, inputs: &[PathBuf]) -> Result {
    match out {
        Some(path) => files::write_all(&[(path, text)], inputs)?,
        None => terminal::print_source(&text)?,
    }
    Ok(Exit::Success)
}
