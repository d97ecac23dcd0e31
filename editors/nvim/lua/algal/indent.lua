-- Indents as the formatter does: one level inside brackets, and one more on each line that
-- continues a statement or an item.

local Scanner = require("algal.scanner")

local M = {}

---@param words string
---@return table<string, boolean>
local function set(words)
  local members = {}
  for word in words:gmatch("%S+") do
    members[word] = true
  end
  return members
end

local OPENERS = set("( [ {")
local CLOSERS = set(") ] }")
local DECLARATIONS = set("import record closed union read write fn program test")
local STATEMENTS = set("budget let assert return yield answer expect")
local BRANCHES = set("if match")
local WANTS_MORE =
  set("= => -> : + - * / % < > ! & | ?? using as in from with until return yield expect if else match")

--- What lies between a pair of brackets.
---@class algal.Frame
---@field base integer The indentation of its closing bracket.
---@field item integer The indentation of the line on which its latest statement or item began.
---@field keyword? string The first token of that statement or item.
---@field last? string Its latest token, unless that ended an item.
---@field branches integer[] The indentation of each `if`, `match` and `repeat` whose body is still to come.
---@field ensure? integer The indentation of its latest `ensure`, until that has its `else`.
---@field loop? integer The indentation of its latest `repeat`.

---@param base integer
---@return algal.Frame
local function new_frame(base)
  return { base = base, item = base, branches = {} }
end

---@param frame algal.Frame
---@return boolean
local function wants_more(frame)
  return WANTS_MORE[frame.last] or frame.last == ","
end

--- Whether a line of these tokens begins a statement or an item. An empty line does if it can.
---@param frames algal.Frame[]
---@param tokens string[]
---@return boolean
local function begins_item(frames, tokens)
  local frame = frames[#frames]
  local keywords = #frames == 1 and DECLARATIONS or STATEMENTS
  if not frame.last or tokens[1] == "let" or tokens[1] == "return" then
    return true
  end
  return not wants_more(frame) and (#tokens == 0 or keywords[tokens[1]] == true)
end

---@param frames algal.Frame[]
---@param token string
---@param indent integer
local function take(frames, token, indent)
  local frame = frames[#frames]
  if not frame.last then
    frame.item, frame.keyword, frame.ensure = indent, token, nil
  end
  if OPENERS[token] then
    -- The body of a branch or loop lines up with its keyword, however many lines the condition takes.
    local is_body = token == "{" and not wants_more(frame)
    table.insert(frames, new_frame(is_body and table.remove(frame.branches) or indent))
    frame.last = token
  elseif CLOSERS[token] and #frames > 1 then
    table.remove(frames)
  elseif token == ";" or (token == "," and frame.keyword ~= "answer") then
    frame.last = nil
  elseif frame.last == "." then
    frame.last = "field"
  else
    if BRANCHES[token] then
      table.insert(frame.branches, indent)
    elseif token == "ensure" and frame.last and not wants_more(frame) then
      frame.ensure = indent
    elseif token == "else" and frame.last ~= "}" then
      frame.ensure = nil
    elseif token == "repeat" then
      frame.loop = indent
    elseif token == "max_rounds" and not wants_more(frame) then
      table.insert(frame.branches, frame.loop or indent)
    elseif token == ":" and frame.last == frame.keyword then
      frame.keyword, frame.branches = "key", {}
    end
    frame.last = token
  end
end

--- The brackets that are open before a line, outermost first.
---@param scanner algal.Scanner
---@param lnum integer
---@return algal.Frame[]
local function frames_before(scanner, lnum)
  local frames, indent = { new_frame(0) }, 0
  for number, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, lnum - 1, false)) do
    local is_inside = scanner:is_inside()
    local tokens = scanner:tokens(line)
    if not is_inside and #tokens > 0 then
      indent = vim.fn.indent(number)
      if begins_item(frames, tokens) then
        frames[#frames].last = nil
      end
    end
    for _, token in ipairs(tokens) do
      take(frames, token, indent)
    end
  end
  return frames
end

--- The tokens that decide where a line goes. A comment goes with the code below it.
---@param scanner algal.Scanner
---@param lnum integer
---@return string[]
local function deciding_tokens(scanner, lnum)
  local line = vim.fn.getline(lnum)
  local tokens = scanner:tokens(line)
  if #tokens > 0 or not line:find("%S") then
    return tokens
  end
  for number = lnum + 1, vim.fn.line("$") do
    tokens = scanner:tokens(vim.fn.getline(number))
    if #tokens > 0 then
      break
    end
  end
  return CLOSERS[tokens[1]] and {} or tokens
end

--- The 'indentexpr'.
---@param lnum integer
---@return integer columns -1 leaves the line alone.
function M.get(lnum)
  local scanner = Scanner.new()
  local frames = frames_before(scanner, lnum)
  if scanner:is_inside() then
    return -1
  end
  local frame, tokens = frames[#frames], deciding_tokens(scanner, lnum)
  if CLOSERS[tokens[1]] then
    return frame.base
  elseif tokens[1] == "else" and frame.ensure and frame.last ~= "}" and frame.last then
    return frame.ensure + vim.fn.shiftwidth()
  elseif not begins_item(frames, tokens) then
    return frame.item + vim.fn.shiftwidth()
  end
  return #frames == 1 and 0 or frame.base + vim.fn.shiftwidth()
end

return M
