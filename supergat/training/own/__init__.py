"""Users' own modules, trained in plain torch under a run's protocol and kept as recordings."""
