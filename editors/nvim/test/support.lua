local M = {}

--- Only a broken test waits this long.
M.PATIENCE_MS = 60000

---@param actual any
---@param expected any
---@param subject? string
function M.equal(actual, expected, subject)
  if not vim.deep_equal(actual, expected) then
    error(
      ("%s: expected %s, got %s"):format(subject or "value", vim.inspect(expected), vim.inspect(actual)),
      2
    )
  end
end

---@param buffer? integer
---@return string
function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n") .. "\n"
end

---@param what string
---@param condition fun(): any
function M.wait_for(what, condition)
  local happened = vim.wait(M.PATIENCE_MS, function()
    return condition() and true or false
  end, 10)
  assert(happened, ("gave up waiting for %s, with this on screen:\n%s"):format(what, M.text()))
end

--- Writes files to a new folder, and opens one of them.
---@param files table<string, string>
---@param opened? string By default `main.algal`.
---@return string folder
function M.open(files, opened)
  local folder = vim.fn.tempname() .. " café"
  for name, text in pairs(files) do
    vim.fn.mkdir(vim.fs.dirname(folder .. "/" .. name), "p")
    vim.fn.writefile(vim.split(text, "\n"), folder .. "/" .. name, "b")
  end
  vim.cmd("silent edit " .. vim.fn.fnameescape(folder .. "/" .. (opened or "main.algal")))
  return folder
end

---@param keys string
function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

--- Puts the cursor on the first occurrence of some text.
---@param text string
function M.go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V\\C" .. vim.fn.escape(text, "\\"), "cW") > 0, "no such text: " .. text)
end

return M
