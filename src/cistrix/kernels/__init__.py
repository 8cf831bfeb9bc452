"""Arrays in, arrays out: Numba for the CPU, Triton for the GPU."""
