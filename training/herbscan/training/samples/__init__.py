"""The data set in memory, and what is worked out from it without a model: splits, copies and outliers."""
