; In the dialect of nvim-treesitter.

[
  (imported_names)
  (fields)
  (variants)
  (parameters)
  (program_body)
  (test_body)
  (budget)
  (block)
  (arms)
  (choice)
  (score)
  (tools)
  (list)
  (record)
  (arguments)
  (allowed_values)
  (parenthesized_expression)
  (assert_statement)
  (answer_statement)
  (binary_expression)
  (list_form)
  (generate_expression)
  (agent_expression)
  (ensure)
  (decide_expression)
  (approve_expression)
  (call_expression)
  (each_expression)
] @indent.begin

[")" "]" "}"] @indent.branch @indent.end

[(multiline_string) (block_comment)] @indent.auto
