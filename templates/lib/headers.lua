-- Reads the runtime's headers that the generator shares: bundle/costs.h, shape/walk.h, and each engine's NAME_job.h.

local host = require("host")

local headers = {}
local cache = {}

local OPENCL_TYPES = { int32_t = "int", uint32_t = "uint", int64_t = "long", uint64_t = "ulong" }

-- A header's `includes`, its declarations as OpenCL C `lines`, the `struct` that it defines last, and the
-- `limits` that it or its includes number in an enum.
function headers.read(path)
  if cache[path] then
    return cache[path]
  end
  local text = host.read_template(path):match("#define [%u_]+\n(.*)#endif")
  local header = { includes = {}, lines = {}, limits = {}, struct = text:match(".*} ([%w_]+);") }
  for line in text:gmatch("([^\n]*)\n") do
    header.includes[#header.includes + 1] = line:match('^#include "(.*)"')
    if not line:find("^#") then
      header.lines[#header.lines + 1] = line:gsub("[%w_]+", OPENCL_TYPES):gsub(" +//", " //")
    end
  end
  for name, value in text:gmatch("(KILN_[%u%d_]+) = (%d+)") do
    header.limits[name] = math.tointeger(value)
  end
  for _, other in ipairs(header.includes) do
    for name, value in pairs(headers.read(other).limits) do
      header.limits[name] = value
    end
  end
  cache[path] = header
  return header
end

return headers
