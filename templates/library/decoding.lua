-- cached_attention, mask_lengths, new_rows and sample: what a decoder does at each step.

local cached = require("attention.cached_op")
local layer = require("layer.op")
local GUARDS = require("attention.heads").GUARDS
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local steps = require("lib.steps")
local types = require("types")
local util = require("lib.util")

local cached_attention = {
  types = layer.TYPES, inputs = { "qkv", "keys", "values", "lengths", "rotation", "mask", "sinks" },
  outputs = { "result", "keys", "values" }, only_in_pipelines = true,
  options = {
    { name = "causal", kind = "flag", usual = true, is_static = true },
    { name = "window", kind = "size", usual = 0 },
    { name = "soft_cap", kind = "number", usual = 0 },
    { name = "interleaved", kind = "flag", usual = false, is_static = true },
    { name = "guard", kind = "word", words = GUARDS, usual = "empty", is_static = true },
    { name = "room", kind = "size", is_optional = true },
  },
}

function cached_attention.others(type)
  return { { type, type, types.i32 }, { type, type, types.i32, types.f32, types.bool, types.f32 } }
end

-- The body tells the further inputs apart, and checks them.
function cached_attention.also(given)
  return given[2] == given[1] and given[3] == given[1] and given[4] == types.i32
end

function cached_attention.params()
  return { { label = "scale", usual = 0 } }
end

local FURTHER = { { name = "rotation", rank = 3 }, { name = "mask", rank = 4 }, { name = "sinks", rank = 1 } }

local function by_name(further)
  local named, next_one = {}, 1
  for _, row in ipairs(FURTHER) do
    local node = further[next_one]
    if node and #node.shape == row.rank and not node.shape.leading then
      named[row.name], next_one = node, next_one + 1
    end
  end
  if further[next_one] then
    shapes.fail("after the lengths it takes a rotation of 3 axes, a mask of 4 and sinks of 1, in that order")
  end
  return named
end

local function check_further(kit, named, queries, total)
  local batch, count, heads, head = table.unpack(queries.shape)
  local rotation, mask, sinks = named.rotation, named.mask, named.sinks
  if rotation then
    local rotated = rotation.shape[3]
    if rotation.type ~= types.f32 or not math.type(rotated) or rotated % 2 == 1 or rotated > head then
      shapes.fail("its rotation must be f32, with a fixed and even length of %d at most", head)
    end
    kit:require_shape(rotation, "rotation", { batch, count, rotated }, true)
  end
  if mask and not (util.find(layer.TYPES, mask.type) or util.find(types.of("bool integer"), mask.type)) then
    shapes.fail("its mask cannot be %s", mask.type.name)
  elseif mask then
    kit:require_shape(mask, "mask", { batch, heads, count, mask.shape[4] }, true)
    kit:require(mask.shape[4] - total, "its mask does not cover every position")
  end
  if sinks and sinks.type ~= types.f32 then
    shapes.fail("its sinks must be f32")
  elseif sinks then
    kit:require_shape(sinks, "sinks", { heads })
  end
end

-- What the kernels hold of the options.
local function built_of(options, named, inputs)
  local window = options.window
  if not math.type(window) or window < 0 or window > 1 << 30 or window > 0 and not options.causal then
    shapes.fail("window takes a number from 0 to 2^30, and needs causal")
  elseif not (options.soft_cap >= 0 and options.soft_cap < 1e30) then
    shapes.fail("soft_cap takes a number from 0 up")
  end
  local cap = steps.literal(types.f32, steps.default_bits(types.f32, options.soft_cap))
  local built = { head = inputs[1].shape[4], rotated = named.rotation and named.rotation.shape[3] or 0,
    interleaved = options.interleaved, guard = options.guard, window = window > 0 and window or nil,
    soft_cap = options.soft_cap > 0 and cap or nil }
  for name, node in pairs(named) do
    built[name] = util.find(inputs, node)
  end
  return built
end

local function with_room(kit, cache, room)
  local shape = util.merged(cache.shape, { [3] = room })
  local zeros = kit:view("broadcast", kit:constant(0, cache.type), { shape = shape })
  local longer = kit:join("concat", { cache, zeros }, { axis = 2, leaves_room = true })
  longer.takes_any_length = true
  return longer
end

