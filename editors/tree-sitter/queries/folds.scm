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
  (multiline_string)
  (block_comment)
] @fold

(import_declaration)+ @fold
