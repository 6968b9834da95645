// Tells which nodes of a bundle's pipelines will take a general kernel, and why.
#ifndef KILN_GEN_CHECK_GENERAL_NODES_H
#define KILN_GEN_CHECK_GENERAL_NODES_H

#include "bundle/builder.h"
#include "check/probe_draw.h"

// For each target of binaries, or for the only target. It sorts the bundle.
void report_general_nodes(struct builder *bundle, const struct choices *choices);

#endif
