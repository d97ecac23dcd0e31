//! A Mermaid flowchart.

use std::collections::BTreeSet;

use algal_contract::receipt::Status;

use crate::text::{plain, wrapped};
use crate::view::{Category, Diagram, EdgeKind, Graph, Node};

/// Mermaid wraps again whatever is wider.
const COLUMNS: usize = 24;
const MOST_DETAILS: usize = 4;

/// Fill and text are both set, so that they suit each other under any theme.
const STYLES: [(&str, &str); 10] = [
    ("input", "fill:#eef2f6,stroke:#57606a,color:#1f2328"),
    ("pure", "fill:#ffffff,stroke:#8c959f,color:#1f2328"),
    ("model", "fill:#f3ecff,stroke:#6f42c1,stroke-width:3px,color:#1f2328"),
    ("effect", "fill:#fff6dc,stroke:#8a5a00,stroke-width:2px,color:#1f2328"),
    ("tool", "fill:#e2f6f2,stroke:#0b6b5d,stroke-width:2px,color:#1f2328"),
    ("composition", "fill:#eaf3ff,stroke:#0a58b9,color:#1f2328"),
    ("state", "fill:#fdeef5,stroke:#a3306f,color:#1f2328"),
    ("skipped", "fill:#f6f8fa,stroke:#8c959f,stroke-dasharray:5 4,color:#59636e"),
    ("failed", "fill:#ffebe9,stroke:#c01c28,stroke-width:3px,color:#1f2328"),
    ("suspended", "fill:#fff6dc,stroke:#8a5a00,stroke-width:3px,stroke-dasharray:9 3,color:#1f2328"),
];

#[derive(Default)]
struct Writer {
    lines: Vec<String>,
    classes: BTreeSet<&'static str>,
    /// Ids are numbers, because a cell may be called `end` or `graph`.
    ids: usize,
}

impl Diagram {
    /// The flowchart's text.
    pub fn to_mermaid(&self) -> String {
        let mut writer = Writer::default();
        writer.line(0, "flowchart TD".into());
        writer.line(1, format!("accTitle: {}", escape(&plain(&self.title()))));
        writer.line(1, format!("accDescr: {}", self.subtitle()));
        writer.graph(&self.graph, 1);
        for (class, style) in STYLES {
            if writer.classes.contains(class) {
                writer.line(1, format!("classDef {class} {style}"));
            }
        }
        writer.lines.concat()
    }
}

impl Writer {
    fn line(&mut self, depth: usize, text: String) {
        self.lines.push(format!("{}{text}\n", "  ".repeat(depth)));
    }

    fn fresh_id(&mut self) -> String {
        self.ids += 1;
        format!("n{}", self.ids - 1)
    }

    fn graph(&mut self, graph: &Graph, depth: usize) {
        let ids: Vec<String> = graph.nodes.iter().map(|node| self.node(node, depth)).collect();
        for edge in &graph.edges {
            let arrow = match edge.kind {
                EdgeKind::Data => "-->",
                EdgeKind::Guard => "-.->",
                EdgeKind::Failure => "-.-x",
            };
            let caption = label(wrapped(&edge.caption, COLUMNS, 2));
            let caption = if edge.caption.is_empty() { String::new() } else { format!("|{caption}|") };
            self.line(depth, format!("{} {arrow}{caption} {}", ids[edge.from], ids[edge.to]));
        }
    }

    /// A node with groups is a frame around its own box and a frame for each group.
    fn node(&mut self, node: &Node, depth: usize) -> String {
        if node.groups.is_empty() {
            return self.shape(node, depth);
        }
        let frame = self.open_frame("", depth);
        let own = self.shape(node, depth + 1);
        for group in &node.groups {
            let inner = self.open_frame(&group.label, depth + 1);
            self.graph(&group.graph, depth + 2);
            self.line(depth + 1, "end".into());
            self.line(depth + 1, format!("{own} -.-> {inner}"));
        }
        self.line(depth, "end".into());
        frame
    }

    fn open_frame(&mut self, title: &str, depth: usize) -> String {
        let id = self.fresh_id();
        self.line(depth, format!("subgraph {id}[{}]", label(wrapped(title, COLUMNS, 1))));
        self.line(depth + 1, "direction TB".into());
        id
    }

    fn shape(&mut self, node: &Node, depth: usize) -> String {
        let (open, close) = match node.category {
            Category::Input => ("([", "])"),
            Category::Pure => ("[", "]"),
            Category::Model => ("(", ")"),
            Category::Effect => ("{{", "}}"),
            Category::Tool => ("[/", "/]"),
            Category::Composition => ("[[", "]]"),
            Category::State => ("[(", ")]"),
        };
        let outcome = node.outcome.as_ref();
        let status = outcome.map(|outcome| outcome.status).filter(|status| *status != Status::Committed);
        let class = status.map_or(node.category.as_str(), Status::as_str);
        let head = [node.label.clone(), node.marked_head(), node.bound().unwrap_or_default()];
        let failure = outcome.and_then(|outcome| outcome.cause.clone());
        let parts = head.into_iter().chain(node.first_details(MOST_DETAILS));
        let parts = parts.chain(outcome.map(|outcome| outcome.summary())).chain(failure);
        let text = label(parts.flat_map(|part| wrapped(&part, COLUMNS, 5)).collect());
        let id = self.fresh_id();
        self.classes.insert(class);
        self.line(depth, format!("{id}{open}{text}{close}:::{class}"));
        id
    }
}

fn label(lines: Vec<String>) -> String {
    let text = lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("<br/>");
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}

/// A label is read as Mermaid, then as Markdown, then as HTML. An entity code is plain text to all three.
fn escape(line: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in line.char_indices() {
        let before = &line[..at];
        let is_safe = match character {
            // These could start a list or a link.
            '.' | ')' => {
                !before.chars().all(|c| c.is_ascii_digit()) && !before.to_ascii_lowercase().ends_with("www")
            }
            '-' | '+' | '=' => at > 0,
            // Mermaid finds `direction TB` even inside quotes.
            ' ' => !before.ends_with("direction"),
            ':' => line[at + 1..].starts_with(' '),
            ',' | '/' | '?' | '(' | '{' | '}' | '\'' => true,
            // It stands in for entity codes with these.
            'ﬂ' | '¶' => false,
            _ => character.is_ascii_alphanumeric() || !character.is_ascii(),
        };
        // It finds a formula, an icon or a line break even after decoding, unless a word joiner splits it.
        if [("$", '$'), (":", 'f'), ("\\", 'n')]
            .iter()
            .any(|(start, next)| character == *next && before.ends_with(start))
        {
            escaped += "#8288;";
        }
        match is_safe {
            true => escaped.push(character),
            false => escaped += &format!("#{};", u32::from(character)),
        }
    }
    escaped
}
