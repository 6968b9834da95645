-- Loads and stores vectors, and makes the operand objects that templates do so with.

local types = require("types")

return function(h, program)
  -- A GPU loads narrow elements in whole words, which may reach past them.
  local function loads_loosely(type, lanes)
    return not program.on_cpu and type.size < 4 and type.size * lanes >= 8
  end

  -- The name of a function or type of lib/memory_cpu.cl or lib/memory_gpu.cl, such as "is_aligned".
  function h.memory(name, type, lanes)
    local inputs = { type = type, lanes = lanes, loosely = loads_loosely(type, lanes), profile = program.profile }
    h.use("alignment_" .. h.vector(type, lanes), "lib/alignment.cl", inputs)
    h.use("memory_" .. h.vector(type, lanes), program.on_cpu and "lib/memory_cpu.cl" or "lib/memory_gpu.cl", inputs)
    return name .. "_" .. h.vector(type, lanes)
  end

  -- Loads contiguous lanes at any element alignment. Where `roomy` holds, three bytes on either side may be read.
  function h.load(pointer, type, lanes, roomy)
    if lanes == 1 then
      return "*(" .. pointer .. ")"
    end
    local arguments = h.commas(pointer, loads_loosely(type, lanes) and (roomy or "false"))
    return ("%s(%s)"):format(h.memory("load", type, lanes), arguments)
  end

  -- Where `stream` holds, a CPU writes past its caches.
  function h.store(pointer, value, type, lanes, stream)
    if lanes == 1 then
      return ("*(%s) = %s"):format(pointer, value)
    end
    local streams = false
    if program.on_cpu and program.profile.stream_bytes > 0 then
      streams = stream or "false"
    end
    return ("%s(%s)"):format(h.memory("store", type, lanes), h.commas(pointer, value, streams))
  end

  local Operand = {}
  Operand.__index = Operand

  function Operand:__tostring()
    return self.name
  end

  -- The pattern, with the operand's name for each @. The pointers below are such patterns too.
  function Operand:with(pattern)
    return (pattern:gsub("@", self.name))
  end

  function Operand:load(pointer, roomy)
    return h.load(self:with(pointer), self.type, self.lanes, roomy)
  end

  function Operand:store(pointer, value, stream)
    return h.store(self:with(pointer), value, self.type, self.lanes, stream)
  end

  -- Writes the statements that store each lane at its own offset, which `offset_of(lane)` formats.
  function Operand:scatter(pointer, value, offset_of)
    h.include("lib/scatter_lanes.cl", { operand = self, pointer = pointer, value = value, offset_of = offset_of })
  end

  -- For a GPU, where the pointer is known to be aligned.
  function Operand:load_aligned(pointer)
    return ("%s(%s)"):format(self:memory("load_aligned"), self:with(pointer))
  end

  function Operand:store_aligned(pointer, value)
    return ("%s(%s, %s)"):format(self:memory("store_aligned"), self:with(pointer), value)
  end

  -- One value in every lane.
  function Operand:repeated(value)
    return ("(%s)%s"):format(self.vector, self:with(value))
  end

  function Operand:memory(name)
    return h.memory(name, self.type, self.lanes)
  end

  function Operand:build(f)
    return h.build(self.type, self.lanes, f)
  end

  function Operand:pack(value)
    return self.carrier == self.vector and value or ("as_%s(%s)"):format(self.carrier, value)
  end

  function Operand:unpack(value)
    return self.carrier == self.vector and self:with(value) or ("as_%s(%s)"):format(self.vector, self:with(value))
  end

  -- A kernel's pointer argument, which prints as its name. Its `carrier` is the type in which a vector crosses
  -- branches: GPU compilers would give each narrow lane a register, and unpack and repack them on every path. The
  -- carrier has `parts` of the type `part`.
  function h.as_operand(name, type, lanes)
    local words = type.size * lanes // 4
    local part, parts = type, lanes
    if not program.on_cpu and type.size < 4 and words > 0 then
      part, parts = types.u32, words
    end
    return setmetatable({ name = name, type = type, lanes = lanes, storage = type.storage, size = type.size,
      vector = h.vector(type, lanes), carrier = h.vector(part, parts), part = part, parts = parts }, Operand)
  end

  -- Each input's vector, from the carrier that the pattern names.
  function h.unpacked(inputs, pattern)
    return h.each(#inputs, function(index)
      return inputs[index + 1]:unpack(pattern)
    end)
  end
end
