//! Random programs with no `json`. They are written for a type, but carelessly, so the checker has to sort them.

use fastrand::Rng;

pub(super) const TYPES: &str = r#"
closed record Home { city: text, zip: text? }
record Flat { city: text, zip: text?, floor: integer }
record Person { who: text, nick: text?, age: integer min 0?, home: Home?, mood: text in ["up", "down"] }
union Action { refund { cents: integer }, reply { body: text, by: Person? }, escalate }
fn called(person: Person) -> text { person.nick ?? person.who }
fn moved(home: Home, zip: text? = null) -> Home { { city: home.city, zip } }
fn cost(action: Action) -> integer { match action { refund => action.cents, else => 0 } }
"#;

pub(super) const ECHO: &str = r#"import { Person } from "./types.algal"
program echo(person: Person, count: integer min 0 = 1) -> Person { budget { max_agent_calls: 0 } return person }"#;

/// Each as source spells it.
const ALL: [&str; 19] = [
    "text",
    "text?",
    MOOD,
    "date",
    "number",
    "number?",
    "integer",
    COUNT,
    "boolean",
    "Home",
    "Home?",
    "Flat",
    "Person",
    "Action",
    "[text]",
    "[text?]",
    "[integer]",
    "[Person]",
    "[Person] min 1",
];
const MOOD: &str = r#"text in ["up", "down"]"#;
const COUNT: &str = "integer min 0";

