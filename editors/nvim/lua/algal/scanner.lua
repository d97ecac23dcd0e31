-- Splits lines into tokens, as far as indentation needs them. A string is one `"` token.

---@class algal.Scanner
---@field private closers string[] What ends each string, comment and interpolation that is open.
local Scanner = {}
Scanner.__index = Scanner

---@return algal.Scanner
function Scanner.new()
  return setmetatable({ closers = {} }, Scanner)
end

--- Whether the next line begins inside a string or a comment.
---@return boolean
function Scanner:is_inside()
  return #self.closers > 0
end

--- Passes over one character or escape of a string or comment, and returns where the next begins.
---@private
---@param line string
---@param at integer
---@param closer string
---@return integer
function Scanner:enclosed(line, at, closer)
  if line:sub(at, at + #closer - 1) == closer then
    table.remove(self.closers)
    return at + #closer
  elseif closer == "*/" or line:sub(at, at) ~= "\\" then
    return at + 1
  elseif line:sub(at + 1, at + 1) == "(" then
    table.insert(self.closers, ")")
  end
  return at + 2
end

local CLOSERS = { ['"""'] = '"""', ['"'] = '"', ["/*"] = "*/" }
local PATTERNS = { "^%s+", "^[%w_]+", '^"""', "^//.*", "^/%*", "^[=-]>", "^%?%?", "^." }

---@param line string
---@param at integer
---@return string
local function token_at(line, at)
  local token
  for _, pattern in ipairs(PATTERNS) do
    token = token or line:match(pattern, at)
  end
  return token
end

---@private
---@param line string
---@return string[]
function Scanner:scan(line)
  local tokens, at, closers = {}, 1, self.closers
  while at <= #line do
    local closer = closers[#closers]
    if closer and closer ~= ")" then
      at = self:enclosed(line, at, closer)
    else
      local token = token_at(line, at)
      at = at + #token
      if not closer and not token:find("^%s") and not token:find("^/[/*]") then
        table.insert(tokens, token == '"""' and '"' or token)
      end
      if CLOSERS[token] or (closer and token == "(") then
        table.insert(closers, CLOSERS[token] or ")")
      elseif token == closer then
        table.remove(closers)
      end
    end
  end
  -- A one-line string that is still being typed ends with its line.
  if closers[1] == '"' then
    self.closers = {}
  end
  return tokens
end

-- Indenting a range reads every line above each of its lines again.
---@type table<string, string[]>
local scanned = setmetatable({}, { __mode = "v" })

--- The tokens of the next line that are outside strings and comments.
---@param line string
---@return string[]
function Scanner:tokens(line)
  if self:is_inside() then
    return self:scan(line)
  end
  local tokens = scanned[line] or self:scan(line)
  if not self:is_inside() then
    scanned[line] = tokens
  end
  return tokens
end

return Scanner
