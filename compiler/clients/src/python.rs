//! The client in Python, on top of `algal.typed`.
//!
//! It imports only modules, whose names are in lower case, so a record may be called `Field` or `Literal`.

use algal_compiler::types::{Declared, Number, Range};
use algal_contract::{Format, Value};

use crate::model::{Body, Callable, Definition, Field, Model, TypeNames, is_image};
use crate::names::Names;
use crate::text::{joined, lines, paragraphs, quoted};
use crate::{Link, MARK};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield";
/// A field of one of these names would hide it from the annotations below.
const IN_ANNOTATIONS: &str = "algal bool datetime float int list pydantic str typing";
/// What a Pydantic model already has.
const OF_MODELS: &str = "Config construct copy dict from_orm json model_computed_fields model_config model_construct \
    model_copy model_dump model_dump_json model_extra model_fields model_fields_set model_json_schema \
    model_parametrized_name model_post_init model_rebuild model_validate model_validate_json model_validate_strings mro \
    parse_file parse_obj parse_raw register schema schema_json update_forward_refs validate";

/// Past this, a list has a line for each item.
const WIDTH: usize = 88;
const INDENT: &str = "    ";

pub(crate) fn write(model: &Model, Link { path, signature }: Link) -> String {
    let mut names = Names::reserving(KEYWORDS.split(' '));
    let types = model.name_types(&mut names);
    let [arguments, result, program] = ["Arguments", "Result", "Program"].map(|it| names.claim_like(it));
    let writer = Writer { types, program: &model.program, result: &result };
    let Callable { name, parameters, .. } = &model.program;

    let mut parts: Vec<String> = model.definitions.iter().map(|it| writer.definition(it)).collect();
    let members = parameters.iter().map(|it| format!("{}: {}", quoted(&it.name), writer.plain(&it.ty)));
    let members = bracketed("{", members.collect(), "},", INDENT);
    parts.push(format!(
        "{arguments} = typing.TypedDict(\n    \"{arguments}\",\n{members}\n    total=False,\n)\n{}",
        docstring("A row of a batch.", "")
    ));
    let gives = docstring(&format!("What `{name}` gives."), "");
    parts.push(format!("{result}: typing.TypeAlias = {}\n{gives}", writer.checked(&model.program.result)));
    parts.push(format!(
        "class {program}(algal.typed.Program[{arguments}, {result}]):\n{}\n{}",
        docstring(&format!("`{name}`, as `load` gives it."), INDENT),
        writer.methods()
    ));
    parts.push(format!(
        "_link = algal.typed.Link(\n    {program},\n    {result},\n    __file__,\n    {},\n    \"{signature}\",\n)\n\
         load = _link.load\n",
        quoted(path)
    ));
    parts.extend([false, true].map(|is_async| writer.function(is_async)));

    let body = parts.join("\n\n");
    let uses =
        |module: &str, is_used: bool| if is_used { format!("import {module}\n") } else { String::new() };
    let (datetime, pydantic) = (body.contains("datetime.date"), body.contains("pydantic.Field("));
    format!(
        "# {MARK}\n# fmt: off\n# ruff: noqa\n{}\n{}import typing\n\nimport algal\nimport algal.typed\n{}\n\n{body}",
        docstring(&format!("A typed client of the program `{name}`."), ""),
        uses("datetime", datetime),
        uses("pydantic", pydantic),
    )
}

struct Writer<'a> {
    types: TypeNames,
    program: &'a Callable,
    result: &'a str,
}

