//! The client in TypeScript.
//!
//! It names no global type, so a record may be called `Promise` or `Record`.

use algal_compiler::types::{Declared, Range};
use algal_contract::Value;

use crate::model::{Body, Callable, Definition, Field, Model, TypeNames, is_image};
use crate::names::Names;
use crate::text::{joined, lines, paragraphs, quoted};
use crate::{Link, MARK};

/// Past this, a union has a line for each variant.
const WIDTH: usize = 100;

pub(crate) fn write(model: &Model, Link { path, signature }: Link) -> String {
    let mut names = Names::default();
    let writer = Writer { types: model.name_types(&mut names) };
    let [arguments, result, tools] = ["Arguments", "Result", "Tools"].map(|it| names.claim_like(it));
    let Callable { name, doc, parameters, .. } = &model.program;

    let mut parts = vec![format!("// {MARK}\n\nimport * as algal from \"algal\";\n")];
    parts.extend(model.definitions.iter().map(|definition| writer.definition(definition)));
    parts.push(match &parameters[..] {
        [] => format!("/** `{name}` takes nothing. */\nexport type {arguments} = algal.Nothing;\n"),
        _ => format!(
            "/** What `{name}` takes. */\nexport interface {arguments} {}\n",
            writer.object(parameters, "")
        ),
    });
    parts.push(format!(
        "/** What `{name}` gives. */\nexport type {result} = {};\n",
        writer.ty(&model.program.result)
    ));
    let mut given = vec![arguments, result];
    if !model.tools.is_empty() {
        let members: String = model.tools.iter().map(|tool| writer.tool(tool)).collect();
        parts.push(format!(
            "/** The tools that `{name}` calls. */\nexport interface {tools} {{\n{members}}}\n"
        ));
        given.push(tools);
    }
    parts.push(format!(
        "const client = algal.client<{}>(\n  {},\n  \"{signature}\",\n);\n",
        joined(given, ", "),
        quoted(path)
    ));
    let load = format!(
        "Loads `{name}` with your options. It throws `SignatureChanged` if this file is out of date."
    );
    parts.push(comment(&load, "") + "export const load = client.load;\n");
    let run = paragraphs([doc.clone(), Some(format!("Runs `{name}` as its `algal.toml` says."))]);
    parts.push(comment(&run, "") + "export const run = client.run;\n");
    parts.join("\n")
}

struct Writer {
    types: TypeNames,
}

impl Writer {
    fn definition(&self, Definition { symbol, doc, body, .. }: &Definition) -> String {
        let name = self.types.of(symbol);
        let code = match body {
            Body::Record { fields, .. } | Body::Variant { fields, .. } => {
                format!("export interface {name} {}\n", self.object(fields, ""))
            }
            Body::Union { variants } => {
                let variants = || variants.iter().map(|variant| self.types.of(variant));
                Some(format!("export type {name} = {};\n", joined(variants(), " | ")))
                    .filter(|line| line.len() <= WIDTH)
                    .unwrap_or_else(|| {
                        format!("export type {name} =\n  | {};\n", joined(variants(), "\n  | "))
                    })
            }
        };
        comment(doc.as_deref().unwrap_or_default(), "") + &code
    }

    fn tool(&self, Callable { name, doc, parameters, result }: &Callable) -> String {
        let inputs =
            if parameters.is_empty() { "algal.Nothing".into() } else { self.object(parameters, "  ") };
        let doc = comment(doc.as_deref().unwrap_or_default(), "  ");
        format!("{doc}  {}?: algal.Tool<{inputs}, {}>;\n", quoted(name), self.ty(result))
    }

    fn object(&self, fields: &[Field], indent: &str) -> String {
        let inner = format!("{indent}  ");
        let member = |Field { name, doc, ty, optional, default }: &Field| {
            let rule = says_more(ty).then(|| format!("`{ty}`"));
            let default = default.as_ref().map(|it| format!("By default `{}`.", it.canonical()));
            let doc = comment(&paragraphs([doc.clone(), rule, default]), &inner);
            format!("{doc}{inner}{name}{}: {};\n", if *optional { "?" } else { "" }, self.ty(ty))
        };
        format!("{{\n{}{indent}}}", fields.iter().map(member).collect::<String>())
    }

    fn ty(&self, ty: &Declared) -> String {
        self.alternatives(ty).join(" | ")
    }

    fn alternatives(&self, ty: &Declared) -> Vec<String> {
        let one = match ty {
            Declared::Text(_) | Declared::Format(_) | Declared::Cap(_) => "string".into(),
            Declared::OneOf(labels) => return labels.iter().map(|label| quoted(&label.text)).collect(),
            Declared::Number { allowed, .. } if allowed.is_empty() => "number".into(),
            Declared::Number { allowed, .. } => {
                return allowed.iter().map(|number| Value::from(number.0).canonical()).collect();
            }
            Declared::Boolean => "boolean".into(),
            Declared::Json | Declared::Error => "unknown".into(),
            Declared::Record(record) if is_image(record) => "algal.Image".into(),
            Declared::Record(record) => self.types.of(&record.name).into(),
            Declared::Union(union) => self.types.of(&union.name).into(),
            Declared::List { item, .. } => match &self.alternatives(item)[..] {
                [only] => format!("{only}[]"),
                several => format!("({})[]", several.join(" | ")),
            },
            Declared::Optional(inner) if **inner == Declared::Json => "unknown".into(),
            Declared::Optional(inner) => return [self.alternatives(inner), vec!["null".into()]].concat(),
        };
        vec![one]
    }
}

/// Whether the source's type has a rule that TypeScript's cannot show.
fn says_more(ty: &Declared) -> bool {
    let is_bounded = |range: &Range| *range != Range::default();
    match ty {
        Declared::Text(length) => is_bounded(length),
        Declared::Format(_) | Declared::Cap(_) => true,
        Declared::Number { integer, range, allowed } => allowed.is_empty() && (*integer || is_bounded(range)),
        Declared::List { item, unique, length } => *unique || is_bounded(length) || says_more(item),
        Declared::Optional(inner) => says_more(inner),
        Declared::Error
        | Declared::OneOf(_)
        | Declared::Boolean
        | Declared::Json
        | Declared::Record(_)
        | Declared::Union(_) => false,
    }
}

/// A word that starts with `@` would be a tag, such as `@ts-ignore`.
fn comment(text: &str, indent: &str) -> String {
    let plain =
        |line: &String| format!(" {line}").replace("*/", "*\\/").replace(" @", " \\@").replace("*@", "*\\@");
    match &lines(text)[..] {
        [only] if only.is_empty() => String::new(),
        [only] => format!("{indent}/**{} */\n", plain(only)),
        several => {
            let body = several.iter().map(|line| format!("{indent} *{}\n", plain(line).trim_end()));
            format!("{indent}/**\n{}{indent} */\n", body.collect::<String>())
        }
    }
}
