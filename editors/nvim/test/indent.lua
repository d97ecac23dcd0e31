local t = require("support")

local TYPED = [[
program main(note: text) -> text {
  budget { max_agent_calls: 1 }
  let kind = decide "Which ( kind?"
    using note
    as choice {
      a: "A",
    }
  let sum = 1
    + 2
  return if kind.confidence > 0.5
    && sum > 1 {
    "sure"
  } else {
    "unsure"
  }
}
test "t" {
  answer kind with
    1,
    2
  expect true
}
]]

local SHARED = [[
import {
  Invoice,
  total as sum_of,
} from "./types.algal"
union Action {
  refund {
    order: text?
  },
  escalate,
}
fn label(
  invoice: Invoice,
  locale: text = "en",
) -> text {
  let po: text? = invoice.order
    ?.number
  assert sum_of(invoice) > 0
    else "Nothing is due."
  assert locale != "" else
    "No locale."
  let known = po ??
    invoice.vendor
  yield known
    ?? "none"
}
fn one() -> number { 1 }
]]

local DIALOGUE = [[
program main(ticket: text) -> text {
  let reply = agent "Help." using ticket
    tools [
      find,
      refund unattended,
    ]
    max_turns 6
    ensure it != ""
      else "Say something."
    history turns
  return reply
}
]]

local ENCLOSED = [[
program main() -> text {
  /* a { in
       a comment */
  let a = """
        deep { \(f(")"))
      """
  return a
}
]]

return {
  {
    "lines fall into place as they are typed",
    function()
      t.open({ ["main.algal"] = "" })
      t.type("i" .. vim.trim(TYPED):gsub("\n *", "<CR>") .. "<Esc>")
      t.equal(t.text(), TYPED)
    end,
  },
  {
    "so do those of imports, unions, functions and assertions",
    function()
      t.open({ ["main.algal"] = "" })
      t.type("i" .. vim.trim(SHARED):gsub("\n *", "<CR>") .. "<Esc>")
      t.equal(t.text(), SHARED)
      t.type("gg=G")
      t.equal(t.text(), SHARED)
    end,
  },
  {
    "so do the clauses of an agent",
    function()
      t.open({ ["main.algal"] = "" })
      t.type("i" .. vim.trim(DIALOGUE):gsub("\n *", "<CR>") .. "<Esc>")
      t.equal(t.text(), DIALOGUE)
    end,
  },
  {
    "strings and comments are left alone",
    function()
      t.open({ ["main.algal"] = ENCLOSED })
      t.type("gg=G")
      t.equal(t.text(), ENCLOSED)
    end,
  },
  {
    "the examples and the library are indented as the formatter has them",
    function()
      local paths = vim.fs.find(function(name)
        return vim.endswith(name, ".algal")
      end, { path = vim.env.ALGAL_REPO .. "/examples", type = "file", limit = math.huge })
      vim.list_extend(paths, vim.fn.globpath(vim.env.ALGAL_REPO, "stdlib/**/*.algal", true, true))
      assert(#paths > 20, "the programs have moved")
      local differences = {}
      for _, path in ipairs(paths) do
        t.open({ ["main.algal"] = table.concat(vim.fn.readfile(path), "\n") })
        t.equal(vim.system({ "algalc", "fmt", vim.api.nvim_buf_get_name(0) }):wait().code, 0, path)
        vim.cmd("silent edit!")
        for number, line in
          ipairs(vim.fn.getline(1, "$") --[[@as string[] ]])
        do
          local indent = require("algal.indent").get(number)
          if line ~= "" and indent >= 0 and indent ~= vim.fn.indent(number) then
            table.insert(differences, ("%s:%d: %d columns for %q"):format(path, number, indent, line))
          end
        end
      end
      assert(#differences == 0, table.concat(differences, "\n"))
    end,
  },
}