impl Writer<'_> {
    fn definition(&self, Definition { symbol, doc, body, .. }: &Definition) -> String {
        let (name, doc) = (self.types.of(symbol), doc.as_deref().unwrap_or_default());
        let class = |base: &str, fields: &[Field], label: Option<&str>| {
            let doc = docstring(doc, INDENT);
            let gap = if doc.is_empty() { "" } else { "\n" };
            format!("class {name}(algal.typed.{base}):\n{doc}{gap}{}", self.fields(fields, label))
        };
        match body {
            Body::Record { closed, fields } => {
                class(if *closed { "ClosedRecord" } else { "Record" }, fields, None)
            }
            Body::Variant { fields, .. } => class("ClosedRecord", fields, Some(&symbol.text)),
            Body::Union { variants } => {
                let either = joined(variants.iter().map(|variant| self.types.of(variant)), " | ");
                let start = format!("{name}: typing.TypeAlias = ");
                let tag = "pydantic.Field(discriminator=\"kind\")".to_owned();
                let alias = match variants.len() {
                    1 => start + &either,
                    _ => bracketed(&format!("{start}typing.Annotated["), vec![either, tag], "]", ""),
                };
                format!("{alias}\n{}", docstring(doc, ""))
            }
        }
    }

    /// `label` is that of a variant, whose tag need not be given.
    fn fields(&self, fields: &[Field], label: Option<&str>) -> String {
        let words = [KEYWORDS, IN_ANNOTATIONS, OF_MODELS].into_iter().flat_map(|words| words.split(' '));
        let names = identifiers(fields, &mut Names::reserving(words.chain(self.types.all())));
        let line = |(index, (field, name)): (usize, (&Field, String))| {
            let mut ty = self.checked(&field.ty);
            if field.optional && field.ty != Declared::Json {
                ty += " | None";
            }
            if field.name != *name {
                ty = format!("typing.Annotated[{ty}, pydantic.Field(alias={})]", quoted(&field.name));
            }
            let tag = label.filter(|_| index == 0).map(quoted);
            let default = tag.or(field.optional.then(|| "None".into()));
            let default = default.map(|value| format!(" = {value}")).unwrap_or_default();
            format!(
                "{INDENT}{name}: {ty}{default}\n{}",
                docstring(field.doc.as_deref().unwrap_or_default(), INDENT)
            )
        };
        fields.iter().zip(names).enumerate().map(line).collect()
    }

    fn methods(&self) -> String {
        let (run, process) = (format!("algal.typed.Run[{}]", self.result), "algal.Process");
        let mut taken = parameter_scope();
        let names = identifiers(&self.program.parameters, &mut taken);
        let name = taken.claim_like("name");
        let method = |(method, gives, doc): (&str, &str, &str)| {
            let (is_async, is_named) = (matches!(method, "arun" | "astart"), gives == process);
            let first = if is_named {
                vec!["self".into(), format!("{name}: str"), "/".into()]
            } else {
                vec!["self".into()]
            };
            let start = format!("{}def {method}(", if is_async { "async " } else { "" });
            let head =
                bracketed(&start, [first, self.keywords(&names)].concat(), &format!(") -> {gives}:"), INDENT);
            let given = self.program.parameters.iter().zip(&names);
            let given =
                given.map(|(parameter, name)| format!("{}: {name}", quoted(&parameter.name))).collect();
            let call = format!(
                "return {}self._{method}({}{{",
                if is_async { "await " } else { "" },
                if is_named { format!("{name}, ") } else { String::new() }
            );
            let inner = INDENT.repeat(2);
            format!("{head}\n{}{}\n", docstring(doc, &inner), bracketed(&call, given, "})", &inner))
        };
        let doc = self.doc(&names);
        let methods = [
            ("run", run.as_str(), doc.as_str()),
            ("arun", &run, &doc),
            ("stream", "algal.Stream", "Starts a run whose events can be followed, in a `with`."),
            ("astream", "algal.AsyncStream", "The same for an `async with`."),
            ("start", process, "Makes a process, and runs it until it ends or waits."),
            ("astart", process, "The same on the running loop."),
        ];
        joined(methods.map(method), "\n")
    }

    /// `run` or `arun`, under the program's `algal.toml`.
    fn function(&self, is_async: bool) -> String {
        let names = identifiers(&self.program.parameters, &mut parameter_scope());
        let (start, call) = match is_async {
            true => ("async def arun(", "return await _link.default.arun("),
            false => ("def run(", "return _link.default.run("),
        };
        let head =
            bracketed(start, self.keywords(&names), &format!(") -> algal.typed.Run[{}]:", self.result), "");
        let given = names.iter().map(|name| format!("{name}={name}")).collect();
        format!("{head}\n{}{}\n", docstring(&self.doc(&names), INDENT), bracketed(call, given, ")", INDENT))
    }

    /// A default stays in the source, since its value can change while the signature does not.
    fn keywords(&self, names: &[String]) -> Vec<String> {
        let keyword = |(parameter, name): (&Field, &String)| {
            let default = if parameter.optional { " = algal.typed.DEFAULT" } else { "" };
            format!("{name}: {}{default}", self.plain(&parameter.ty))
        };
        let star = names.first().map(|_| "*".to_owned());
        star.into_iter().chain(self.program.parameters.iter().zip(names).map(keyword)).collect()
    }

    fn doc(&self, names: &[String]) -> String {
        let entry = |(Field { doc, default, .. }, name): (&Field, &String)| {
            let default = default.as_ref().map(|it| format!("By default `{}`.", it.canonical()));
            let text = joined([doc.clone(), default].into_iter().flatten(), "\n");
            (!text.is_empty()).then(|| format!("\n{INDENT}{name}: {}", text.replace('\n', "\n        ")))
        };
        let entries: String = self.program.parameters.iter().zip(names).filter_map(entry).collect();
        let summary = self.program.doc.clone().unwrap_or_else(|| format!("Runs `{}`.", self.program.name));
        paragraphs([Some(summary), (!entries.is_empty()).then(|| format!("Args:{entries}"))])
    }

    /// The type for a checker alone.
    fn plain(&self, ty: &Declared) -> String {
        self.spelled(ty, false)
    }

    /// The type with its bounds, for Pydantic.
    fn checked(&self, ty: &Declared) -> String {
        self.spelled(ty, true)
    }

    fn spelled(&self, ty: &Declared, is_checked: bool) -> String {
        let bounded = |bare: &str, range: &Range, [least, most]: [&str; 2]| {
            let bounds = [(least, range.min), (most, range.max)].into_iter();
            let bounds = bounds.filter_map(|(key, bound)| Some(format!("{key}={}", Value::from(bound?.0))));
            match joined(bounds, ", ") {
                bounds if bounds.is_empty() || !is_checked => bare.to_owned(),
                bounds => format!("typing.Annotated[{bare}, pydantic.Field({bounds})]"),
            }
        };
        let lengths = ["min_length", "max_length"];
        match ty {
            Declared::Text(length) => bounded("str", length, lengths),
            Declared::Format(Format::Date) => "datetime.date".into(),
            Declared::Format(_) | Declared::Cap(_) => "str".into(),
            Declared::OneOf(labels) => {
                format!("typing.Literal[{}]", joined(labels.iter().map(|label| quoted(&label.text)), ", "))
            }
            // A `Literal` cannot hold a float.
            Declared::Number { allowed, .. }
                if !allowed.is_empty() && allowed.iter().all(|it| is_int(it.0)) =>
            {
                format!("typing.Literal[{}]", joined(allowed.iter().map(|it| Value::from(it.0)), ", "))
            }
            Declared::Number { integer: true, range, .. } => {
                // Pydantic refuses a bound that is no integer.
                let whole = |bound: Option<Number>, round: fn(f64) -> f64| {
                    bound.map(|it| Number(round(it.0))).filter(|it| is_int(it.0))
                };
                let range = Range { min: whole(range.min, f64::ceil), max: whole(range.max, f64::floor) };
                bounded("int", &range, ["ge", "le"])
            }
            Declared::Number { range, .. } => {
                bounded(if is_checked { "algal.typed.Number" } else { "float" }, range, ["ge", "le"])
            }
            Declared::Boolean => "bool".into(),
            Declared::Json | Declared::Error => "typing.Any".into(),
            Declared::Record(record) if is_image(record) => "algal.typed.Image".into(),
            Declared::Record(record) => self.types.of(&record.name).into(),
            Declared::Union(union) => self.types.of(&union.name).into(),
            Declared::List { item, length, .. } => {
                bounded(&format!("list[{}]", self.spelled(item, is_checked)), length, lengths)
            }
            Declared::Optional(inner) if **inner == Declared::Json => "typing.Any".into(),
            Declared::Optional(inner) => format!("{} | None", self.spelled(inner, is_checked)),
        }
    }
}