/// By type, ways to write a value. `<T>` is any value of T, `@` the type itself, `*` one other type throughout,
/// and `$` a new name.
fn forms(ty: &str) -> &'static [&'static str] {
    match ty {
        "text" => &[
            "<text> + <text>",
            "<text?> ?? <text>",
            "<Person>.who",
            "called(<Person>)",
            "upper(<text>)",
            "<MOOD>",
            r#""\(<*>)""#,
            r#"join(<[text]>, "-")"#,
            "<Home>.city",
            r#"<Home>["city"]"#,
            "slice(<text>, 0, <integer>)",
            "<date>",
            "{ let $ = <text?> yield if $ != null { $ + $ } else { <text> } }",
            "{ let $ = <Person> yield if $.home == null || $.home.zip == null { <text> } else { $.home.zip } }",
            "{ let $ = <Action> yield match $ { reply => $.body, else => $.kind } }",
            "{ let $ = <text?> assert $ != null else \"none\" yield $ }",
            "fold over $, $_ in <[text]> from \"\" using $ + $_",
        ],
        "text?" => &[
            "<Person>.nick",
            "<Person>.home?.city",
            "<Home?>?.zip",
            "<text>",
            "<Action>?.body",
            "<Home>[<text>]",
            "fold over $, $_ in <[text]> from null using $ ?? $_",
            "merge(<Home>, { zip: <text?> }).zip",
        ],
        MOOD => &["<Person>.mood"],
        "date" => &["add_days(<date>, <integer>)"],
        "number" => &[
            "<number> / <number>",
            "<number?> ?? <number>",
            "<integer>",
            "-<number>",
            "max(<number>, <number>)",
        ],
        "number?" => &["to_number(<text>)", "<Person>.age", "<number>"],
        "integer" => &[
            "<integer> - <integer>",
            "<integer> * <integer>",
            "<integer> % <integer>",
            "floor(<number>)",
            "<COUNT>",
            "sum(<[integer]>)",
            "cost(<Action>)",
            "days_between(<date>, <date>)",
            "<Flat>.floor",
            "(fold over $, $_ in <[integer]> from { sum: 0, seen: [] } using { sum: $.sum + $_, seen: concat($.seen, [$_]) }).sum",
        ],
        COUNT => &[
            "len(<text>)",
            "len(<[Person]>)",
            "abs(<integer>)",
            "max(0, <integer>)",
            "<Person>.age ?? <COUNT>",
            "<COUNT> + 1",
        ],
        "boolean" => &[
            "<*> == <*>",
            "<number> < <number>",
            "<text> < <text>",
            "!<boolean>",
            "<boolean> && <boolean>",
            "contains(<text>, <text>)",
            "contains(<[text]>, <text>)",
            r#"matches(<text>, "a+")"#,
            "any over $ in <[Person]> using $.nick != null && len($.nick) > 1",
        ],
        "Home" => &[
            "{ city: <text>, zip: <text?> }",
            "{ city: <text> }",
            "<Home?> ?? <Home>",
            "moved(<Home>)",
            "moved(<Home>, <text?>)",
            "merge(<Home>, { zip: <text?> })",
        ],
        "Home?" => &["<Person>.home", "<Home>", "<Action>?.by?.home"],
        "Flat" => {
            &["merge(<Home>, { floor: <integer> })", "{ city: <text>, zip: <Flat>.zip, floor: <integer> }"]
        }
        "Person" => &[
            "{ who: <text>, nick: <text?>, home: <Home?>, mood: <MOOD> }",
            "merge(<Person>, { age: <COUNT> })",
            "<[Person] min 1>[0]",
            "zip(<[text]>, <[Person]>)[0][1]",
        ],
        "Action" => {
            &[r#"{ kind: "refund", cents: <integer> }"#, r#"{ kind: "reply", body: <text>, by: <Person> }"#]
        }
        "[text]" => &[
            "lines(<text>)",
            "chunks(<text>, 2)",
            "filter over $ in <[text?]> using $ != null",
            "values(<Home>)",
            "map over $ in concat(<[text]>, <[text]>) using $ + $",
            "keys(<Person>)",
            "[<text>, <text>]",
        ],
        "[text?]" => &["map over $ in <[Person]> using $.nick", "[<text?>, <text>]"],
        "[integer]" => &["range(<integer>)", "map over $ in flat([<[text]>, <[text]>]) using len($)"],
        "[Person]" => {
            &["take(<[Person]>, <COUNT>)", "sort over $ in <[Person]> using $.age", "<[Person] min 1>"]
        }
        _ => &["[<Person>]", "concat(<[Person]>, [<Person>])", "reverse(<[Person] min 1>)"],
    }
}

const BRANCHES: [&str; 4] = [
    "if <boolean> { <@> } else { <@> }",
    "match <MOOD> { up => <@>, down => <@> }",
    "{ held: <@> }.held",
    "[<@>, <@>][1]",
];

fn literals(ty: &str) -> &'static [&'static str] {
    match ty {
        "text" => &["\"a b\"", "\"\""],
        "text?" | "number?" | "Home?" => &["null"],
        "date" => &["\"2024-02-29\""],
        "number" => &["0.5", "2"],
        "integer" => &["3", "-2"],
        COUNT => &["0", "1"],
        "boolean" => &["true", "false"],
        "[text]" | "[text?]" | "[integer]" | "[Person]" => &["[]"],
        _ => &[],
    }
}

/// What a careless author might write in its place.
fn mistaken_for(ty: &str) -> &'static [&'static str] {
    match ty {
        "text" => &["text?", "number", "[text]"],
        MOOD | "date" => &["text"],
        "number" => &["number?", "text"],
        "integer" => &["number"],
        COUNT => &["integer"],
        "Home" => &["Home?", "Flat"],
        "Flat" | "Person" | "Action" => &["Home"],
        "[text]" => &["[text?]", "[integer]"],
        "[Person] min 1" => &["[Person]"],
        _ => &["text", "boolean"],
    }
}

pub(super) struct Writer<'a> {
    random: &'a mut Rng,
    /// The names in scope, with the types that they were written for.
    names: Vec<(String, &'static str)>,
    count: usize,
}

