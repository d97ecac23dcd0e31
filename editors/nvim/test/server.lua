local t = require("support")

local TITLE = "--it's $(echo 1) `echo 2`; 100% | #"

local MAIN = ([[
import greet from "./greet.algal"

program main(person: text) -> text {
  budget { max_agent_calls: 0 }

  let greeting = call greet using { who: person }
  return greeting
}

test "%s" using { person: "Ada" } {
  expect result == "Hello, Ada"
}

test "another" using { person: "Bo" } {
  expect result == "Hello, Bo"
}
]]):format(TITLE)

local GREET = [[
program greet(who: text) -> text {
  budget { max_agent_calls: 0 }

  return "Hello, " + who
}
]]

local TYPES = [[
record Note { author: text }

union Action { reply { body: text, note: Note? }, escalate }

/// Says what to do.
fn summary(action: Action) -> text { action?.body ?? "none" }

test "sums up" {
  expect summary({ kind: "escalate" }) == "none"
}
]]

local DESK = [[
import { Action, summary } from "./types.algal"

program desk(action: Action) -> text {
  budget { max_agent_calls: 0 }

  return match action { reply => action.body, escalate => summary(action) }
}
]]

local RULES = [[
% What does a change reach?
affected(S):-changed(hard,T).
?- affected(S).
]]

vim.lsp.enable("algal")

