// Today's job structs put each field where the kernels of release 0.1 read it. The compiler checks
// this.
#include <stddef.h>

#define kiln_divisor old_divisor
#define kiln_quant old_quant
#define kiln_operand old_operand
#define kiln_scale old_scale
#define KILN_SCALE_ONE OLD_SCALE_ONE
#define KILN_SCALE_SHIFT OLD_SCALE_SHIFT
#define KILN_SCALE_BY_255 OLD_SCALE_BY_255
#define KILN_SCALE_OTHER OLD_SCALE_OTHER
#define KILN_MAX_STAGED_ROW OLD_MAX_STAGED_ROW
#include "0.1/kernel_args.h"
#undef kiln_divisor
#undef kiln_quant
#undef kiln_operand
#undef kiln_scale
#undef KILN_SCALE_ONE
#undef KILN_SCALE_SHIFT
#undef KILN_SCALE_BY_255
#undef KILN_SCALE_OTHER
#undef KILN_MAX_STAGED_ROW

#include "engines/map/flat_job.h"
#include "engines/map/general_job.h"
#include "engines/map/planar_job.h"
#include "engines/map/rows_job.h"
#include "engines/move/dynamic_job.h"
#include "engines/move/transpose_job.h"
#include "engines/pad/general_job.h"
#include "engines/pad/rows_job.h"
#include "engines/reduce/columns_job.h"
#include "engines/reduce/short_job.h"
#include "engines/reduce/task_job.h"
#include "engines/softmax/softmax_job.h"

#define SAME(a, b) _Static_assert((int)(a) == (int)(b), #a " is no longer " #b)
#define SIZE(new, old) SAME(sizeof(new), sizeof(old))
#define MOVED(new, field, old, old_field) SAME(offsetof(new, field), offsetof(old, old_field))
#define KEPT(new, old, field) MOVED(new, field, old, field)

SIZE(kiln_operand, old_operand);
KEPT(kiln_operand, old_operand, base);
KEPT(kiln_operand, old_operand, delta);
MOVED(kiln_operand, quant.scale, old_operand, quant.step);
KEPT(kiln_operand, old_operand, quant.zero_point);

SIZE(kiln_divisor, old_divisor);
KEPT(kiln_divisor, old_divisor, multiplier);
KEPT(kiln_divisor, old_divisor, shift);

SIZE(kiln_scale, old_scale);
KEPT(kiln_scale, old_scale, wide_factor);
KEPT(kiln_scale, old_scale, factor);
KEPT(kiln_scale, old_scale, kind);
KEPT(kiln_scale, old_scale, shift);
KEPT(kiln_scale, old_scale, bias);
KEPT(kiln_scale, old_scale, even_bias);
KEPT(kiln_scale, old_scale, negative_bias);
KEPT(kiln_scale, old_scale, saturate);

SIZE(kiln_general_job, kiln_map_job);
MOVED(kiln_general_job, walk.period, kiln_map_job, period);
MOVED(kiln_general_job, walk.levels, kiln_map_job, levels);
MOVED(kiln_general_job, walk.count, kiln_map_job, count);
KEPT(kiln_general_job, kiln_map_job, scale);
MOVED(kiln_general_job, row_length, kiln_map_job, inner);

SIZE(kiln_flat_job, kiln_map_job);
KEPT(kiln_flat_job, kiln_map_job, scale);
KEPT(kiln_flat_job, kiln_map_job, count);
KEPT(kiln_flat_job, kiln_map_job, stream);

SIZE(kiln_rows_job, kiln_map_job);
MOVED(kiln_rows_job, walk.period, kiln_map_job, period);
MOVED(kiln_rows_job, walk.levels, kiln_map_job, levels);
MOVED(kiln_rows_job, walk.count, kiln_map_job, count);
KEPT(kiln_rows_job, kiln_map_job, scale);
MOVED(kiln_rows_job, row_length, kiln_map_job, inner);
MOVED(kiln_rows_job, plane_size, kiln_map_job, plane);
MOVED(kiln_rows_job, cube_size, kiln_map_job, cube);
MOVED(kiln_rows_job, buffered, kiln_map_job, staged);
KEPT(kiln_rows_job, kiln_map_job, lowest);
KEPT(kiln_rows_job, kiln_map_job, highest);
KEPT(kiln_rows_job, kiln_map_job, reciprocal);
KEPT(kiln_rows_job, kiln_map_job, dense);
KEPT(kiln_rows_job, kiln_map_job, gather);
KEPT(kiln_rows_job, kiln_map_job, stream);

