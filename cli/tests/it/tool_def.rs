//! What `algal tool-def` tells a model about a program.

use algal_contract::value;

use crate::sandbox::{Sandbox, at, pure, text_at};

const ORDER: &str = "record Line {
  /// How many.
  count: integer,
  /// Anything else.
  extra: json,
  // Ask finance.
  price: number,
}

// Rewrite this.
/// Places an order.
///
/// It cannot be undone.
// algal: allow(unused-parameter)
program order(
  /// The address.
  Ship_To: text,
  lines: [Line],
) -> text {
  budget { max_agent_calls: 0 }
  return Ship_To
}
";

#[test]
fn three_slashes_describe_the_program_its_parameters_and_their_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", ORDER.replace('\n', "\r\n"));
    let tool = sandbox.run("algal tool-def p.algal --format anthropic", 0).json();
    assert_eq!(text_at(&tool, "description"), "Places an order.\n\nIt cannot be undone.");
    let ports = at(&tool, "input_schema.properties");
    assert_eq!(at(&ports, "ship-to"), value!({ "type": "string", "description": "The address." }));
    assert_eq!(
        at(&ports, "lines.items.properties"),
        value!({
            "count": { "type": "integer", "description": "How many." },
            "extra": { "description": "Anything else." },
            "price": { "type": "number" },
        })
    );
    let openai = sandbox.run("algal tool-def p.algal", 0).json();
    assert_eq!(at(&openai, "function.description"), at(&tool, "description"));
}

#[test]
fn other_comments_are_not_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("p.algal", format!("////////\n// Rewrite this.\n{}", pure("() -> json", "1")));
    assert_eq!(text_at(&sandbox.run("algal tool-def p.algal", 0).json(), "function.description"), "p");
}
