// Elements of a new query or key, rotated. The rotation has ${rotated // 2} cosines, and then their sines. Vectors
// need contiguous rows.
% takes(name, lanes, input)
% local V, pairs = sum_type(lanes), rotated // 2
% local function read(pointer, offset, stride, type, count)
%   local from = ("%s + (%s)%s"):format(pointer, offset, lanes == 1 and " * " .. stride or "")
%   return decode(load(from, type, count), type, count)
% end
INLINE ${V} ${name}(global const ${input.storage} *row, const long by_column,
    ${rotation and "global const float *angles, const long by_angle, " or ""}const int at)
{
    const ${V} own = ${read("row", "at", "by_column", input.type, lanes)};
% if rotation then
    if (${rotated < head and "at < " .. rotated or "true"}) {
%   if is_interleaved and lanes > 1 then
%     local doubled = ".s" .. each(lanes, function(at) return at // 2 end, "")
        const ${V} other = own.s${each(lanes, function(at) return ("%x"):format(at ~ 1) end, "")} *
            ${build(types.f32, lanes, function(at) return at % 2 * 2 - 1 end)};
        const ${V} cosine = (${read("angles", "at / 2", "by_angle", types.f32, lanes // 2)})${doubled};
        const ${V} sine = (${read("angles", "at / 2 + " .. pairs, "by_angle", types.f32, lanes // 2)})${doubled};
%   else
        const bool is_first = ${is_interleaved and "at % 2 == 0" or "at < " .. pairs};
        const int pair = ${is_interleaved and "at / 2" or "is_first ? at : at - " .. pairs};
        const int partner = at + (is_first ? 1 : -1) * ${is_interleaved and 1 or pairs};
        const ${V} other = ${read("row", "partner", "by_column", input.type, lanes)} * (is_first ? -1.0f : 1.0f);
        const ${V} cosine = ${read("angles", "pair", "by_angle", types.f32, lanes)};
        const ${V} sine = ${read("angles", "pair + " .. pairs, "by_angle", types.f32, lanes)};
%   end
        return ${multiply_add("own", "cosine", "other * sine", lanes)};
    }
% end
    return own;
}
