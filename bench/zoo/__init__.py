"""A seeded draw of architectures with random weights, timed beside the device's best peer."""
