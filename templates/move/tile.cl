% -- Moves in1 and out to this work-group's tile. A work-group past the last tile gets an empty one, since PoCL 7
% -- miscompiles a return before a barrier.
% -- Declares: width, height, in_pitch, out_pitch; and to find them across, down, strip, plane, side, column, row,
% -- NAME_at.
% takes(operands, side)
const uint across = (job.width + ${side - 1}) / ${side}, down = (job.height + ${side - 1}) / ${side};
const uint strip = group_number() / across, plane = strip / down;
const uint side = plane < job.walk.count ? ${side} : 0;
const uint column = (group_number() - strip * across) * ${side}, row = (strip - plane * down) * ${side};
const uint width = min(job.width - column, side), height = min(job.height - row, side);
const int in_pitch = in1_info.delta[KILN_INPUT_PITCH_SLOT], out_pitch = out_info.delta[KILN_OUTPUT_PITCH_SLOT];
% locate(job_walk(limits.KILN_TRANSPOSE_RANK), operands, "plane", "_at")
in1 += in1_at + (int)row * in_pitch + (int)column;
out += out_at + (int)column * out_pitch + (int)row;
