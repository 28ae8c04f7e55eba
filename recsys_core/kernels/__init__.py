"""The only numba. Kernels are serial and release the GIL; `pool` spreads them over threads."""
