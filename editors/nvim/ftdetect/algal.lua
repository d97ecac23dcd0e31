-- Soufflé's files end in `.dl` too, and have directives such as `.decl`.
---@param buffer integer
local function rules_or_foreign(_, buffer)
  for _, line in ipairs(buffer > 0 and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}) do
    if line:find("^%s*[.#]%l") then
      return nil
    end
  end
  return "algaldatalog"
end

vim.filetype.add({ extension = { algal = "algal", dl = rules_or_foreign } })
