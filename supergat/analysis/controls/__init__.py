"""Does attention or pooling matter? The trained weights run again with it tampered with."""
