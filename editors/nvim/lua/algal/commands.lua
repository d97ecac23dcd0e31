-- The commands behind the server's code lenses.

local M = {}

---@class algal.Context
---@field client_id integer

--- Saves the file, since `algalc` reads the disk, and runs `algalc` on it in a terminal below.
---@param context algal.Context
---@param uri string
---@param arguments string[]
local function run(context, uri, arguments)
  if not vim.startswith(uri, "file:") or vim.uri_to_fname(uri) == "" then
    return vim.notify("ALGAL: save this buffer to a file first", vim.log.levels.WARN)
  end
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local path = vim.uri_to_fname(uri)
  local buffer = vim.uri_to_bufnr(uri)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd("silent update")
    end)
  end

  local algalc = require("algal.compiler").command(client.config)
  if vim.fn.executable(algalc) == 0 then
    return vim.notify(("ALGAL: cannot find %s; see :checkhealth algal"):format(algalc), vim.log.levels.ERROR)
  end
  -- A list goes to the program as it is, with no shell to read a title or a path.
  local argv = vim.iter({ vim.fs.abspath(vim.fn.exepath(algalc)), arguments, path }):flatten():totable()
  vim.cmd("botright 12new")
  vim.bo.bufhidden = "wipe"
  vim.fn.jobstart(argv, { term = true, cwd = client.root_dir or vim.fs.dirname(path) })
end

---@param command lsp.Command Its arguments are a file's URI and a test's title.
---@param context algal.Context
function M.run_test(command, context)
  local uri, title = unpack(command.arguments --[[@as string[] ]])
  -- Joined by `=`, a title that starts with `-` is not taken for a flag.
  run(context, uri, { "test", "--exact", "--filter=" .. title })
end

---@param command lsp.Command Its argument is a file's URI.
---@param context algal.Context
function M.show_bounds(command, context)
  run(context, command.arguments[1] --[[@as string]], { "bounds" })
end

return M
