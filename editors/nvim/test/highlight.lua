local t = require("support")

local SOURCE = [[
closed record Note { from: text max 9, name: name, tags: [slug] unique }
program main(map: [Note], try: boolean) -> integer {
  let all = map over x in map using x.text // why
  let a = if try { "say \"\(upper(")")) // no" } else { name }
  let b = try { yield 1.5e3 } catch error { approve "Go?" using approve }
  return """
    a "let" here
    """ + null
}
test "t" { answer b with fail expect answer == 1 }
]]

--- Text in the source, and the group of its first character.
local GROUPS = {
  ["closed"] = "Keyword",
  ["Note {"] = "Type",
  ["from:"] = "Identifier",
  ["text max"] = "Type",
  ["max 9"] = "StorageClass",
  ["name:"] = "Identifier",
  ["name,"] = "Type",
  ["unique"] = "StorageClass",
  ["main"] = "Function",
  ["boolean"] = "Type",
  ["integer"] = "Type",
  ["all ="] = "",
  ["map over"] = "Repeat",
  ["map using"] = "",
  ["text //"] = "Identifier",
  ["why"] = "Comment",
  ['try { "'] = "",
  ['\\"'] = "SpecialChar",
  ["upper"] = "Function",
  ["// no"] = "String",
  ["else"] = "Conditional",
  ["name }"] = "",
  ["try { yield"] = "Exception",
  ["yield"] = "Keyword",
  ["e3"] = "Number",
  ["catch"] = "Exception",
  ['approve "'] = "Keyword",
  ["approve }"] = "",
  ['let" here'] = "String",
  ["null"] = "Constant",
  ["answer b"] = "Keyword",
  ["with"] = "Keyword",
  ["expect"] = "Keyword",
  ["answer =="] = "",
}

return {
  {
    "a word is a keyword only in its place",
    function()
      t.open({ ["main.algal"] = SOURCE })
      for text, group in pairs(GROUPS) do
        t.go_to(text)
        local id = vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1)
        t.equal(id > 0 and vim.api.nvim_get_hl(0, { id = id }).link or "", group, text)
      end
    end,
  },
  {
    "gcc comments a line",
    function()
      t.open({ ["main.algal"] = "  let a = 1\n" })
      t.type("gcc")
      t.equal(t.text(), "  // let a = 1\n")
    end,
  },
}
