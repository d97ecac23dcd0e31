//! Whole constructs, with tab stops.

use algal_syntax::SyntaxKind as K;

use super::{CompletionKind, Offers};
use crate::layout;

/// Its first words, what it is for, and its text.
#[derive(Clone, Copy)]
pub(super) struct Snippet(&'static str, &'static str, &'static str);

pub(super) const LET: Snippet = Snippet("let", "give a value a name", "let ${1:name} = ${2:value}");
pub(super) const ASSERT: Snippet =
    Snippet("assert", "fail the run unless this holds", r#"assert ${1:condition} else "${2:message}""#);
pub(super) const BUDGET: Snippet = Snippet("budget", "limit a run", "budget { max_agent_calls: ${1:1} }");
pub(super) const ANSWER: Snippet = Snippet("answer", "script an effect", "answer ${1:name} with ${2:value}");
pub(super) const EXPECT: Snippet = Snippet("expect", "check the run", "expect ${1:result}");
pub(super) const EXPECT_OF_FUNCTION: Snippet = Snippet("expect", "check a value", "expect ${1:condition}");
pub(super) const TEST: Snippet =
    Snippet("test", "declare a test", "test \"${1:title}\" using { $2 } {\n\texpect ${3:result}\n}");
pub(super) const TEST_OF_FUNCTION: Snippet =
    Snippet("test", "declare a test", "test \"${1:title}\" {\n\texpect ${2:condition}\n}");
pub(super) const CAP: Snippet = Snippet("cap", "a capability", r#"cap "${1:class}""#);
pub(super) const IF: Snippet =
    Snippet("if", "choose by a condition", "if ${1:condition} { ${2:value} } else { ${3:other} }");

pub(super) const UNATTENDED: Snippet = Snippet("unattended", "write without asking a person", "unattended");

/// The clauses that are more than their keyword.
const CLAUSES: &[Snippet] = &[
    Snippet("ensure", "check the answer, which is `it`", r#"ensure ${1:condition} else "${2:message}""#),
    Snippet("history", "the conversation so far", "history ${1:turns}"),
    Snippet("tools", "what the model may call", "tools [$1]"),
    Snippet("max_turns", "limit the model's turns", "max_turns ${1:6}"),
    Snippet("within", "be false after this time", r#"within "${1:48h}""#),
];

pub(super) const DECLARATIONS: &[(K, Snippet)] = &[
    (
        K::Import,
        Snippet("import", "use another program", r#"import ${1:name} from "${2:./}${1:name}.algal""#),
    ),
    (K::RecordDecl, Snippet("record", "declare a type", "record ${1:Name} { ${2:field}: ${3:text} }")),
    (
        K::RecordDecl,
        Snippet(
            "closed record",
            "declare a type that refuses other fields",
            "closed record ${1:Name} { ${2:field}: ${3:text} }",
        ),
    ),
    (
        K::Program,
        Snippet(
            "program",
            "declare the program",
            "program ${1:main}(${2:input}: ${3:text}) -> ${4:text} {\n\tbudget { max_agent_calls: ${5:1} }\n\n\treturn ${2:input}$0\n}",
        ),
    ),
];

pub(super) const EXTENDED_DECLARATIONS: &[(K, Snippet)] = &[
    // The path comes first, as completion of the names needs it.
    (
        K::Import,
        Snippet(
            "import { }",
            "use another file's declarations",
            r#"import { ${2:Name} } from "${1:./types.algal}""#,
        ),
    ),
    (
        K::UnionDecl,
        Snippet(
            "union",
            "declare a type with variants",
            "union ${1:Name} { ${2:first} { ${3:field}: ${4:text} }, ${5:second} }",
        ),
    ),
    (
        K::FunctionDecl,
        Snippet(
            "fn",
            "declare a function",
            "fn ${1:name}(${2:input}: ${3:text}) -> ${4:text} {\n\t${2:input}$0\n}",
        ),
    ),
    (
        K::ToolDecl,
        Snippet(
            "read tool",
            "declare a tool that only looks",
            r#"read tool ${1:name}(${2:input}: ${3:text}) -> ${4:Result} from "${5:host.name.v1}""#,
        ),
    ),
    (
        K::ToolDecl,
        Snippet(
            "write tool",
            "declare a tool that changes something",
            r#"write tool ${1:name}(${2:input}: ${3:text}) -> ${4:Result} from "${5:host.name.v1}""#,
        ),
    ),
];

pub(super) const EFFECTS: &[Snippet] = &[
    Snippet("generate", "ask a model for a value", r#"generate "${1:instruction}" using ${2:context}"#),
    Snippet(
        "decide",
        "ask a model to choose",
        "decide \"${1:question}\" using ${2:context} as choice {\n\t${3:yes}: \"${4:description}\",\n\t${5:no}: \"${6:description}\",\n}",
    ),
    // The callee's own completion writes the rest.
    Snippet("call", "run a program or a tool", "call"),
];

/// Strict mode has only this `each`. The callee's own completion writes the rest.
pub(super) const EACH_OVER: Snippet = Snippet("each", "run a program for each item", "each");

pub(super) const EXTENDED_EFFECTS: &[Snippet] = &[
    Snippet(
        "each",
        "run a block for each item",
        "each ${1:item} in ${2:items} max_items ${3:8} {\n\t${4:value}\n}",
    ),
    Snippet(
        "agent",
        "let a model choose among tools",
        r#"agent "${1:instruction}" using ${2:context} tools [${3:tool}] max_turns ${4:6}"#,
    ),
    Snippet("approve", "ask a person", r#"approve "${1:question}" using ${2:proposal}"#),
    Snippet("try", "fall back after a failure", "try {\n\t${1:value}\n} catch {\n\t${2:fallback}\n}"),
    Snippet(
        "repeat",
        "run a block until a condition holds",
        "repeat ${1:last} from ${2:start} as ${3:text} until ${4:condition} max_rounds ${5:3} {\n\t${6:value}\n}",
    ),
];

pub(super) const PURE_FORMS: &[Snippet] = &[
    IF,
    Snippet("match", "choose by a label", "match ${1:subject} {\n\t$0\n}"),
    Snippet("map over", "a value for each item", "map over ${1:item} in ${2:items} using ${3:value}"),
    Snippet("filter over", "the items that pass", "filter over ${1:item} in ${2:items} using ${3:condition}"),
    Snippet(
        "fold over",
        "one value from all items",
        "fold over ${1:total}, ${2:item} in ${3:items} from ${4:0} using ${5:value}",
    ),
];

pub(super) const EXTENDED_PURE_FORMS: &[Snippet] = &[
    Snippet("any over", "whether one item passes", "any over ${1:item} in ${2:items} using ${3:condition}"),
    Snippet("all over", "whether every item passes", "all over ${1:item} in ${2:items} using ${3:condition}"),
    Snippet(
        "sort over",
        "the items in the order of a key",
        "sort over ${1:item} in ${2:items} using ${3:key}",
    ),
];

pub(super) const DECISION_FORMS: &[Snippet] = &[
    Snippet(
        "choice",
        "one of several labels",
        "choice {\n\t${1:yes}: \"${2:description}\",\n\t${3:no}: \"${4:description}\",\n}",
    ),
    Snippet("score", "a place on a scale", r#"score { "${1:low}", "${2:high}" }"#),
    Snippet("noul", "the probability of yes", "noul"),
];

impl Offers<'_> {
    /// Offers constructs that strict mode refuses, unless it is on.
    pub(super) fn extensions(&mut self, snippets: &[Snippet]) -> Option<()> {
        self.snippets(if self.allows_extensions() { snippets } else { &[] })
    }

    pub(super) fn clause(&mut self, keyword: K) -> Option<()> {
        let word = keyword.text().filter(|word| self.found.iter().all(|other| other.label != *word))?;
        match CLAUSES.iter().find(|Snippet(label, ..)| *label == word) {
            Some(snippet) => self.snippets(&[*snippet]),
            None => self.keywords(&[word]),
        }
    }

    pub(super) fn snippets(&mut self, snippets: &[Snippet]) -> Option<()> {
        // Before more text on its line, the word is the head of a construct that is there already.
        let line = self.text[self.range.end().into()..].lines().next().unwrap_or_default();
        let is_head = layout::next(&self.token).is_some_and(|next| {
            let gap = usize::from(next.text_range().start() - self.token.text_range().end());
            let is_operand =
                matches!(next.kind(), K::Ident | K::String | K::StringStart | K::Number | K::LBracket);
            gap < line.len() && (is_operand || next.kind() == K::OverKw)
        });
        for Snippet(label, purpose, text) in snippets {
            let text = Some(text.to_string()).filter(|text| !is_head && text != label);
            let kind = if text.is_some() { CompletionKind::Snippet } else { CompletionKind::Keyword };
            self.offer(kind, *label).detail(purpose.to_string()).snippet(text);
        }
        Some(())
    }
}

/// The tab stop that `index` others come before.
pub(super) fn stop(index: usize, text: &str) -> String {
    format!("${{{}:{}}}", index + 1, escaped(text))
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}")
}
