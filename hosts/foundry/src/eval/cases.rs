//! The cases that programs are tried on.

use std::collections::BTreeMap;
use std::path::Path;

use algal::contract::schema::{Schema, SchemaVersion};
use algal::{
    Arguments, Error, ErrorCode, Field, Host, IntoArguments, Map, Program, Result, Value, files, value,
};
use serde::{Deserialize, Serialize};

use crate::bulk::Bulk;
use crate::result::check_arguments;
use crate::table::{Cell, Row, Table, Wanted, same_name};

/// The split that a proposer learns from.
pub const TRAIN: &str = "train";
/// The one that chooses among candidates.
pub const VALIDATION: &str = "validation";
/// The one that is held back to judge the winner.
pub const HOLDOUT: &str = "holdout";

/// They are held in memory, and a report lists them all.
const MAX_CASES: u64 = 100_000;
/// What a spreadsheet calls the row below a table.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// Arguments, and what should come of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// No other case has it. By default it is the row's number.
    pub id: String,
    /// Such as `train`, `validation` or `holdout`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    /// An object, by the names in the source.
    pub args: Value,
    /// The result or, with a scorer, whatever that takes.
    pub expect: Value,
}

impl Case {
    /// Whether it has this split.
    pub fn is_in(&self, split: &str) -> bool {
        self.split.as_deref() == Some(split)
    }

    /// Whether a program with these results could give what it expects.
    pub fn can_pass(&self, results: &[Field]) -> bool {
        let [Field { schema, .. }] = results else { return true };
        let schema = Schema::parse(schema, SchemaVersion::from_number(100).expect("it is a version"), &"");
        schema.map_or(true, |it| {
            it.check(&self.expect).or_else(|_| it.check(&self.expect.without_nulls())).is_ok()
        })
    }

    pub(crate) fn arguments(&self, program: &Program) -> Result<Arguments> {
        let arguments = (&self.args).into_arguments(program)?;
        check_arguments(&arguments, program).map(|()| arguments)
    }
}

/// Reads JSON lines of `{id?, split?, args, expect}`, or a table with a column for each parameter and one for `expect`.
/// `rest` gives the parameters that a case does not.
///
/// # Errors
///
/// For the first case that the program could not start on, with its line.
pub fn read_cases(
    path: &Path,
    host: &Host,
    program: &Program,
    scorer: Option<&Program>,
    rest: &Arguments,
) -> Result<Vec<Case>> {
    let signature = program.signature();
    let any = || value!({});
    let taken = scorer.map(|scorer| scorer.signature().inputs.into_iter().find(|it| it.name == "expect"));
    let expected = match (&taken, &signature.outputs[..]) {
        (Some(Some(parameter)), _) => parameter.schema.clone(),
        (None, [only]) => only.schema.clone(),
        _ => any(),
    };
    let column = |name: &str, schema, is_required: bool| Wanted {
        name: name.into(),
        schema,
        is_required,
        has_default: !is_required,
        is_given: false,
    };
    let own = [
        column("id", value!({ "type": "string" }), false),
        column("split", value!({ "type": "string" }), false),
        column("args", any(), false),
        column("expect", expected, !matches!(taken, Some(None))),
    ];
    let parameter = |Field { name, schema, optional, target, .. }: &Field| Wanted {
        has_default: *optional || rest.has(target),
        is_given: rest.has(target),
        ..column(name, schema.clone(), false)
    };
    let table =
        Table::open(path, own.iter().cloned().chain(signature.inputs.iter().map(parameter)).collect())?;
    let refuse = |message: String| Error::new(ErrorCode::ParseFailed, message);
    if !(1..=MAX_CASES).contains(&table.count) {
        return Err(refuse(format!(
            "{}: it has {} cases, and there must be from 1 to {MAX_CASES}",
            path.display(),
            table.count
        )));
    }

    let case = |row: &Row| {
        let mut values = table.values(row, host)?.into_iter();
        let [id, split, args, expect] = [(); 4].map(|()| values.next().flatten());
        let is_free = |name: &str| signature.inputs.iter().all(|it| it.name != name);
        let nested = args.filter(|_| is_free("args"));
        let is_nested = nested.is_some();
        let (id, split) =
            (id.filter(|_| is_nested || is_free("id")), split.filter(|_| is_nested || is_free("split")));
        let mut args = nested.map_or(Ok(Map::new()), |args| files::object(args, "in `args`"))?;
        for (Field { name, schema, target, .. }, cell) in signature.inputs.iter().zip(values) {
            let given = args.get(name).map(|it| table.with_images(schema, it, host)).transpose()?;
            if let Some(value) = given.or(cell.filter(|_| !is_nested)).or(rest.get(target).cloned()) {
                args = args.with(name, value);
            }
        }
        let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
        let says_total = |text: &str| TOTALS.iter().any(|word| same_name(word, text));
        if row.number == table.count
            && !is_nested
            && args.values().any(is_blank)
            && row
                .cells
                .iter()
                .filter_map(Cell::text)
                .find(|text| !text.trim().is_empty())
                .is_some_and(says_total)
        {
            return Err(refuse(
                "it looks like a row of totals; remove it or, if it is a case, move it up".into(),
            ));
        }
        // A blank one is none, as an empty cell is.
        let word = |value: Value| {
            (!is_blank(&value))
                .then(|| value.as_str().map_or_else(|| value.canonical(), |text| text.trim().into()))
        };
        let case = Case {
            id: id.and_then(word).unwrap_or(row.number.to_string()),
            split: split.and_then(word).map(|it| it.to_lowercase()),
            args: args.into(),
            expect: expect
                .or((!own[3].is_required).then_some(Value::Null))
                .ok_or_else(|| refuse("it has no `expect`".into()))?,
        };
        case.arguments(program).map(|_| case)
    };
    let (mut lines, mut bulk) = (BTreeMap::new(), Bulk::of("the cases"));
    let read = |row: Result<Row>| {
        let row = row?;
        let unique = |case: Case| match lines.insert(case.id.clone(), row.line) {
            Some(first) => Err(refuse(format!("the case on line {first} has the id `{:.60}` too", case.id))),
            None => {
                let parts = [
                    case.id.as_str().into(),
                    case.split.as_deref().unwrap_or("").into(),
                    case.args.clone(),
                    case.expect.clone(),
                ];
                parts.iter().try_for_each(|part| bulk.add(part)).map(|()| case)
            }
        };
        case(&row).and_then(unique).map_err(files::about(format_args!(
            "{}: line {}",
            path.display(),
            row.line
        )))
    };
    table.rows()?.map(read).collect()
}
