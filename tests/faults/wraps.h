// The linker sends the runtime's allocations and OpenCL calls through wraps.c, which counts them
// and can fail one. The driver's own are not affected.
#ifndef FAULTS_WRAPS_H
#define FAULTS_WRAPS_H

struct resource {
    long calls;       // That could have failed.
    long failing;     // The call that fails, counted from 1. 0 for none.
    const char *name; // Of the function that was failed.
    long held;        // Blocks or references taken, less those given back.
};

extern struct resource heap;
extern struct resource driver;

#endif
