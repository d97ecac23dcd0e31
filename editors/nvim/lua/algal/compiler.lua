local M = {}

--- The `algalc` that a configuration starts as its server.
---@param config vim.lsp.Config|vim.lsp.ClientConfig
---@return string
function M.command(config)
  local cmd = config.cmd
  return type(cmd) == "table" and cmd[1] or "algalc"
end

return M