---@return vim.lsp.Client
local function attached_client()
  t.wait_for("the server", function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

---@return vim.lsp.Client client
---@return string folder
local function open_project()
  local folder = t.open({ ["algal.toml"] = "", ["main.algal"] = MAIN, ["greet.algal"] = GREET })
  return attached_client(), folder
end

---@param opened? string
---@return vim.lsp.Client client
---@return string folder
local function open_desk(opened)
  local folder = t.open({ ["algal.toml"] = "", ["main.algal"] = DESK, ["types.algal"] = TYPES }, opened)
  return attached_client(), folder
end

---@param client vim.lsp.Client
---@param method string
local function ask_at_cursor(client, method)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return assert(client:request_sync(method, params, t.PATIENCE_MS, 0)).result
end

---@return vim.Diagnostic[]
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

--- Runs the first lens with a command, and waits for some text in its terminal.
---@param client vim.lsp.Client
---@param name string
---@param expected string
local function run_lens(client, name, expected)
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local lenses = assert(client:request_sync("textDocument/codeLens", params, t.PATIENCE_MS, 0)).result
  local lens = vim.iter(lenses):find(function(each)
    return each.command.command == name
  end)
  client:exec_cmd(lens.command, { bufnr = vim.api.nvim_get_current_buf() })
  t.wait_for(expected, function()
    return vim.bo.buftype == "terminal" and t.text():find(expected, 1, true)
  end)
end

return {
  {
    "a mistake is shown and fixed",
    function()
      open_project()
      t.go_to("return greeting")
      t.type('wC"😀" + greting<Esc>')
      t.wait_for("a diagnostic", function()
        return errors()[1] and errors()[1].message:find("greting")
      end)
      t.go_to("greting")
      local found = errors()[1]
      t.equal(
        { found.code, found.lnum + 1, found.col + 1 },
        { "unknown-name", vim.fn.line("."), vim.fn.col(".") }
      )
      vim.lsp.buf.code_action({
        apply = true,
        filter = function(action)
          return action.title == "Change to `greeting`"
        end,
      })
      t.wait_for("the fix", function()
        return vim.fn.getline(".") == '  return "😀" + greeting' and #errors() == 0
      end)
    end,
  },
  {
    "a rename reaches another file",
    function()
      local _, folder = open_project()
      t.go_to("who:")
      vim.lsp.buf.rename("guest")
      t.wait_for("the rename", function()
        return t.text() == MAIN:gsub("who", "guest")
      end)
      t.equal(t.text(vim.fn.bufadd(folder .. "/greet.algal")), (GREET:gsub("who", "guest")))
    end,
  },
  {
    "a variant is renamed in its file, its tests and its importer",
    function()
      local _, folder = open_desk()
      t.go_to("escalate")
      vim.lsp.buf.rename("pass")
      t.wait_for("the rename", function()
        return t.text() == DESK:gsub("escalate", "pass")
      end)
      t.equal(t.text(vim.fn.bufadd(folder .. "/types.algal")), (TYPES:gsub("escalate", "pass")))
    end,
  },
  {
    "a missing import is added",
    function()
      open_desk()
      t.go_to(", summary")
      t.type("de")
      t.wait_for("a diagnostic", function()
        return errors()[1] and errors()[1].code == "unknown-function"
      end)
      t.go_to("summary")
      vim.lsp.buf.code_action({
        apply = true,
        filter = function(action)
          return action.isPreferred
        end,
      })
      t.wait_for("the fix", function()
        return t.text() == DESK and #errors() == 0
      end)
    end,
  },
  {
    "the snippet of a program, whose parameter stands twice, is expanded",
    function()
      t.open({ ["algal.toml"] = "", ["main.algal"] = "" })
      local client = attached_client()
      local program = vim.iter(ask_at_cursor(client, "textDocument/completion")):find(function(item)
        return item.label == "program"
      end)
      vim.snippet.expand(program.textEdit.newText)
      assert(t.text():find("main%(input: text%).*return input\n"), t.text())
      vim.snippet.stop()
      t.type("<Esc>")
    end,
  },
  {
    "an imported function is described, and leads to its file",
    function()
      local client = open_desk()
      t.go_to("summary(")
      assert(ask_at_cursor(client, "textDocument/hover").contents.value:find("Says what to do."))
      vim.lsp.buf.definition()
      t.wait_for("the declaration", function()
        return vim.startswith(vim.fn.getline("."), "fn summary")
      end)
    end,
  },
  {
    "a field of an optional value is completed with its guard",
    function()
      local client = open_desk()
      t.go_to("body")
      t.type("cwnote.a<Esc>")
      local item = ask_at_cursor(client, "textDocument/completion")[1]
      local edits = vim.list_extend({ item.textEdit }, item.additionalTextEdits)
      vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), client.offset_encoding)
      t.equal(t.text(), (DESK:gsub("action.body", "action.note?.author")))
    end,
  },
  {
    "a lens runs a test in a file with no program",
    function()
      run_lens((open_desk("types.algal")), "algal.runTest", "1 passed")
    end,
  },
  {
    "a file is formatted",
    function()
      open_project()
      t.go_to("let greeting")
      t.type("0Clet   greeting=call greet using{who:person};<Esc>")
      assert(t.text() ~= MAIN)
      vim.lsp.buf.format({ name = "algal", timeout_ms = t.PATIENCE_MS })
      t.equal(t.text(), MAIN)
    end,
  },
  {
    "a lens runs one test as it is on screen, whatever its title",
    function()
      local client = open_project()
      run_lens(client, "algal.runTest", "1 passed")
      vim.cmd("close")
      t.go_to("Hello, Ada")
      t.type("cwGoodbye<Esc>")
      run_lens(client, "algal.runTest", "Goodbye")
    end,
  },
  {
    "a lens runs an import as it is on screen",
    function()
      local client, folder = open_project()
      vim.cmd("split " .. vim.fn.fnameescape(folder .. "/greet.algal"))
      t.go_to("Hello")
      t.type("cwGoodbye<Esc>")
      vim.cmd("wincmd p")
      run_lens(client, "algal.runTest", "Goodbye")
    end,
  },
  {
    "with no algal.toml, a lens takes the repository as the source root",
    function()
      local main = MAIN:gsub("%./greet", "../lib/greet")
      t.open({ [".git/HEAD"] = "", ["app/main.algal"] = main, ["lib/greet.algal"] = GREET }, "app/main.algal")
      local client = attached_client()
      run_lens(client, "algal.runTest", "1 passed")
      vim.cmd("close")
      run_lens(client, "algal.showBounds", "model calls")
    end,
  },
  {
    "rules are highlighted, checked and formatted",
    function()
      t.open({ ["algal.toml"] = "", ["impact.dl"] = RULES }, "impact.dl")
      attached_client()
      for text, group in pairs({
        ["% What"] = "Comment",
        ["changed"] = "Function",
        ["T)"] = "Identifier",
        ["hard"] = "String",
        ["?-"] = "Keyword",
      }) do
        t.go_to(text)
        local stack = vim.fn.synstack(vim.fn.line("."), vim.fn.col("."))
        t.equal(vim.api.nvim_get_hl(0, { id = stack[#stack] }).link, group, text)
      end
      t.wait_for("a diagnostic", function()
        return errors()[1] and errors()[1].code == "unsafe-variable"
      end)
      t.go_to("T)")
      t.type("rS")
      vim.lsp.buf.format({ timeout_ms = t.PATIENCE_MS })
      t.equal(vim.fn.getline(2), "affected(S) :- changed(hard, S).")
      t.wait_for("the diagnostic to go", function()
        return #errors() == 0
      end)
    end,
  },
  {
    "another tool's rules are left alone",
    function()
      t.open({ ["path.dl"] = ".decl edge(a: symbol, b: symbol)" }, "path.dl")
      assert(vim.bo.filetype ~= "algaldatalog")
    end,
  },
  {
    "a lens shows the bounds",
    function()
      run_lens((open_project()), "algal.showBounds", "model calls")
    end,
  },
}
