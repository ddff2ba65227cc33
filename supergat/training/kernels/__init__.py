"""The operations of an epoch: `plain` defines them in torch, and `cpu` has numba's."""
