-- random.

local shapes = require("lib.shapes")
local types = require("types")
local util = require("lib.util")

local BLOCK = 2048

local random = {
  types = types.all, inputs = { "like" }, only_in_pipelines = true,
  options = { { name = "normal", kind = "flag", usual = false, is_static = true } },
}

function random.params()
  return { { label = "seed", usual = 0, type = types.u64 }, { label = "stream", usual = 0, type = types.u64 } }
end

function random.body(kit, options, like)
  kit:require_rank(like.shape)
  local n = shapes.count(like.shape)
  local numbers = kit:task({ template = "library/random.cl", settings = { length = BLOCK, normal = options.normal },
    loops = { { "block", (n + BLOCK - 1) // BLOCK } }, with = { n = n, seed = options.seed, stream = options.stream },
    inputs = { { "unused", kit:constant(0, types.u8) } }, outputs = { { "numbers", types.f32, n } } })
  return kit:view("reshape", numbers, { shape = util.merged(like.shape) })
end

return { random = random }
