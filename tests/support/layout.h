// Random layouts and memory for an operand whose shape is settled.
#ifndef SUPPORT_LAYOUT_H
#define SUPPORT_LAYOUT_H

#include "support/call.h"

void draw_padding(kiln_desc *desc);

// Padded, or with gaps, mirrored axes, another order of axes, or for an input zero strides.
void draw_layout(kiln_desc *desc, bool is_input);

// Makes the outermost axis the channels of pixels, which may be cropped, mirrored or reordered.
void draw_pixels(kiln_desc *desc);

void draw_memory(operand *self);

#endif
