// Moves in1 and out to this work-group's tile. A work-group past the last one returns.
const uint across = (job.plane + ${side - 1}) / ${side}, along = (job.inner + ${side - 1}) / ${side};
const uint strip = group_number() / across, plane = strip / along;
if (plane >= job.count) {
    return;
}
const uint column = (group_number() - strip * across) * ${side}, row = (strip - plane * along) * ${side};
const uint width = min(job.plane - column, ${side}u), height = min(job.inner - row, ${side}u);
const int in_pitch = in1_info.delta[7], out_pitch = out_info.delta[6];
% include("common/locate.cl", { index = "plane", to = "_at", walk = "map", levels = 5, declare = true })
in1 += in1_at + (int)row * in_pitch + (int)column;
out += out_at + (int)column * out_pitch + (int)row;
