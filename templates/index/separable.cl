% -- The loops of a mean whose weight is a product, with a factor for each of two coordinates.
% -- Reads: the pixel's coordinates. Declares: totals1[], slow_weight_sum, fast_weight_sum.
% takes(stage, formatter, at)
% local formula, count = stage.formula, channels(stage)
% local slow, fast = formula.across[1].label .. "_", formula.across[2].label .. "_"
% local slow_weight, fast_weight = formula.factors[1] .. "_", formula.factors[2] .. "_"
float totals1[${count}] = {0}, slow_weight_sum = 0, fast_weight_sum = 0;
for (int ${slow} = 0; ${slow} < (int)${stage.across[1]}; ${slow}++) {
    % add_lets(formatter, 1, false)
    float sums[${count}] = {0};
    fast_weight_sum = 0;
#pragma ${on_cpu and "nounroll" or "unroll 4"}
    for (int ${fast} = 0; ${fast} < (int)${stage.across[2]}; ${fast}++) {
        % add_lets(formatter, 2, false)
        % each_channel(stage, at, function(channel)
        %   local term = formatter:text(formula.terms[1].expr)
        sums[${channel}] = ${fast_fma(1)}(${fast_weight}, (float)${term}, sums[${channel}]);
        % end)
        fast_weight_sum += ${fast_weight};
    }
    % each_channel(stage, at, function(channel)
    totals1[${channel}] = ${fast_fma(1)}(${slow_weight}, sums[${channel}], totals1[${channel}]);
    % end)
    slow_weight_sum += ${slow_weight};
}
% each_channel(stage, at, function(channel)
totals1[${channel}] /= slow_weight_sum * fast_weight_sum;
% end)
