% -- Splits a unit of work into the coordinates `names`, which are listed outermost first. The last counts runs.
% -- Reads: unit. Declares: those names, item, NAME_at, and the item's scope `here`, which s points to.
% takes(names, extents, operands, family)
uint item = unit;
% for at = #names, 1, -1 do
const uint outer${at} = divide(item, job.by_loop[${#names - at}]);
%   local extent = at < #names and ("(uint)%s"):format(extents[at]):gsub("s%->size(%d+)", "job.sizes[%1]") or "job.runs"
const int ${names[at]} = item - outer${at} * ${extent};
item = outer${at};
% end
% local rank = math.max(8 - #family.outputs[1].extents, 1)
% locate({ rank = rank, wide = true, period = "job.batch.period", levels = "job.batch.levels" },
%   operands, "item", "_at")
scope here;
% for _, operand in ipairs(operands) do
here.${operand} = ${operand} + ${operand}_at;
%   for axis = 0, #operand.form.extents - 1 do
here.${operand}_stride${axis} = ${operand}_info.delta[${8 - #operand.form.extents + axis}];
%   end
% end
% for number = 0, family.size_count - 1 do
here.size${number} = job.sizes[${number}];
% end
% for index in ipairs(family.params) do
here.param${index} = param${index};
% end
here.in_margin = false;
const scope *const s = &here;