SIZE(kiln_pixels_job, kiln_map_job);
MOVED(kiln_pixels_job, walk.period, kiln_map_job, period);
MOVED(kiln_pixels_job, walk.levels, kiln_map_job, levels);
MOVED(kiln_pixels_job, walk.count, kiln_map_job, count);
KEPT(kiln_pixels_job, kiln_map_job, scale);
MOVED(kiln_pixels_job, row_length, kiln_map_job, inner);
KEPT(kiln_pixels_job, kiln_map_job, stream);

SIZE(kiln_planar_job, kiln_map_job);
MOVED(kiln_planar_job, walk.period, kiln_map_job, period);
MOVED(kiln_planar_job, walk.levels, kiln_map_job, levels);
MOVED(kiln_planar_job, walk.count, kiln_map_job, count);
KEPT(kiln_planar_job, kiln_map_job, scale);
MOVED(kiln_planar_job, row_length, kiln_map_job, inner);
MOVED(kiln_planar_job, channels, kiln_map_job, plane);
MOVED(kiln_planar_job, lowest_pixel, kiln_map_job, lowest[1]);
MOVED(kiln_planar_job, highest_pixel, kiln_map_job, highest[1]);
KEPT(kiln_planar_job, kiln_map_job, stream);

SIZE(kiln_transpose_job, kiln_map_job);
MOVED(kiln_transpose_job, walk.period, kiln_map_job, period);
MOVED(kiln_transpose_job, walk.levels, kiln_map_job, levels);
MOVED(kiln_transpose_job, walk.count, kiln_map_job, count);
MOVED(kiln_transpose_job, height, kiln_map_job, inner);
MOVED(kiln_transpose_job, width, kiln_map_job, plane);
KEPT(kiln_transpose_job, kiln_map_job, stream);

SIZE(kiln_dynamic_job, kiln_box_job);
KEPT(kiln_dynamic_job, kiln_box_job, origin);
KEPT(kiln_dynamic_job, kiln_box_job, extent);
KEPT(kiln_dynamic_job, kiln_box_job, by_size);
KEPT(kiln_dynamic_job, kiln_box_job, size);
KEPT(kiln_dynamic_job, kiln_box_job, rank);
KEPT(kiln_dynamic_job, kiln_box_job, count);
KEPT(kiln_dynamic_job, kiln_box_job, innermost_first);
KEPT(kiln_dynamic_job, kiln_box_job, signed_axes);
KEPT(kiln_dynamic_job, kiln_box_job, axis_count);

SIZE(kiln_pad_general_job, kiln_box_job);
KEPT(kiln_pad_general_job, kiln_box_job, origin);
KEPT(kiln_pad_general_job, kiln_box_job, extent);
KEPT(kiln_pad_general_job, kiln_box_job, by_size);
KEPT(kiln_pad_general_job, kiln_box_job, size);
KEPT(kiln_pad_general_job, kiln_box_job, rank);
KEPT(kiln_pad_general_job, kiln_box_job, count);
KEPT(kiln_pad_general_job, kiln_box_job, value);
KEPT(kiln_pad_general_job, kiln_box_job, gap_axis);
MOVED(kiln_pad_general_job, mode, kiln_box_job, fold);

SIZE(kiln_pad_rows_job, kiln_box_job);
KEPT(kiln_pad_rows_job, kiln_box_job, origin);
KEPT(kiln_pad_rows_job, kiln_box_job, extent);
KEPT(kiln_pad_rows_job, kiln_box_job, by_size);
KEPT(kiln_pad_rows_job, kiln_box_job, size);
KEPT(kiln_pad_rows_job, kiln_box_job, rank);
KEPT(kiln_pad_rows_job, kiln_box_job, count);
KEPT(kiln_pad_rows_job, kiln_box_job, value);
MOVED(kiln_pad_rows_job, by_channels, kiln_box_job, by_unit);
MOVED(kiln_pad_rows_job, mode, kiln_box_job, fold);
MOVED(kiln_pad_rows_job, channels, kiln_box_job, unit);
KEPT(kiln_pad_rows_job, kiln_box_job, stream);

SIZE(kiln_task_job, kiln_reduce_job);
MOVED(kiln_task_job, results.total, kiln_reduce_job, total);
MOVED(kiln_task_job, results.first_index, kiln_reduce_job, first_index);
MOVED(kiln_task_job, results.split_stride, kiln_reduce_job, split_stride);
MOVED(kiln_task_job, results.index_offset, kiln_reduce_job, index_offset);
KEPT(kiln_task_job, kiln_reduce_job, period);
KEPT(kiln_task_job, kiln_reduce_job, kept_levels);
KEPT(kiln_task_job, kiln_reduce_job, reduced_levels);
KEPT(kiln_task_job, kiln_reduce_job, length);
KEPT(kiln_task_job, kiln_reduce_job, output_type);
KEPT(kiln_task_job, kiln_reduce_job, stream);
MOVED(kiln_task_job, row_length, kiln_reduce_job, inner);
KEPT(kiln_task_job, kiln_reduce_job, by_outputs);
MOVED(kiln_task_job, by_row_length, kiln_reduce_job, by_row);
KEPT(kiln_task_job, kiln_reduce_job, outputs);
KEPT(kiln_task_job, kiln_reduce_job, tasks);
KEPT(kiln_task_job, kiln_reduce_job, chunk);
MOVED(kiln_task_job, log2_threads, kiln_reduce_job, team_shift);
KEPT(kiln_task_job, kiln_reduce_job, batch);

