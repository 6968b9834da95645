% -- Checks the index at a formula's coordinate `i`. The indices come just before the fault, which is the last operand.
% takes(stage)
% local index = element(stage.operands[#stage.operands - 1], { "i_" })
% include("library/check_index.cl", { stage = stage, index = index })
