//! What is to be drawn, once its parts are known to belong together.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use algal_analysis::{Faults, Outline, Questions};
use algal_compiler::{Compiler, Dialect};
use algal_contract::admit::{MemoryCatalog, ToolSignature, admit};
use algal_contract::manifest::{Cell, CellKind, ChildMode};
use algal_contract::{Digest, Manifest, Receipt, Result, Text};

use crate::causes::Causes;
use crate::view::exact::refuse;
use crate::view::{self, Diagram, Focus, View};

/// A file that compiles.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The compiler of its project.
    pub compiler: &'a Compiler,
    /// Its key.
    pub entry: &'a str,
}

/// A manifest, with the source that it was compiled from and the receipt of one run, if those are at hand.
pub struct Subject<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) source: Option<Source<'a>>,
    pub(crate) receipt: Option<&'a Receipt>,
    /// Whatever can tell the ports of children and tools.
    catalog: MemoryCatalog,
    /// The children that are known, by digest.
    modules: BTreeMap<String, Manifest>,
    /// All the diagrams of a page share them.
    causes: OnceCell<Causes>,
}

impl<'a> Subject<'a> {
    /// A manifest, and those of its children that are known.
    pub fn new(manifest: &'a Manifest, modules: &[Manifest]) -> Subject<'a> {
        let (catalog, causes) = Default::default();
        let alone =
            Subject { manifest, source: None, receipt: None, catalog, modules: BTreeMap::new(), causes };
        modules.iter().cloned().fold(alone, Subject::with_module)
    }

    fn with_module(mut self, module: Manifest) -> Subject<'a> {
        self.modules.insert(module.digest().to_string(), module.clone());
        self.catalog.insert(module);
        self
    }

    /// Gives the ports of the host's tools.
    pub fn with_tools(mut self, tools: impl IntoIterator<Item = (Text, ToolSignature)>) -> Subject<'a> {
        tools.into_iter().for_each(|(name, signature)| self.catalog.insert_tool(name, signature));
        self
    }

    /// Labels the cells from their source.
    ///
    /// # Errors
    ///
    /// `MANIFEST_INVALID` unless the source compiles to this manifest.
    pub fn with_source(mut self, source: Source<'a>) -> Result<Subject<'a>> {
        let Some(program) = source.compiler.compile(source.entry, Dialect::Extended).program else {
            return refuse("the source does not compile");
        };
        let (compiled, drawn) = (program.manifest.digest(), self.manifest.digest());
        if compiled != drawn {
            return refuse(format!("the source compiles to {compiled}, but the manifest is {drawn}"));
        }
        self = program.modules.into_iter().fold(self, Subject::with_module);
        program.tools.into_iter().for_each(|tool| self.catalog.insert_tool(tool.name, tool.signature));
        Ok(Subject { source: Some(source), causes: OnceCell::new(), ..self })
    }

    /// Shows what one run did. Nothing is replayed.
    ///
    /// # Errors
    ///
    /// `MANIFEST_INVALID` for a receipt of another manifest, or one that was edited.
    pub fn with_receipt(self, receipt: &'a Receipt) -> Result<Subject<'a>> {
        let (ran, drawn) = (receipt.manifest_digest, self.manifest.digest());
        if ran != drawn {
            return refuse(format!("the receipt is a run of {ran}, but the manifest is {drawn}"));
        }
        if !receipt.is_sealed() {
            return refuse("the receipt's digest does not match its contents");
        }
        Ok(Subject { receipt: Some(receipt), causes: OnceCell::new(), ..self })
    }

    /// Draws the whole program, or the child run at `focus`, such as `replies-each/i1`.
    ///
    /// # Errors
    ///
    /// `MANIFEST_INVALID` for a graph that cannot be drawn, a focus that leads nowhere or that the run never
    /// entered, and a focus or the source view without source.
    pub fn diagram(&self, view: View, focus: Option<&str>) -> Result<Diagram> {
        let outline = self.outline(focus)?;
        let manifest = outline.as_ref().map_or(self.manifest, |outline| &outline.manifest);
        let mut graph = match (view, &outline) {
            (View::Source, Some(outline)) => view::source::graph(&outline.flow, ""),
            (View::Source, None) => return refuse("the source view needs the program's source"),
            (View::Exact, _) => {
                let admitted = admit(manifest, &mut self.catalog.clone()).ok();
                view::exact::graph(manifest, admitted.as_deref(), outline.as_ref())?
            }
        };
        if let Some(receipt) = self.receipt {
            view::run::overlay(&mut graph, receipt, self.causes(), focus);
        }
        let key = outline.as_ref().and_then(|outline| outline.source.clone());
        let text = self.source.zip(key.as_ref()).and_then(|(source, key)| source.compiler.text(key));
        Ok(Diagram {
            view,
            manifest: manifest.clone(),
            graph,
            source: key.zip(text.map(|text| Digest::of_bytes(text.as_bytes()))),
            run: self.receipt.map(view::Run::of),
            focus: focus.zip(outline).map(|(path, outline)| Focus {
                path: path.into(),
                root: self.manifest.digest(),
                frames: outline.frames,
                is_generated: outline.is_generated,
            }),
        })
    }

    pub(crate) fn faults(&self) -> Option<Faults<'a>> {
        let Source { compiler, entry } = self.source?;
        Faults::of(compiler, entry, self.receipt?)
    }

    pub(crate) fn causes(&self) -> &Causes {
        self.causes.get_or_init(|| self.receipt.map(|it| Causes::of(it, self.faults())).unwrap_or_default())
    }

    /// The cell that a path in a receipt names, or the id of a step, which has no item or round in it.
    pub(crate) fn cell<'m>(&'m self, manifest: &'m Manifest, path: &str) -> Option<&'m Cell> {
        let find = |id| manifest.cells().get(manifest.position(id)?);
        let Some((id, below)) = path.split_once('/') else { return find(path) };
        let CellKind::Child(child) = &find(id)?.kind else { return None };
        let inner = self.modules.get(child.manifest.as_str())?;
        let numbered = below.split_once('/').filter(|(first, _)| inner.position(first).is_none());
        self.cell(inner, numbered.map_or(below, |(_, rest)| rest))
    }

    fn outline(&self, focus: Option<&str>) -> Result<Option<Outline>> {
        let (source, path) = match (self.source, focus) {
            (None, None) => return Ok(None),
            (None, Some(_)) => return refuse("a focus needs the program's source"),
            (Some(source), None) => return Ok(source.compiler.outline(source.entry, "")),
            (Some(source), Some(path)) => (source, path),
        };
        let Some(outline) = source.compiler.outline(source.entry, path).filter(|_| !path.is_empty()) else {
            let example =
                source.compiler.outline(source.entry, "").and_then(|root| first_child(&root.manifest));
            let hint = example.map_or("it runs none".into(), |example| format!("one is `{example}`"));
            return refuse(format!("the focus `{path}` names no child run of this program; {hint}"));
        };
        if self.receipt.is_some_and(|receipt| view::run::below(receipt, path).next().is_none()) {
            return refuse(format!("the run never entered `{path}`"));
        }
        Ok(Some(outline))
    }
}

/// The path of some child run, as an example of a focus.
fn first_child(manifest: &Manifest) -> Option<String> {
    manifest.cells().iter().find_map(|cell| match &cell.kind {
        CellKind::Child(child) => Some(match child.mode {
            ChildMode::Once => cell.id.to_string(),
            ChildMode::Repeat(_) => format!("{}/r0", cell.id),
            ChildMode::Each(_) => format!("{}/i0", cell.id),
        }),
        _ => None,
    })
}
