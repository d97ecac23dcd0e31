if vim.b.did_indent then
  return
end
vim.b.did_indent = 1

vim.bo.autoindent = true
vim.bo.indentexpr = "v:lua.require'algal.indent'.get(v:lnum)"
-- A word is followed by a blank here, so that a name such as `assessment` does not move the line.
vim.bo.indentkeys = "!^F,o,O,0},0),0],0+,0-,0=&&,0=||,0=using ,0=as ,0=in ,0=from ,0=until ,0=route "
  .. ",0=max_items ,0=max_rounds ,0=max_attempts ,0=let ,0=return ,0=yield ,0=answer ,0=expect "
  .. ",0=assert ,0=else ,0=??,0=?."
  .. ",0=tools ,0=max_turns ,0=ensure ,0=history ,0=within "

vim.b.undo_indent = "setlocal autoindent< indentexpr< indentkeys<"
