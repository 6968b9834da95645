-- What the product engine's templates add to the layers' helpers.

local add_quantised = require("product.helpers.quantised")
local add_shared = require("layer.helpers")
local new_loaders = require("product.loaders")
local util = require("lib.util")

return function(h, program)
  add_shared(h, program)
  local family = program.family
  h.has_window, h.has_weights = not family.op:find("^matmul"), family.types.weight ~= nil
  add_quantised(h, program)

  -- The name of a CPU's product/block_product.cl. By default it takes a whole block of packed rows.
  function h.block_product(name, how)
    local tile = program.traits.tile
    local usual = { tile = tile, rows = tile.block_rows, pitch = tile.k + 16, fills = false, warms = false }
    return h.use(name, "product/block_product.cl", util.merged(usual, how))
  end

  -- The input's loader and the weights'.
  function h.loaders(how)
    return new_loaders(h, program.operands[2], program.operands[3], how)
  end

  h.has_prologue = family.prologue ~= nil

  -- A stored vector of the input after its prologue, for an image's channels from `channel` on.
  function h.after_prologue(raw, image, channel, lanes)
    if not family.prologue then
      return raw
    end
    local others = util.map({ table.unpack(program.operands, 4, family.own_count + 1) }, function(operand)
      if operand.varies == "never" then
        return ("(%s)*%s"):format(h.vector(operand.type, lanes), operand)
      end
      local by_channel = h.stride(operand, "column")
      local first = ("%s + (%s) * %s"):format(operand, channel, by_channel)
      first = operand.varies and first or ("%s + %s * %s"):format(first, image, h.stride(operand, "image"))
      local name = h.use("channels_" .. h.vector(operand.type, lanes), "product/load_channels.cl",
        { operand = h.as_operand("", operand.type, lanes), lanes = lanes })
      return ("%s(%s, %s)"):format(name, first, by_channel)
    end)
    return h.apply(family.prologue, lanes, h.commas(raw, table.concat(others, ", ")))
  end

  -- Widened weights of one column, where they are contiguous along k.
  function h.k_major_weights(column, k, lanes)
    if h.nbits then
      return h.nbits.weights(column, k, lanes)
    end
    return h.widened_at(program.operands[3], ("%s * %s + %s"):format(column, h.stride("in2", "column"), k), lanes)
  end

  -- Whether a tap of a CPU's row `i` lies in the input, and whether they all do.
  function h.has_tap(down, right)
    return ("(uint)(top[i] + %s) < (uint)job.y.source && (uint)(left[i] + %s) < (uint)job.x.source"):format(down, right)
  end

  function h.has_whole_window()
    local last_tap = h.has_tap("(job.y.taps - 1) * job.y.dilation", "(job.x.taps - 1) * job.x.dilation")
    return h.has_window and h.has_tap(0, 0) .. " && " .. last_tap or "true"
  end

  -- Where the tile's split of k leaves its partial sum.
  function h.partial_at(row, column)
    return ("partials + ((item * job.result.split_k + split) * job.result.rows + %s) * job.result.columns + %s")
      :format(row, column)
  end

  -- What a window's total starts from.
  h.identity = "0"
  if family.op == "max_pool" then
    h.identity = family.types.input.compute.min
  end

  -- The same as a stored vector of the input, which is what padding reads as.
  function h.padding(lanes)
    local value = h.input_zero or h.identity
    return h.encode(("(%s)%s"):format(h.sum_type(lanes), value), family.types.accumulator, family.types.input,
      lanes)
  end

  -- A window's `total` with one more value.
  function h.combined(total, value, weight, lanes)
    if h.has_weights then
      return h.multiply_add(value, weight, total, lanes)
    elseif family.op == "avg_pool" then
      return ("%s + %s"):format(total, value)
    end
    return ("%s > %s || %s != %s ? %s : %s"):format(value, total, value, value, value, total)
  end

  -- A window's result from its total, at the output's y and x.
  function h.settled(total)
    if family.op ~= "avg_pool" then
      return total
    end
    local count = h.use("COUNTED_TAPS", "product/counted_taps.cl", {})
    return ("%s / (float)max(%s(job.y, y) * %s(job.x, x), 1)"):format(total, count, count)
  end
end
