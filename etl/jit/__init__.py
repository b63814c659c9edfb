"""How kernels are built: the decorators, their records, the linker and the cache."""
