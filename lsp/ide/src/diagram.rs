//! The picture of a program.

use algal_compiler::Dialect;
use algal_diagram::{Source, Subject, View};

use crate::Analysis;

impl Analysis {
    /// The SVG of a file's source view, or of its `exact` view.
    ///
    /// # Errors
    ///
    /// The first error, if the file does not compile.
    pub fn diagram(&self, key: &str, exact: bool) -> Result<String, String> {
        let compilation = self.compiler.compile(key, Dialect::Extended);
        let Some(program) = compilation.program else {
            let first = compilation.diagnostics.into_iter().find(|found| found.is_error());
            return Err(first.map(|error| error.message).unwrap_or_default());
        };
        let subject =
            Subject::new(&program.manifest, &[]).with_source(Source { compiler: &self.compiler, entry: key });
        let diagram =
            subject.and_then(|subject| subject.diagram(if exact { View::Exact } else { View::Source }, None));
        diagram.map(|diagram| diagram.to_svg()).map_err(|error| error.message)
    }
}
