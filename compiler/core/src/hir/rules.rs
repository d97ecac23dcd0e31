//! A `.dl` file as a module: a program from a snapshot to rows, whose body is a [`Query`] and no expression.

use std::sync::Arc;

use algal_contract::{Format, Text, Value};
use algal_datalog::{PROOF_FIELD, Reading};
use text_size::TextRange;

use super::{
    Annotation, Binding, BindingId, BindingKind, Block, Budget, Expr, ExprId, ExprKind, Module, Name,
    Parameter, Program, Scope, Spans,
};
use crate::db::File;
use crate::origin::{Loc, Origin};
use crate::types::{Declared, DeclaredField, DeclaredRecord, Interface, Number, Range, Symbol};

/// The program's parameter.
pub const FACTS: &str = "facts";
/// The field of its value that has the rows as records.
pub const ROWS: &str = "rows";
/// The field that has the whole `algal.query-result.v1`, proofs included.
pub const RESULT: &str = "result";
/// The rows that a result can have.
pub const MOST_ROWS: u64 = 256;

#[derive(Debug, PartialEq, Eq)]
pub struct Query {
    /// The `algal.query.v1` document.
    pub program: Value,
    /// Each field of a row but its proof, with its place in the tuple.
    pub columns: Vec<(Text, usize)>,
    /// Where each rule is written.
    pub rules: Vec<Loc>,
}

pub(super) fn module(file: File, reading: &Reading) -> (Module, Spans) {
    let mut places = Places { file, spans: Spans::default() };
    let (queries, rules): (Vec<_>, Vec<_>) = reading.clauses.iter().partition(|clause| clause.head.is_none());
    let asked = queries.first().and_then(|query| query.body.first());
    let whole = queries.first().map_or_else(TextRange::default, |query| query.range);
    let name_range = asked.map_or(whole, |asked| asked.relation_range);
    // The file's name would change the digest of every caller when the file is moved.
    let name = Name {
        text: asked.map(|asked| asked.relation.clone()).unwrap_or_default(),
        loc: places.spans.add(name_range),
    };
    let (facts, snapshot) = (places.symbol(FACTS, name_range), places.snapshot(name_range));
    let answer = reading.query.as_ref().map(|query| places.answer(query, name_range));
    let loc = places.spans.add(whole);
    places.spans.mapped.push(whole);

    let program = Program {
        name,
        header: loc,
        parameters: vec![Parameter {
            binding: BindingId(0),
            annotation: Annotation { ty: snapshot.clone(), loc },
            default: None,
        }],
        interface: answer.clone().map(|result| Interface {
            parameters: vec![(facts.clone(), snapshot)],
            defaults: Vec::new(),
            result,
        }),
        result: Annotation { ty: answer.unwrap_or(Declared::Error), loc },
        budget: Budget::default(),
        body: Block { lets: Vec::new(), result: ExprId(0) },
    };
    let module = Module {
        program: Some(program),
        query: reading.query.as_ref().map(|query| Query {
            program: query.program.clone(),
            columns: query.columns.iter().map(|column| (column.field.clone(), column.position)).collect(),
            rules: rules.iter().map(|rule| places.spans.add(rule.range)).collect(),
        }),
        exprs: vec![Expr { kind: ExprKind::Missing, loc, effectful: false, scope: Scope::default() }],
        bindings: vec![Binding {
            name: Name { text: facts.text, loc: facts.origin.loc },
            kind: BindingKind::Parameter,
            outer: Scope::default(),
        }],
        ..Module::default()
    };
    (module, places.spans)
}

/// Makes the types. What is written nowhere takes the place of the query's relation.
struct Places {
    file: File,
    spans: Spans,
}

impl Places {
    /// Enough to tell a snapshot from a list of facts before a run. The query checks the rest.
    fn snapshot(&mut self, at: TextRange) -> Declared {
        let fields = vec![
            self.field("contract", Declared::TEXT, at),
            self.field("facts", list(Declared::Json, Range::default()), at),
        ];
        self.record("Snapshot", false, fields, at)
    }

    fn answer(&mut self, query: &algal_datalog::Query, at: TextRange) -> Declared {
        // Only the snapshot knows whether an atom is text, a number, a boolean or null.
        let mut fields: Vec<_> = query
            .columns
            .iter()
            .map(|column| self.field(&column.field, Declared::Json, column.range))
            .collect();
        fields.push(self.field(PROOF_FIELD, Declared::Format(Format::Digest), at));
        let rows = list(
            self.record("Row", true, fields, at),
            Range { min: None, max: Some(Number(MOST_ROWS as f64)) },
        );
        let fields = vec![self.field(ROWS, rows, at), self.field(RESULT, Declared::Json, at)];
        self.record("Answer", true, fields, at)
    }

    fn record(&mut self, name: &str, closed: bool, fields: Vec<DeclaredField>, at: TextRange) -> Declared {
        Declared::Record(Arc::new(DeclaredRecord::new(self.symbol(name, at), closed, fields)))
    }

    fn field(&mut self, name: &str, ty: Declared, at: TextRange) -> DeclaredField {
        DeclaredField { name: self.symbol(name, at), ty, optional: false }
    }

    fn symbol(&mut self, text: &str, at: TextRange) -> Symbol {
        Symbol { text: text.into(), origin: Origin { file: self.file, loc: self.spans.add(at) } }
    }
}

fn list(item: Declared, length: Range) -> Declared {
    Declared::List { item: Arc::new(item), unique: false, length }
}