function cached_attention.body(kit, options, qkv, keys, values, lengths, ...)
  local batch, count, all_heads, head = kit:axes(qkv, 4, "queries, keys and values [b, s, heads, d]")
  local _, shared, past = kit:axes(keys, 4, "caches [b, heads, n, d]")
  local heads, room = all_heads - 2 * shared, options.room.is_given == 1 and options.room[1] or count
  if not util.all({ heads, shared, head }, function(extent) return math.type(extent) and extent > 0 end)
    or heads % shared ~= 0 or #qkv.shape ~= 4 then
    shapes.fail("it needs fixed heads: those of the queries, a multiple of the caches', and then the keys' and values'")
  end
  kit:require_shape(keys, "keys", { batch, shared, past, head })
  kit:require_shape(values, "values", { batch, shared, past, head })
  kit:require_shape(lengths, "lengths", { batch })
  kit:require(sizes.min(room, past + room - count), "its caches have no room for the new positions")
  local function some_heads(start, length)
    return kit:view("slice", qkv, { axis = 2, start = start, count = length, step = 1 })
  end
  local named, queries = by_name({ ... }), some_heads(0, heads)
  check_further(kit, named, queries, past + room)
  local inputs = util.joined({ queries, with_room(kit, keys, room), with_room(kit, values, room), lengths,
    some_heads(heads, 2 * shared) }, { ... })
  local result = kit:inner_op(cached.op, cached.signature(inputs, built_of(options, named, inputs)), inputs,
    { shape = queries.shape, options = { causal = options.causal }, params = { options.scale }, writes_inputs = true,
      takes_any_length = true })
  local function written(cache)
    local view = kit:join("pick", { cache }, { index = 0 })
    view.after, view.takes_any_length = result, true
    return view
  end
  return result, written(inputs[2]), written(inputs[3])
end

local mask_lengths = {
  types = types.of("bool integer"), inputs = { "mask" }, outputs = { "lengths" }, options = {},
  only_in_pipelines = true,
}

-- It gets the mask's length as an argument too, so that a runner can give it a longer mask than is in use.
function mask_lengths.body(kit, _, mask)
  local n = kit:axes(mask, 1, "a mask [..., n]")
  local lengths = kit:task({ template = "library/mask_length.cl", with = { used = kit:scalar(n, types.i32) },
    inputs = { { "mask", mask, n } }, outputs = { { "length", types.i32 } } })
  lengths.takes_any_length, lengths.counts_mask = true, true
  return lengths
end

local new_rows = {
  types = layer.TYPES, inputs = { "table", "lengths" }, outputs = { "rows" }, only_in_pipelines = true,
  options = { { name = "count", kind = "size" } },
}

function new_rows.others()
  return { { types.i32 } }
end

-- The rows of a table for the positions that cached_attention gives its new keys.
function new_rows.body(kit, options, table, lengths)
  kit:require(options.count, "count cannot be negative")
  return kit:rearrange({ table, lengths }, { inputs = { "table[n, width]", "length[]" }, over = "i < count, j < width",
    expr = "table(max(length() - count, 0) + i, j)" }, { count = options.count })
end

local SEGMENT, SEGMENTS_IN_PART = 32, 128

local sample = {
  types = layer.TYPES, inputs = { "logits" }, outputs = { "tokens" }, options = {}, only_in_pipelines = true,
}

function sample.params()
  return { { label = "temperature", usual = 0 }, { label = "top_k", usual = 0, type = types.i32 },
    { label = "top_p", usual = 1 }, { label = "seed", usual = 0, type = types.u64 },
    { label = "position", usual = 0, type = types.i64 } }
end

-- The largest of each segment lets the second launch pass over most of the row.
function sample.body(kit, options, logits)
  local n = kit:axes(logits, 1, "logits [..., n]")
  kit:require(n - 1, "it needs a logit to choose")
  local segments = (n + SEGMENT - 1) // SEGMENT
  local settings = { segment = SEGMENT, per_part = SEGMENTS_IN_PART }
  local peaks = kit:task({ template = "library/segment_peaks.cl", settings = settings,
    loops = { { "part", (segments + SEGMENTS_IN_PART - 1) // SEGMENTS_IN_PART } }, with = { n = n },
    inputs = { { "logits", logits, n } }, outputs = { { "peaks", types.f32, segments } } })
  local batch = shapes.batch(logits.shape, 1)
  kit:require_rank(batch)
  local rows = shapes.count(batch)
  local tokens = kit:task({ template = "library/sample.cl", settings = settings, loops = { { "row", rows } },
    with = util.merged(options, { n = n }),
    inputs = { { "logits", kit:view("reshape", logits, { shape = { rows, n } }), rows, n },
      { "peaks", kit:view("reshape", peaks, { shape = { rows, segments } }), rows, segments } },
    outputs = { { "tokens", types.i64, rows } } })
  return kit:view("reshape", tokens, { shape = batch })
end

return { cached_attention = cached_attention, mask_lengths = mask_lengths, new_rows = new_rows, sample = sample }
