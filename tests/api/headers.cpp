// Compiled as strict C++11.
#include <kiln/kiln.hpp>
#include <kiln/opencl.h>
