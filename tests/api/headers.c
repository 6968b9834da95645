// Compiled as strict C99. Only the interop header may need OpenCL's.
#include <kiln/kiln.h>

#ifdef CL_SUCCESS
#error "kiln.h includes OpenCL's headers"
#endif

#include <kiln/opencl.h>
