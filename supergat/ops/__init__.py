"""The hot operations. `plain` (torch, any device) defines them; `cpu` is the tuned version."""
