-- How a GPU's work-items share the fetching of one operand's tile. The tile is cut into lines, and each line into
-- chunks of one vector. A k-major operand's lines run along k. The input is always so, and the weights may be:
--
--                  k ─►                                    columns ─►
--     row or  [ chunk ][ chunk ]   line 0             k  [ chunk ][ chunk ]   line 0
--     column  [ chunk ][ chunk ]   line 1             │  [ chunk ][ chunk ]   line 1
--
-- Each work-item takes the same chunk of `count` lines, which lie `line_stride` apart.

local util = require("lib.util")

-- `how` has the tile's `rows`, `columns` and `k`, the `lanes` of a chunk, the `threads` that share the tile, and
-- whether the weights are k-major. Chunks go to the registers NAME_chunks, unless it has these:
--
--   copy              the function of layer/ptx.cl that starts copying a chunk to the `buffer` in local memory
--   gathers_in_place  unaligned chunks go there an element at a time, which is slow but takes no registers
--   deals_columns     the lines of k-major weights hold their columns in the order of dealt.cl
return function(h, input, weights, how)
  local function new_loader(name, operand, is_k_major, extent, first_chunk)
    local lines, line_length = how.k, extent
    if is_k_major then
      lines, line_length = extent, how.k
    end
    local chunks_per_line = line_length // how.lanes
    local line_stride = how.threads // chunks_per_line
    local loader = util.merged(how, { name = name, operand = operand, is_k_major = is_k_major,
      chunks_per_line = chunks_per_line, line_stride = line_stride, count = lines // line_stride })

    -- The line of a work-item's chunk `i`.
    loader.own_line = ("%s_line + i * %d"):format(name, line_stride)

    -- The column that a line of k-major weights holds.
    function loader.column_of(line)
      local column = how.deals_columns and ("%s(%s)"):format(h.use("dealt", "product/dealt.cl", {}), line)
      return "first_column + " .. (column or line)
    end

    -- Whether the element at `k` of that line exists. In a window, it reads what locate_k.cl declares.
    loader.is_there = "(k < k_end)"
    if operand == input and h.has_window then
      loader.is_there = loader.is_there
        .. " & ((uint)(top[i] + down) < (uint)job.y.source) & ((uint)(left[i] + right) < (uint)job.x.source)"
    end

    -- What an element that is not there reads as.
    loader.filler = operand == input and h.input_zero or "0"

    -- The type of a chunk in registers, and its terms. Block-quantised weights are decoded on their way there.
    loader.is_decoded = operand == weights and h.nbits
    loader.chunk_type = h.vector(operand.type, how.lanes)
    if loader.is_decoded or h.has_bytes then
      loader.chunk_type = h.SUM4
    end

    function loader.terms(chunk)
      return loader.chunk_type == h.SUM4 and chunk or h.widened(chunk, operand, 4)
    end

    -- A chunk's address in a buffer, by default in `buffer`.
    function loader.buffered(line, chunk, buffer)
      return ("%s + %d + %s(%s, %s, %d, %d)"):format(buffer or "buffer", first_chunk, h.ptx("swizzled"), line, chunk,
        chunks_per_line, lines)
    end

    -- A work-item's chunk `i` there.
    function loader.own_chunk(buffer)
      return ("*(%s)"):format(loader.buffered(loader.own_line, name .. "_chunk", buffer))
    end

    return loader
  end
  return new_loader("input", input, true, how.rows, 0),
    new_loader("weights", weights, how.is_k_major, how.columns, how.rows * how.k // how.lanes)
end
