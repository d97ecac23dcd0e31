-- Runs one suite, which is a list of titles and functions.

vim.opt.runtimepath:prepend(vim.fn.getcwd())
package.path = vim.fn.getcwd() .. "/test/?.lua;" .. package.path
vim.cmd("runtime ftdetect/algal.lua | filetype plugin indent on | syntax enable")
vim.cmd("set report=9999 shortmess+=FW noshowmode")

local failures = 0
for _, case in ipairs(dofile(("test/%s.lua"):format(arg[1]))) do
  local passed, problem = xpcall(case[2], debug.traceback)
  io.write(("%s %s: %s\n"):format(passed and "ok  " or "FAIL", arg[1], case[1]))
  if not passed then
    io.write(problem, "\n")
    failures = failures + 1
  end
  vim.cmd("silent %bwipeout!")
end
vim.cmd.cquit({ count = math.min(failures, 1) })
