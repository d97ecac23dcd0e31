-- The commands behind the server's code lenses.

local M = {}

---@class algal.Context
---@field client_id integer

--- `algalc` reads the disk, and any edited source may be an import.
local function save_sources()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local options = vim.bo[buffer]
    local is_file = options.buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= ""
    if is_file and options.modified and options.filetype == "algal" then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent update")
      end)
    end
  end
end

--- Runs `algalc` in a terminal below.
---@param client vim.lsp.Client
---@param arguments string[]
---@param folder string
local function start(client, arguments, folder)
  local algalc = require("algal.compiler").command(client.config)
  if vim.fn.executable(algalc) == 0 then
    return vim.notify(("ALGAL: cannot find %s; see :checkhealth algal"):format(algalc), vim.log.levels.ERROR)
  end
  -- A list goes to the program as it is, with no shell to read a title or a path.
  local argv = vim.iter({ vim.fs.abspath(vim.fn.exepath(algalc)), arguments }):flatten():totable()
  vim.cmd("botright 12new")
  vim.bo.bufhidden = "wipe"
  vim.fn.jobstart(argv, { term = true, cwd = folder })
end

--- Runs a command on a file, under the source root that the server gives it.
---@param context algal.Context
---@param uri string
---@param arguments string[]
local function run(context, uri, arguments)
  if not vim.startswith(uri, "file:") or vim.uri_to_fname(uri) == "" then
    return vim.notify("ALGAL: save this buffer to a file first", vim.log.levels.WARN)
  end
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local folder = client.root_dir or vim.fs.dirname(vim.uri_to_fname(uri))
  save_sources()
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request("algal/arguments", { uri = uri }, function(refusal, target)
    if refusal then
      return vim.notify("ALGAL: " .. refusal.message, vim.log.levels.ERROR)
    end
    start(client, vim.list_extend(arguments, target), folder)
  end)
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
