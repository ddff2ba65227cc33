"""Results as files for papers and other tools."""
