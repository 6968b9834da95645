-- The move engine's strategies. Five are the map engine's, applied to a step that changes nothing.

local family = require("lib.family")
local headers = require("lib.headers")
local map = require("map.strategies")
local util = require("lib.util")

local depths = {}
for depth = 1, headers.read("engines/map/rows_job.h").limits.KILN_ROWS_VARIANTS do
  depths[depth] = depth
end

-- The largest square whose side is a power of two, and that fits the profile's tile. A GPU pads each row by a word.
local function square_tile(of, profile)
  local lanes, size = family.lanes(of, profile), of.output.size
  local side, padding = lanes, profile.on_cpu and 0 or math.max(4, size)
  while 2 * side * (2 * side * size + padding) <= profile.tile_bytes do
    side = side * 2
  end
  return { lanes = lanes, tile = side }
end

return {
  ["move.general"] = map["map.general"],
  ["move.rows"] = util.merged(map["map.rows"], {
    variants = depths,
    trials = function(n)
      return {
        { op = "reverse", shape = { n // 2000, 2000 }, options = { axes = { 1 } }, variant = 1 },
        { op = "reverse", shape = { n // 333, 333 }, options = { axes = { 0 } }, variant = 1 },
      }
    end,
  }),
  ["move.pixels"] = util.merged(map["map.pixels"], {
    fits = false,
    trials = function(n)
      return { { op = "reverse", shape = { n // 3840, 1280, 3 }, options = { axes = { 1 } }, variant = 3 } }
    end,
  }),
  ["move.planar"] = util.merged(map["map.planar"], {
    trials = function(n)
      return { { op = "permute", shape = { n // 48 * 16, 3 }, variant = 3 } }
    end,
  }),
  ["move.transpose"] = {
    job = "engines/move/transpose_job.h",
    traits = square_tile,
    tunes = { "group", "tile_bytes" },
    cpu = { template = "move/transpose_cpu.cl" },
    gpu = { template = "move/transpose_gpu.cl" },
    trials = function(n)
      return { { op = "permute", shape = { n // 4000 // 64 * 64, 4000 } } }
    end,
  },
  ["move.tiles"] = util.merged(map["map.tiles"], {
    trials = function(n)
      return { { op = "permute", shape = { n // 3003, 1001, 3 }, options = { axes = { 1, 0, 2 } } } }
    end,
  }),
  ["move.dynamic"] = { job = "engines/move/dynamic_job.h", template = "move/dynamic.cl", scalar = true },
}
