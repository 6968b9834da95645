% -- Stores floats from the column `at` on, in a row of the result's type.
% -- Reads: at. Declares: stored.
% takes(to, by_column, value, lanes)
const ${vector(result_type, lanes)} stored = ${encode(value, types.f32, result_type, lanes)};
% if lanes > 1 then
if (${by_column} == 1) {
    ${store(to .. " + at", "stored", result_type, lanes)};
    continue;
}
% end
% for offset = 0, lanes - 1 do
${to}[(${plus("at", offset)}) * ${by_column}] = ${lane("stored", offset, lanes)};
% end
