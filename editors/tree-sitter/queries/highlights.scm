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

(import_declaration name: (identifier) @function)
(tool_declaration name: (identifier) @function)
(program_declaration name: (identifier) @function)
(call_expression callee: (identifier) @function.call)
(each_expression callee: (identifier) @function.call)
(function_expression name: (identifier) @function.builtin)
"probability" @function.builtin

(type_identifier) @type
[(builtin_type) "cap" "choice" "score" (noul)] @type.builtin

[(string) (multiline_string)] @string
(escape_sequence) @string.escape
(number) @number
(boolean) @boolean
[(null) (fail) (wait)] @constant.builtin
[(line_comment) (block_comment)] @comment

[
  "budget" "let" "using" "as" "over" "in" "from" "test" "answer" "with" "expect"
  "generate" "decide" "approve" "call" "route" "max_attempts" "max_items" "max_rounds"
] @keyword
"import" @keyword.import
(import_declaration "from" @keyword.import)
"record" @keyword.type
["program" "tool"] @keyword.function
["closed" "read" "write" "unique" "min" "max"] @keyword.modifier
["return" "yield"] @keyword.return
["if" "else" "match"] @keyword.conditional
["each" "repeat" "until" "map" "filter" "fold" "any" "all" "sort"] @keyword.repeat
["try" "catch"] @keyword.exception

["||" "&&" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "!" "=" "=>" "->" "?"] @operator
["," ":" ";" "."] @punctuation.delimiter
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(interpolation ["\\(" ")"] @punctuation.special)
