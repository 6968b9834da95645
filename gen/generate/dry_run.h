#ifndef KILN_GEN_DRY_RUN_H
#define KILN_GEN_DRY_RUN_H

#include "generate/generator.h"

// Infers each pipeline at a few sizes, so that a mistake which only the runtime's rules can see is
// still reported at its line. `manifest` is the path of the file that was built.
kiln_status dry_run_pipelines(struct generator *generator, const char *manifest);

#endif
