---@type vim.lsp.Config
return {
  cmd = { "algalc", "lsp" },
  filetypes = { "algal", "algaldatalog" },
  root_markers = { "algal.toml", ".git" },
  commands = {
    ["algal.runTest"] = function(command, context)
      require("algal.commands").run_test(command, context)
    end,
    ["algal.showBounds"] = function(command, context)
      require("algal.commands").show_bounds(command, context)
    end,
  },
}
