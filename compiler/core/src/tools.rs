//! The host tools that a project claims.

use algal_contract::Text;
use algal_contract::admit::ToolSignature;

use crate::db::{Db, File};
use crate::diagnostic::words::quoted;
use crate::diagnostic::{Code, Diagnostic, Finding, Location};
use crate::hir;
use crate::lower::{self, Body};
use crate::origin::Origin;

/// A tool that a program calls. The declaration is a claim: a run takes the real signature from its host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Its name in the host's registry.
    pub name: Text,
    /// The declared ports and effect, with no cost and the largest output.
    pub signature: ToolSignature,
    /// Where it is declared.
    pub location: Location,
}

/// The tools that these files call. All must agree on each.
pub(crate) fn of_files(db: &dyn Db, files: &[File]) -> Result<Vec<Tool>, Box<Diagnostic>> {
    let mut tools: Vec<(Origin, Tool)> = Vec::new();
    for &file in files {
        for cell in lower::lower(db, file).plan.all_cells() {
            let Body::Tool { name, declaration } = &cell.body else { continue };
            let declared = &hir::module(db, file).tools[*declaration];
            let origin = Origin { file, loc: declared.name.loc };
            let refuse = |message| Finding::new(Code::InvalidTool, origin.loc, message);
            let signature = ToolSignature::parse(&lower::signature(declared), &"tool")
                .map_err(|error| Box::new(refuse(error.message).place(db, file)))?;
            match tools.iter().find(|(_, tool)| tool.name == *name) {
                None => tools
                    .push((origin, Tool { name: name.clone(), signature, location: origin.location(db) })),
                Some((_, known)) if known.signature.to_value() == signature.to_value() => {}
                Some((first, _)) => {
                    let finding =
                        refuse(format!("the tool {} is declared in two different ways", quoted(name)))
                            .label(*first, "the other declaration")
                            .help("a host has one signature for each tool, so make the two alike");
                    return Err(Box::new(finding.place(db, file)));
                }
            }
        }
    }
    Ok(tools.into_iter().map(|(_, tool)| tool).collect())
}
