"""A look at the samples before any model: mean spectra, maps, clusters and outliers."""
