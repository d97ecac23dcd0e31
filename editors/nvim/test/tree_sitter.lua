local t = require("support")

local SOURCE = [[
program main(map: json) -> json {
  return map over x in map using [
    1,
  ]
}
]]

--- Installs the parser and its queries as docs/editors.md says.
local function install()
  local grammar, site = vim.env.ALGAL_REPO .. "/editors/tree-sitter", vim.fn.tempname()
  vim.fn.mkdir(site .. "/parser", "p")
  vim.fn.mkdir(site .. "/queries", "p")
  local cc = { "cc", "-shared", "-fPIC", "-o", site .. "/parser/algal.so", grammar .. "/src/parser.c" }
  t.equal(vim.system(cc):wait().code, 0)
  assert(vim.uv.fs_symlink(grammar .. "/queries", site .. "/queries/algal"))
  vim.opt.runtimepath:append(site)
end

return {
  {
    "the grammar highlights and folds",
    function()
      install()
      t.open({ ["main.algal"] = SOURCE })
      vim.treesitter.start()
      assert(vim.treesitter.get_parser()):parse()
      for text, capture in pairs({ ["map over"] = "keyword.repeat", ["map using"] = "variable" }) do
        t.go_to(text)
        t.equal(vim.treesitter.get_captures_at_cursor(0), { capture }, text)
      end
      vim.wo.foldexpr = "v:lua.vim.treesitter.foldexpr()"
      vim.wo.foldmethod = "expr"
      t.wait_for("a fold within a fold", function()
        return vim.fn.foldlevel(3) == 2 and vim.fn.foldlevel(5) == 1
      end)
    end,
  },
}
