-- The files that a manifest reads. They must lie in or below its folder, so that building it reveals no others.

local budget = require("budget")
local host = require("host")
local sandbox = require("sandbox")

local MAX_NESTING = 32

local Files = {}
Files.__index = Files

local function folder_of(path)
  return path:match("^(.*/)") or ""
end

-- The path of a file that the one at `origin` names, and its path from the manifest's folder.
function Files:find(name, origin, what)
  if type(name) ~= "string" or name == "" or name:find("\0", 1, true) then
    sandbox.fail(origin, '%s takes the name of a file, as in %s "name"', what, what)
  end
  local path = name:find("^/") and name or folder_of(origin.file) .. name
  local real, problem = host.real_path(path)
  if not real then
    sandbox.fail(origin, "cannot read %s: %s", path, problem)
  end
  local root = host.real_path(folder_of(self.main) .. "."):gsub("/?$", "/", 1)
  if real:sub(1, #root) ~= root then
    sandbox.fail(origin, "%s is outside the manifest's folder; move or copy it there", name)
  end
  return path, real:sub(#root + 1)
end

function Files:add(path, text, relative)
  budget.add_text(text)
  local source = { file = path, lines = {}, relative = relative }
  for line in text:gsub("\r\n?", "\n"):gmatch("[^\n]*") do
    source.lines[#source.lines + 1] = line
  end
  self.sources[path] = source
end

-- Runs a file the first time that it is named, and gives what it returned.
function Files:include(name, globals)
  local origin = sandbox.here()
  local path, relative = self:find(name, origin, "include")
  if self.results[relative] == false then
    sandbox.fail(origin, "%s includes itself", name)
  elseif self.depth == MAX_NESTING then
    sandbox.fail(origin, "files are included more than %d deep", MAX_NESTING)
  elseif not self.results[relative] then
    local text, problem = host.read_file(path)
    if not text then
      sandbox.fail(origin, "%s", problem)
    end
    self:add(path, text, relative)
    self.results[relative], self.depth = false, self.depth + 1
    self.results[relative], self.depth = table.pack(sandbox.load(text, path, globals)()), self.depth - 1
  end
  return table.unpack(self.results[relative], 1, self.results[relative].n)
end

return function(text, path)
  local name = path:match("[^/]*$")
  local files = setmetatable({ main = path, sources = {}, results = { [name] = false }, depth = 0 }, Files)
  files:add(path, text, name)
  return files
end
