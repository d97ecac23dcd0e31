local M = {}

local TIMEOUT_MS = 10000

---@param algalc string
local function check_compiler(algalc)
  local path = vim.fn.exepath(algalc)
  if path == "" then
    return vim.health.error(("cannot find `%s`"):format(algalc), {
      "Put `algalc` on your PATH, or say where it is:",
      "vim.lsp.config('algal', { cmd = { '/path/to/algalc', 'lsp' } })",
    })
  end
  local version = vim.system({ path, "--version" }, { text = true }):wait(TIMEOUT_MS)
  if vim.system({ path, "lsp", "--help" }):wait(TIMEOUT_MS).code ~= 0 then
    return vim.health.error(("`%s lsp` does not run"):format(path), "Install a current `algalc`.")
  end
  vim.health.ok(("%s at %s"):format(vim.trim(version.stdout or ""), path))
end

function M.check()
  vim.health.start("ALGAL")
  if vim.fn.has("nvim-0.11.2") == 0 then
    return vim.health.error("the language server needs Neovim 0.11.2 or later")
  end
  check_compiler(require("algal.compiler").command(vim.lsp.config.algal))
  if vim.lsp.is_enabled("algal") then
    vim.health.ok("the language server is enabled")
  else
    vim.health.warn(
      "the language server is not enabled",
      "Add vim.lsp.enable('algal') to your configuration."
    )
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "algal" })) do
    vim.health.info("running for " .. (client.root_dir or "files outside a project"))
  end
end

return M
