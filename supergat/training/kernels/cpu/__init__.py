"""The operations as SIMD kernels on NumPy arrays, differentiated by a tape."""