SIZE(kiln_columns_job, kiln_reduce_job);
MOVED(kiln_columns_job, results.total, kiln_reduce_job, total);
MOVED(kiln_columns_job, results.first_index, kiln_reduce_job, first_index);
MOVED(kiln_columns_job, results.split_stride, kiln_reduce_job, split_stride);
MOVED(kiln_columns_job, results.index_offset, kiln_reduce_job, index_offset);
KEPT(kiln_columns_job, kiln_reduce_job, period);
KEPT(kiln_columns_job, kiln_reduce_job, kept_levels);
KEPT(kiln_columns_job, kiln_reduce_job, reduced_levels);
KEPT(kiln_columns_job, kiln_reduce_job, length);
KEPT(kiln_columns_job, kiln_reduce_job, output_type);
KEPT(kiln_columns_job, kiln_reduce_job, stream);
MOVED(kiln_columns_job, row_length, kiln_reduce_job, inner);
KEPT(kiln_columns_job, kiln_reduce_job, lowest);
KEPT(kiln_columns_job, kiln_reduce_job, highest);
MOVED(kiln_columns_job, by_tiles, kiln_reduce_job, by_outputs);
MOVED(kiln_columns_job, by_row_vectors, kiln_reduce_job, by_row);
MOVED(kiln_columns_job, tiles, kiln_reduce_job, outputs);
KEPT(kiln_columns_job, kiln_reduce_job, tasks);
KEPT(kiln_columns_job, kiln_reduce_job, chunk);
MOVED(kiln_columns_job, log2_threads, kiln_reduce_job, team_shift);
MOVED(kiln_columns_job, tile_vectors, kiln_reduce_job, batch);
MOVED(kiln_columns_job, row_vectors, kiln_reduce_job, slots);
KEPT(kiln_columns_job, kiln_reduce_job, vectors);
KEPT(kiln_columns_job, kiln_reduce_job, fold);

SIZE(kiln_short_job, kiln_reduce_job);
MOVED(kiln_short_job, results.total, kiln_reduce_job, total);
MOVED(kiln_short_job, results.first_index, kiln_reduce_job, first_index);
MOVED(kiln_short_job, results.split_stride, kiln_reduce_job, split_stride);
MOVED(kiln_short_job, results.index_offset, kiln_reduce_job, index_offset);
KEPT(kiln_short_job, kiln_reduce_job, period);
KEPT(kiln_short_job, kiln_reduce_job, kept_levels);
KEPT(kiln_short_job, kiln_reduce_job, reduced_levels);
KEPT(kiln_short_job, kiln_reduce_job, length);
KEPT(kiln_short_job, kiln_reduce_job, output_type);
KEPT(kiln_short_job, kiln_reduce_job, stream);
MOVED(kiln_short_job, row_length, kiln_reduce_job, inner);
KEPT(kiln_short_job, kiln_reduce_job, outputs);
MOVED(kiln_short_job, tiles, kiln_reduce_job, tasks);
MOVED(kiln_short_job, tile_outputs, kiln_reduce_job, batch);
MOVED(kiln_short_job, tile_elements, kiln_reduce_job, slots);
MOVED(kiln_short_job, elements, kiln_reduce_job, vectors);

SIZE(kiln_softmax_job, kiln_reduce_job);
KEPT(kiln_softmax_job, kiln_reduce_job, period);
MOVED(kiln_softmax_job, levels, kiln_reduce_job, kept_levels);
KEPT(kiln_softmax_job, kiln_reduce_job, tasks);
KEPT(kiln_softmax_job, kiln_reduce_job, length);
MOVED(kiln_softmax_job, log2_threads, kiln_reduce_job, team_shift);
KEPT(kiln_softmax_job, kiln_reduce_job, batch);
KEPT(kiln_softmax_job, kiln_reduce_job, stream);

SAME(KILN_SCALE_ONE, OLD_SCALE_ONE);
SAME(KILN_SCALE_SHIFT, OLD_SCALE_SHIFT);
SAME(KILN_SCALE_BY_255, OLD_SCALE_BY_255);
SAME(KILN_SCALE_OTHER, OLD_SCALE_OTHER);
SAME(KILN_MAX_BUFFERED_ROW, OLD_MAX_STAGED_ROW);
