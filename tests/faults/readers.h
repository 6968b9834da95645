// Gives arbitrary bytes to a reader, and uses whatever it accepts. The sanitizers do the judging.
#ifndef FAULTS_READERS_H
#define FAULTS_READERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The sizes and checksums are made valid first, so that the parser is reached. Returns how many
// pipelines could be planned or, if it has none, how many calls.
int try_bundle(const uint8_t *bytes, size_t size);

bool try_npy(const uint8_t *bytes, size_t size);

bool try_safetensors(const uint8_t *header, size_t size, uint64_t data_bytes);

#endif