impl Writer<'_> {
    pub(super) fn program(random: &mut Rng) -> String {
        let mut writer = Writer { random, names: Vec::new(), count: 0 };
        // Every type has a parameter or a literal to end on.
        let (needed, others): (Vec<_>, Vec<_>) = ALL.into_iter().partition(|ty| literals(ty).is_empty());
        let given = needed.into_iter().chain(others.into_iter().filter(|_| writer.random.bool())).take(16);
        writer.names = given.enumerate().map(|(index, ty)| (format!("p{index}"), ty)).collect();
        let parameters: Vec<_> = writer.names.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let statements: String = (0..writer.random.usize(..3)).map(|_| writer.statement()).collect();
        let result = writer.any_type();
        format!(
            "import {{ Home, Flat, Person, Action, called, moved, cost }} from \"./types.algal\"\n\
             import echo from \"./echo.algal\"\n\
             program p({}) -> {result} {{\nbudget {{ max_agent_calls: 64 }}\n{statements}return {}\n}}",
            parameters.join(", "),
            writer.effect(result),
        )
    }

    fn any_type(&mut self) -> &'static str {
        ALL[self.random.usize(..ALL.len())]
    }

    fn statement(&mut self) -> String {
        let ty = self.any_type();
        let (value, name) = (self.effect(ty), format!("v{}", self.names.len()));
        self.names.push((name.clone(), ty));
        format!("let {name} = {value}\n")
    }

    fn effect(&mut self, ty: &'static str) -> String {
        let form = match (self.random.u8(..9), ty) {
            (0, _) => format!("generate <text> using <*> as {ty}"),
            (1, _) => format!("if <boolean> {{ generate \"Go.\" using 1 as {ty} }} else {{ <@> }}"),
            (2, _) => "try { <@> } catch { <@> }".into(),
            (3, _) => format!(
                "{{ let $ = repeat $_ from <@> as {ty} until <boolean> max_rounds 2 {{ <@> }} yield $.value }}"
            ),
            (4 | 5, "Person") => "call echo using { person: <Person>, count: <COUNT> }".into(),
            (4 | 5, "[Person]") => "each echo over person in take(<[Person]>, 4) using {} max_items 4".into(),
            (4 | 5, "[text?]") => "each $ in take(<[Person]>, 4) max_items 4 { $.nick }".into(),
            (6, _) => {
                "{ let $ = <Action> yield match $ { refund => try { <@> } catch { <@> }, else => <@> } }"
                    .into()
            }
            _ => "<@>".into(),
        };
        self.filled(&form, ty, 2)
    }

    fn value(&mut self, meant: &'static str, depth: usize) -> String {
        let ty =
            if self.random.u8(..25) == 0 { *self.random.choice(mistaken_for(meant)).unwrap() } else { meant };
        if depth > 0 && self.random.u8(..5) > 0 {
            let among = if self.random.u8(..4) == 0 { &BRANCHES } else { forms(ty) };
            let form = *self.random.choice(among).unwrap();
            return format!("({})", self.filled(form, ty, depth - 1));
        }
        let names = self.names.iter().filter(|(_, known)| *known == ty).map(|(name, _)| name.as_str());
        let leaves: Vec<&str> = names.clone().chain(names).chain(literals(ty).iter().copied()).collect();
        self.random.choice(leaves).unwrap().to_owned()
    }

    fn filled(&mut self, form: &str, own: &'static str, depth: usize) -> String {
        self.count += 1;
        let (form, other) = (form.replace('$', &format!("n{}", self.count)), self.any_type());
        let (mut text, mut rest) = (String::new(), form.as_str());
        while let Some(start) =
            rest.match_indices('<').map(|(at, _)| at).find(|at| !rest[at + 1..].starts_with(' '))
        {
            let end = start + rest[start..].find('>').unwrap();
            let ty = match &rest[start + 1..end] {
                "@" => own,
                "*" => other,
                "MOOD" => MOOD,
                "COUNT" => COUNT,
                written => ALL.into_iter().find(|ty| *ty == written).unwrap(),
            };
            text = text + &rest[..start] + &self.value(ty, depth);
            rest = &rest[end + 1..];
        }
        text + rest
    }
}