fn is_int(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 2f64.powi(53)
}

fn parameter_scope() -> Names {
    Names::reserving(KEYWORDS.split(' ').chain(["self"]))
}

/// Python's name for each. Those that can keep the source's choose first. To Pydantic, a leading `_` means private.
fn identifiers(fields: &[Field], taken: &mut Names) -> Vec<String> {
    let keep = |field: &Field| if field.name.starts_with('_') { None } else { taken.claim(&field.name) };
    let kept: Vec<Option<String>> = fields.iter().map(keep).collect();
    let mut rename = |name: &str| {
        let bare = name.trim_matches('_');
        let is_word = bare.starts_with(|letter: char| letter.is_ascii_alphabetic());
        taken.claim_like(&if is_word { format!("{bare}_") } else { format!("field_{bare}") })
    };
    fields.iter().zip(kept).map(|(field, kept)| kept.unwrap_or_else(|| rename(&field.name))).collect()
}

/// The items between `open` and `close`: on one line if they fit, and otherwise on one each.
fn bracketed(open: &str, items: Vec<String>, close: &str, indent: &str) -> String {
    let line = format!("{indent}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH || items.is_empty() {
        return line;
    }
    let lines: String = items.iter().map(|item| format!("{indent}{INDENT}{item},\n")).collect();
    format!("{indent}{open}\n{lines}{indent}{close}")
}

fn docstring(text: &str, indent: &str) -> String {
    let plain = |line: &String| line.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"");
    match &lines(text)[..] {
        [only] if only.is_empty() => String::new(),
        // A last quote would join the closing ones.
        [only] if !only.ends_with('"') => format!("{indent}\"\"\"{}\"\"\"\n", plain(only)),
        several => {
            let indented = |line: &String| format!("{indent}{}", plain(line)).trim_end().to_owned();
            let body = joined(several.iter().map(indented), "\n");
            format!("{indent}\"\"\"{}\n{indent}\"\"\"\n", body.trim_start())
        }
    }
}
