"""The operations as SIMD kernels on NumPy arrays, differentiated by a tape.

`tuned` is the set of operations. Files named `*_kernels` hold the compiled loops, each of which
serves one replica and writes its result into an array that it is given. `lanes` and `tiles` are the
SIMD values that those loops compute with.

Equations have the paper's numbers: Eq. 1 is e and α, Eq. 2 is φ, Eq. 3 is L_E, Eq. 4 is the mean
over heads, and Eq. 5 is the whole loss. i is a target, j a source, c a channel and h a head.
`d_x` is the loss's gradient with respect to x, and has x's shape.
"""
