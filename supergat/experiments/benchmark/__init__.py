"""The benchmark: datasets × models, with twins, equal tuning and paired differences."""
