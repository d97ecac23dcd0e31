// The grammar of spec/language.md, for editors. It accepts every valid program, and is lenient
// about the order of declarations and statements so that half-written code keeps its shape.

const OPERATORS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["??"], ["+", "-"], ["*", "/", "%"]];
const PREFIX = OPERATORS.length + 1;
const POSTFIX = PREFIX + 1;
const DOT = choice(".", "?.");

// Tree-sitter reads a word as a keyword wherever that keyword could stand. So each place that
// takes both a name and a contextual keyword has to list the keyword as a name too.
const LIST_FORMS = ["map", "filter", "any", "all", "sort"];
const OPENS_EXPRESSION = [...LIST_FORMS, "fold", "try", "approve", "repeat", "agent"];
const OPENS_STATEMENT = ["yield", "assert"];
const FOLLOWS_EXPRESSION = [
  "answer",
  "expect",
  "route",
  "max_attempts",
  "until",
  "max_rounds",
  "history",
  "ensure",
  "tools",
  "max_turns",
  "within",
];

const names = ($, keywords) => keywords.map((word) => alias(word, $.identifier));
const wordOr = ($, keywords) => choice($.identifier, ...names($, keywords));
const oneOf = (words) => (words.length > 1 ? choice(...words) : words[0]);
const separated = (item, separator) => seq(item, repeat(seq(separator, item)));
const list = (open, item, close) => seq(open, optional(seq(separated(item, ","), optional(","))), close);
const statement = (...parts) => seq(...parts, optional(";"));
const clause = (keyword, name, rule) => seq(keyword, field(name, rule));

// Outranks comments, which could otherwise start inside a string.
const inString = (pattern) => token.immediate(prec(1, pattern));

