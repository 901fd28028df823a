"""Compilation, threads and progress: how the kernels run."""
