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

local SHARED = [[
import { Invoice, total as sum_of, } from "./types.algal"
union Action { refund { date: date?, lines: [Line] min 1 unique }, escalate }
fn label(fn: json = { a: [f(date)], b: 1 }, due: date = "") -> date? {
  assert (fn?.size ?? 0) > 0
    else "empty"
  let a = { assert x > 0 else "no" yield x }
  let b = { assert(y) else "no" yield union }
  yield if assert { assert(z) } else { assert - 1 }
}
]]

local SHARED_GROUPS = {
  ["Invoice"] = "Type",
  ["total"] = "Function",
  ["as sum"] = "Keyword",
  ["from"] = "Keyword",
  ["union A"] = "Keyword",
  ["Action"] = "Type",
  ["refund"] = "Constant",
  ["date:"] = "Identifier",
  ["date?,"] = "Type",
  ["min"] = "StorageClass",
  ["unique"] = "StorageClass",
  ["escalate"] = "Constant",
  ["fn label"] = "Keyword",
  ["label"] = "Function",
  ["fn:"] = "Identifier",
  ["f(date"] = "Function",
  ["date)"] = "",
  ["date ="] = "Type",
  ["date? {"] = "Type",
  ["assert (fn"] = "Keyword",
  ["fn?"] = "",
  [".size"] = "Operator",
  ["size"] = "Identifier",
  ["??"] = "Operator",
  ["assert x"] = "Keyword",
  ["assert(y"] = "Keyword",
  ["union }"] = "",
  ["assert {"] = "",
  ["assert(z"] = "Function",
  ["assert - 1"] = "",
}

local DIALOGUE = [[
program main(image: image, history: json) -> text {
  let a = agent "Help." using agent tools [find, refund unattended] max_turns 6
  let b = generate a using history history turns as text in labels
    ensure it != "" else "Empty."
  let c = agent prompt using { within, ensure } history [first]
  let e = generate a using b history history ensure true else ""
  let d = if history { tools[0] } else { ensure - 1 }
  return approve "Send?" using image within "48h"
}
]]

local DIALOGUE_GROUPS = {
  ["image:"] = "Identifier",
  ["image,"] = "Type",
  ['agent "'] = "Keyword",
  ["agent tools"] = "",
  ["tools [find"] = "Keyword",
  ["refund"] = "Function",
  ["unattended"] = "StorageClass",
  ["max_turns"] = "Keyword",
  ["history history"] = "",
  ["history turns"] = "Keyword",
  ["history ensure"] = "",
  ["ensure true"] = "Keyword",
  ["labels"] = "",
  ["ensure it"] = "Keyword",
  ["agent prompt"] = "Keyword",
  ["within,"] = "",
  ["ensure }"] = "",
  ["history [first"] = "Keyword",
  ["history {"] = "",
  ["tools[0"] = "",
  ["ensure - 1"] = "",
  ["image within"] = "",
  ['within "'] = "Keyword",
}

---@param source string
---@param groups table<string, string>
local function check(source, groups)
  t.open({ ["main.algal"] = source })
  for text, group in pairs(groups) do
    t.go_to(text)
    local id = vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1)
    t.equal(id > 0 and vim.api.nvim_get_hl(0, { id = id }).link or "", group, text)
  end
end

return {
  {
    "a word is a keyword only in its place",
    function()
      check(SOURCE, GROUPS)
    end,
  },
  {
    "so it is in imports, unions, functions and assertions",
    function()
      check(SHARED, SHARED_GROUPS)
    end,
  },
  {
    "so it is in agents, conditions, conversations and deadlines",
    function()
      check(DIALOGUE, DIALOGUE_GROUPS)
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
