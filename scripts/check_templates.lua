-- Checks the form of each template, and writes its Lua into a folder for luacheck, with a luacheckrc.
-- usage: lua scripts/check_templates.lua FOLDER FILE...
-- The files are the templates and the helpers, as paths that start with the folder of templates.

package.path = arg[0]:gsub("[^/]*$", "../gen/lua/?.lua")
local template = require("expand.template")

local MAX_WIDTH = 120
local SHARED_HELPERS = { library = "index", product = "layer", matvec = "layer", norm = "layer", attention = "layer" }
local OPENS = { ["function"] = true, ["do"] = true, ["then"] = true, ["else"] = true, ["repeat"] = true }
local CLOSES = { ["end"] = true, ["else"] = true, ["elseif"] = true, ["until"] = true }

local is_clean = true

local function report(path, number, problem)
  io.stderr:write(("%s:%d: %s\n"):format(path, number, problem))
  is_clean = false
end

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read("a")
end

local function write(path, text)
  local file <close> = assert(io.open(path, "w"))
  file:write(text)
end

-- `blocks` holds, for each open block of Lua, how many braces its text has left open.
local function follow_blocks(blocks, code, complain)
  for word in code:gsub('"[^"]*"', ""):gsub("%-%-.*", ""):gmatch("[%w_]+") do
    if CLOSES[word] and table.remove(blocks) ~= 0 then
      complain("the block of Lua that ends here does not balance its braces")
    end
    blocks[#blocks + 1] = OPENS[word] and 0 or nil
  end
end

local function check_form(path, text)
  local blocks, number = { 0 }, 0
  local function complain(problem)
    report(path, number, problem)
  end
  for line in text:gmatch("(.-)\n") do
    number = number + 1
    if number == 1 and not (line:find("^// ") or line:find("^%% %-%- ")) then
      complain("a template starts with a comment on its purpose")
    end
    if utf8.len(line) > MAX_WIDTH then
      complain(("the line is wider than %d columns"):format(MAX_WIDTH))
    end
    local code = line:match("^%s*%%(.*)")
    if code then
      follow_blocks(blocks, code, complain)
    else
      local source = line:gsub("%$%b{}", ""):gsub("//.*", "")
      blocks[#blocks] = blocks[#blocks] + select(2, source:gsub("{", "")) - select(2, source:gsub("}", ""))
    end
  end
  if blocks[1] ~= 0 then
    complain("the template does not balance its braces")
  end
  if not text:find("\n%% takes%(") then
    report(path, 1, "a template states its inputs with takes(...)")
  end
end

local function folder_of(path)
  return path:match("templates/([^/]*)/")
end

-- The names that helpers add, by folder.
local helpers = setmetatable({ lib = { "include", "use", "origin", "limits", "features",
  "has_few_registers" } }, {
  __index = function(all, folder)
    all[folder] = {}
    return all[folder]
  end,
})
local templates = {}
for _, path in ipairs({ table.unpack(arg, 2) }) do
  if path:find("%.cl$") then
    templates[#templates + 1] = path
  else
    for name in read(path):gmatch("%f[%w_]h%.([%w_]+)") do
      table.insert(helpers[folder_of(path)], name)
    end
  end
end

-- The translation itself leaves unused locals, empty statements and stray spaces.
local config = { 'std = { globals = {} } max_line_length = false ignore = { "211/_.*", "551", "61." }' }
for _, path in ipairs(templates) do
  local text, translated = read(path), arg[1] .. "/" .. path:match("templates/(.*)"):gsub("/", ".")
  check_form(path, text)
  write(translated, template.translate(text))
  config[#config + 1] = ('files[%q] = { read_globals = { "%s", "%s", "%s" } }'):format(translated,
    table.concat(helpers.lib, '", "'), table.concat(helpers[folder_of(path)], '", "'),
    table.concat(helpers[SHARED_HELPERS[folder_of(path)] or "none"], '", "'))
end
write(arg[1] .. "/luacheckrc", table.concat(config, "\n"))
os.exit(is_clean)
