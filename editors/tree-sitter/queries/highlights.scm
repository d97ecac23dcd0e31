; With the capture names of Neovim. Later patterns win.

(identifier) @variable

(parameter name: (identifier) @variable.parameter)
(each_expression parameter: (identifier) @variable.parameter)

(field name: (identifier) @variable.member)
(entry key: (identifier) @variable.member)
(field_expression field: (identifier) @variable.member)
(limit name: (identifier) @variable.member)

(arm label: (identifier) @constant)
(option label: (identifier) @constant)
(variant name: (identifier) @constant)

(import_declaration name: (identifier) @function)
(imported_name (identifier) @function)
(function_declaration name: (identifier) @function)
(tool_declaration name: (identifier) @function)
(program_declaration name: (identifier) @function)
(call_expression callee: (identifier) @function.call)
(offer callee: (identifier) @function)
(each_expression callee: (identifier) @function.call)
(function_expression name: (identifier) @function.call)
((function_expression name: (identifier) @function.builtin)
  (#any-of? @function.builtin
    "abs" "add_days" "ascii_lower" "ascii_trim" "ascii_upper" "ceil" "chunks" "clamp" "concat" "contains"
    "days_between" "digest_of" "drop" "ends_with" "find_all" "flat" "floor" "has" "is_boolean" "is_list" "is_number"
    "is_record" "is_text" "join" "keys" "len" "lines" "lower" "matches" "max" "merge" "min" "parse_json"
    "range" "replace" "reverse" "round" "slice" "sort" "split" "starts_with" "sum" "take" "to_number"
    "to_text" "trim" "unique" "upper" "values" "zip"))
"probability" @function.builtin

(type_identifier) @type
((imported_name (identifier) @type) (#match? @type "^[A-Z]"))
[(builtin_type) "cap" "choice" "score" (noul)] @type.builtin

[(string) (multiline_string)] @string
(escape_sequence) @string.escape
(number) @number
(boolean) @boolean
[(null) (fail) (wait)] @constant.builtin
[(line_comment) (block_comment)] @comment

[
  "budget" "let" "assert" "using" "as" "over" "in" "from" "test" "answer" "with" "expect"
  "generate" "decide" "approve" "call" "route" "max_attempts" "max_items" "max_rounds"
  "agent" "tools" "max_turns" "ensure" "history" "within"
] @keyword
"import" @keyword.import
(import_declaration "from" @keyword.import)
["record" "union"] @keyword.type
["program" "tool" "fn"] @keyword.function
["closed" "read" "write" "unique" "min" "max" "unattended"] @keyword.modifier
["return" "yield"] @keyword.return
["if" "else" "match"] @keyword.conditional
["each" "repeat" "until" "map" "filter" "fold" "any" "all" "sort"] @keyword.repeat
["try" "catch"] @keyword.exception

["||" "&&" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "!" "=" "=>" "->" "?" "??"] @operator
["," ":" ";" "." "?."] @punctuation.delimiter
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(interpolation ["\\(" ")"] @punctuation.special)