export default grammar({
  name: "algal",

  word: ($) => $.identifier,

  extras: ($) => [
    /[\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/,
    $.line_comment,
    $.block_comment,
  ],

  supertypes: ($) => [$._expression, $._type],

  // One token of lookahead cannot tell these keywords from names.
  conflicts: ($) => [
    [$._variable, $.try_expression],
    [$._variable, $.repeat_expression],
    [$._variable, $.agent_expression],
    [$._variable, $.yield_statement],
    [$._variable, $.assert_statement],
    [$.parenthesized_expression, $.arguments],
    // After `as text in`, a bracket opens either the labels themselves or an expression.
    [$.allowed_values, $.list],
    [$._expression, $._text],
    [$._expression, $._signed],
    [$._expression, $.negative_number],
  ],

  rules: {
    source_file: ($) =>
      repeat(
        choice(
          $.import_declaration,
          $.record_declaration,
          $.union_declaration,
          $.tool_declaration,
          $.function_declaration,
          $.program_declaration,
          $.test_declaration,
        ),
      ),

    // Declarations

    import_declaration: ($) =>
      statement(
        "import",
        choice(field("name", $.identifier), field("names", $.imported_names)),
        clause("from", "path", $._text),
      ),
    imported_names: ($) => list("{", $.imported_name, "}"),
    imported_name: ($) => seq(field("name", $.identifier), optional(clause("as", "alias", $.identifier))),

    record_declaration: ($) =>
      seq(optional("closed"), clause("record", "name", $._type_name), field("body", $.fields)),
    fields: ($) => list("{", $.field, "}"),
    field: ($) => seq(field("name", $.identifier), clause(":", "type", $._type)),

    union_declaration: ($) => seq(clause("union", "name", $._type_name), field("body", $.variants)),
    variants: ($) => list("{", $.variant, "}"),
    variant: ($) => seq(field("name", $.identifier), optional(field("body", $.fields))),

    tool_declaration: ($) =>
      seq(choice("read", "write"), "tool", $._signature, clause("from", "host_name", $._text)),

    function_declaration: ($) => seq("fn", $._signature, field("body", $.block)),

    program_declaration: ($) => seq("program", $._signature, field("body", $.program_body)),
    _signature: ($) =>
      seq(field("name", $.identifier), field("parameters", $.parameters), clause("->", "result", $._type)),
    parameters: ($) => list("(", $.parameter, ")"),
    parameter: ($) =>
      seq(
        field("name", $.identifier),
        clause(":", "type", $._type),
        optional(clause("=", "default", $._expression)),
      ),
    program_body: ($) => seq("{", repeat(choice($.budget, $._step, $.return_statement)), "}"),

    test_declaration: ($) =>
      seq(
        clause("test", "title", $._text),
        optional(clause("using", "arguments", $._expression)),
        field("body", $.test_body),
      ),
    test_body: ($) => seq("{", repeat(choice($.answer_statement, $.expect_statement)), "}"),

    // Statements

    budget: ($) => seq("budget", list("{", $.limit, "}")),
    limit: ($) => seq(field("name", $.identifier), clause(":", "value", $.number)),

    _step: ($) => choice($.let_statement, $.assert_statement),
    let_statement: ($) =>
      statement(
        clause("let", "name", $.identifier),
        optional(clause(":", "type", $._type)),
        clause("=", "value", $._expression),
      ),
    assert_statement: ($) =>
      statement(clause("assert", "condition", $._expression), clause("else", "message", $._expression)),
    return_statement: ($) => statement("return", $._expression),
    yield_statement: ($) => prec.dynamic(1, statement("yield", $._expression)),

    answer_statement: ($) =>
      statement(
        "answer",
        separated(field("target", $.identifier), "."),
        "with",
        separated(field("reply", choice($.fail, $.wait, $._expression)), ","),
      ),
    fail: () => "fail",
    wait: () => "wait",
    expect_statement: ($) => statement("expect", $._expression),

    // Types

    _type: ($) =>
      choice(
        $.builtin_type,
        $.constrained_type,
        $.named_type,
        $.list_type,
        $.capability_type,
        $.optional_type,
      ),
    builtin_type: () =>
      choice(
        "text",
        "number",
        "integer",
        "boolean",
        "json",
        "digest",
        "name",
        "slug",
        "uri",
        "date",
        "image",
      ),
    constrained_type: ($) =>
      prec.right(1, seq($.builtin_type, choice(seq("in", $.allowed_values), $._range))),
    allowed_values: ($) => list("[", choice($._text, $._signed), "]"),
    _range: ($) => choice(seq($._min, optional($._max)), $._max),
    _min: ($) => clause("min", "min", $._signed),
    _max: ($) => clause("max", "max", $._signed),
    _signed: ($) => choice($.number, $.negative_number),
    negative_number: ($) => seq("-", $.number),
    named_type: ($) => $._type_name,
    _type_name: ($) => alias($.identifier, $.type_identifier),
    list_type: ($) =>
      seq(
        "[",
        $._type,
        "]",
        optional(choice(seq("unique", optional($._range)), seq($._range, optional("unique")))),
      ),
    optional_type: ($) => seq($._type, "?"),
    capability_type: ($) => seq("cap", $._text),

    // Pure expressions

    _expression: ($) =>
      choice(
        $._variable,
        $.string,
        $.multiline_string,
        $.number,
        $.boolean,
        $.null,
        $.parenthesized_expression,
        $.list,
        $.record,
        alias($._statements, $.block),
        $.prefix_expression,
        $.binary_expression,
        $.field_expression,
        $.probability_expression,
        $.index_expression,
        $.function_expression,
        $.list_form,
        $.if_expression,
        $.match_expression,
        $.generate_expression,
        $.agent_expression,
        $.decide_expression,
        $.approve_expression,
        $.call_expression,
        $.each_expression,
        $.inline_each_expression,
        $.repeat_expression,
        $.try_expression,
      ),

    _variable: ($) => wordOr($, [...OPENS_EXPRESSION, ...OPENS_STATEMENT]),
    parenthesized_expression: ($) => seq("(", $._expression, ")"),
    list: ($) => list("[", $._expression, "]"),
    record: ($) => list("{", $.entry, "}"),
    entry: ($) =>
      choice(
        seq(
          field("key", choice(wordOr($, ["let", ...OPENS_STATEMENT]), $._text)),
          clause(":", "value", $._expression),
        ),
        field("value", wordOr($, OPENS_STATEMENT)),
      ),

    block: ($) => choice(seq("{", $._expression, "}"), $._statements),
    _statements: ($) =>
      seq("{", choice($.yield_statement, seq(repeat1($._step), optional($.yield_statement))), "}"),

    prefix_expression: ($) =>
      prec(PREFIX, seq(field("operator", choice("!", "-")), field("operand", $._expression))),
    binary_expression: ($) =>
      choice(
        ...OPERATORS.map((operators, level) =>
          prec.left(
            level + 1,
            seq(
              field("left", $._expression),
              field("operator", oneOf(operators)),
              field("right", $._expression),
            ),
          ),
        ),
      ),
    field_expression: ($) =>
      prec(POSTFIX, seq(field("value", $._expression), clause(DOT, "field", wordOr($, ["probability"])))),
    probability_expression: ($) =>
      prec(
        POSTFIX,
        seq(field("value", $._expression), DOT, "probability", "(", field("label", $._expression), ")"),
      ),
    index_expression: ($) =>
      prec(POSTFIX, seq(field("value", $._expression), "[", field("index", $._expression), "]")),
    function_expression: ($) =>
      seq(field("name", wordOr($, [...OPENS_EXPRESSION, "assert"])), field("arguments", $.arguments)),
    arguments: ($) => list("(", $._expression, ")"),

    list_form: ($) => {
      const items = seq(field("item", $.identifier), clause("in", "items", $._expression));
      const fold = seq(field("accumulator", $.identifier), ",", items, clause("from", "seed", $._expression));
      return prec.right(
        seq(
          choice(seq(choice(...LIST_FORMS), "over", items), seq("fold", "over", fold)),
          clause("using", "body", $._expression),
        ),
      );
    },

    if_expression: ($) =>
      seq(
        clause("if", "condition", $._expression),
        field("consequence", $.block),
        clause("else", "alternative", choice($.block, $.if_expression)),
      ),
    match_expression: ($) => seq(clause("match", "subject", $._expression), field("body", $.arms)),
    arms: ($) => list("{", $.arm, "}"),
    arm: ($) =>
      seq(
        choice(field("label", choice($.identifier, $._text)), "else"),
        clause("=>", "value", $._expression),
      ),

    // Effects

    generate_expression: ($) =>
      prec.right(
        seq(
          clause("generate", "instruction", $._expression),
          clause("using", "context", $._expression),
          repeat($._request_clause),
        ),
      ),
    agent_expression: ($) =>
      prec.right(
        seq(
          clause("agent", "instruction", choice($._expression, ...names($, FOLLOWS_EXPRESSION))),
          clause("using", "context", $._expression),
          repeat($._request_clause),
        ),
      ),
    _request_clause: ($) =>
      prec.right(
        choice(
          clause("as", "type", choice($._type, $.computed_labels)),
          $.history,
          $.ensure,
          $.tools,
          $.turns,
          $.route,
          $.attempts,
        ),
      ),
    computed_labels: ($) => prec.dynamic(-1, prec.right(seq($.builtin_type, prec(1, "in"), $._expression))),
    history: ($) => prec.right(seq("history", $._expression)),
    ensure: ($) =>
      prec.right(seq(clause("ensure", "condition", $._expression), clause("else", "message", $._expression))),
    tools: ($) => seq("tools", list("[", $.offer, "]")),
    offer: ($) => seq(field("callee", $.identifier), optional("unattended")),
    turns: ($) => seq("max_turns", $.number),
    decide_expression: ($) =>
      prec.right(
        seq(
          clause("decide", "question", $._text),
          clause("using", "context", $._expression),
          clause("as", "decision", choice($.choice, $.score, $.noul)),
          optional($._options),
        ),
      ),
    choice: ($) => seq("choice", list("{", $.option, "}")),
    option: ($) => seq(field("label", $.identifier), clause(":", "description", $._text)),
    score: ($) => seq("score", list("{", $._text, "}")),
    noul: () => "noul",
    approve_expression: ($) =>
      prec.right(
        seq(
          clause("approve", "question", $._text),
          clause("using", "context", $._expression),
          repeat(choice($.route, $.deadline)),
        ),
      ),
    deadline: ($) => prec.right(seq("within", $._expression)),
    _options: ($) =>
      prec.right(choice(seq($.route, optional($.attempts)), seq($.attempts, optional($.route)))),
    route: ($) => seq("route", $._text),
    attempts: ($) => seq("max_attempts", $.number),

    call_expression: ($) =>
      prec.right(seq(clause("call", "callee", $.identifier), clause("using", "arguments", $._expression))),
    each_expression: ($) =>
      seq(
        clause("each", "callee", $.identifier),
        clause("over", "parameter", $.identifier),
        clause("in", "items", $._expression),
        clause("using", "arguments", $._expression),
        clause("max_items", "limit", $.number),
      ),
    inline_each_expression: ($) =>
      seq(
        clause("each", "item", $.identifier),
        clause("in", "items", $._expression),
        clause("max_items", "limit", $.number),
        field("body", $.block),
      ),
    repeat_expression: ($) =>
      seq(
        clause("repeat", "state", wordOr($, [...OPENS_STATEMENT, ...FOLLOWS_EXPRESSION])),
        clause("from", "start", $._expression),
        clause("as", "type", $._type),
        clause("until", "condition", $._expression),
        clause("max_rounds", "limit", $.number),
        field("body", $.block),
      ),
    try_expression: ($) =>
      seq(
        clause("try", "body", $.block),
        "catch",
        optional(field("error", $.identifier)),
        field("handler", $.block),
      ),

    // Tokens

    _text: ($) => choice($.string, $.multiline_string),
    string: ($) =>
      seq('"', repeat(choice(alias(inString(/[^"\\\n]+/), $.string_content), $._escape)), inString('"')),
    multiline_string: ($) =>
      seq('"""', repeat(choice(alias(inString(/[^"\\]+|"/), $.string_content), $._escape)), inString('"""')),
    _escape: ($) => choice($.escape_sequence, $.interpolation),
    escape_sequence: () => inString(/\\(["\\/bfnrt]|u[0-9a-fA-F]{4})/),
    interpolation: ($) => seq(inString("\\("), $._expression, ")"),

    number: () => /(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/,
    boolean: () => choice("true", "false"),
    null: () => "null",
    identifier: () => /[A-Za-z_][A-Za-z0-9_]*/,
    line_comment: () => /\/\/[^\n]*/,
    block_comment: () => /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
  },
});
