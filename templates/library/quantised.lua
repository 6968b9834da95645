-- quantize_dynamic.

local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local types = require("types")
local util = require("lib.util")

local LEAST_PIECE, MOST_PIECES = 4096, 1024
-- Up to this length, reading all of it again costs less than a launch of its own for the range.
local LONGEST_WHOLE = 1 << 16

local quantize_dynamic = {
  types = { types.f16, types.bf16, types.f32 }, inputs = { "x" }, outputs = { "codes", "scale", "zero_point" },
  options = {}, only_in_pipelines = true,
}

local function transposed(kit, node, order)
  return kit:view("transpose", node, { axes = util.map(order, function(place) return place - 1 end) })
end

-- The codes lie in memory as the input does.
function quantize_dynamic.body(kit, _, x)
  kit:require_rank(x.shape)
  local stored, n = x.layout and transposed(kit, x, x.layout) or x, shapes.count(x.shape)
  local flat = { "x", kit:view("reshape", stored, { shape = { n } }), n }
  local piece = sizes.max(LEAST_PIECE, (n // (16 * MOST_PIECES) + 1) * 16)
  local pieces = sizes.max((n + piece - 1) // piece, 1)
  local ranged = sizes.less(LONGEST_WHOLE, n) * pieces
  local with = { n = n, piece = piece, ranged = ranged }
  local ends = kit:task({ template = "library/piece_range.cl", with = with, loops = { { "part", ranged } },
    inputs = { flat }, outputs = { { "ends", types.f32, 2 * ranged } } })
  local codes, scale, zero_point = kit:task({ template = "library/quantize_piece.cl", with = with,
    loops = { { "part", pieces } }, inputs = { flat, { "ends", ends, 2 * ranged } },
    outputs = { { "codes", types.u8, n }, { "scale", types.f32 }, { "zero_point", types.u8 } } })
  codes = kit:view("reshape", codes, { shape = shapes.copy(stored.shape) })
  if x.layout then
    codes = transposed(kit, codes, util.inverse(x.layout))
  end
  return codes, scale, zero_point
end

return { quantize_dynamic = quantize_dynamic }
