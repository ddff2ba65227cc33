"""The public Python functions, which `supergat` hands out by name. docs/python.md shows them."""
