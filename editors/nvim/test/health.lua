local t = require("support")

---@param expected string
---@return string report
local function check_health(expected)
  vim.cmd("silent checkhealth algal")
  t.wait_for(expected, function()
    return t.text():find(expected, 1, true)
  end)
  return t.text()
end

return {
  {
    "it says how to enable the server",
    function()
      check_health("vim.lsp.enable('algal')")
    end,
  },
  {
    "a working set-up has no complaint",
    function()
      vim.lsp.enable("algal")
      local report = check_health("the language server is enabled")
      assert(report:find("OK algalc %d") and not report:find("ERROR") and not report:find("WARNING"), report)
    end,
  },
  {
    "a missing compiler is named",
    function()
      vim.lsp.config("algal", { cmd = { "no-such-algalc", "lsp" } })
      check_health("cannot find `no-such-algalc`")
    end,
  },
  {
    "the help opens",
    function()
      local folder = vim.fn.tempname()
      vim.fn.mkdir(folder .. "/doc", "p")
      assert(vim.uv.fs_copyfile("doc/algal.txt", folder .. "/doc/algal.txt"))
      vim.opt.runtimepath:append(folder)
      vim.cmd.helptags(folder .. "/doc")
      vim.cmd("silent help algal-lsp")
      assert(vim.fn.getline("."):find("LANGUAGE SERVER"))
    end,
  },
}
