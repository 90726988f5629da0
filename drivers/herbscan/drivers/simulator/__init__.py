"""A model of Gastrodia powder in a Vis-NIR reflectance instrument. Its scans back no accuracy claim.

A powder's constituents are Gaussian bands, a pack follows Kubelka–Munk, and the lamp and detectors drift and are noisy.
Only the six contents and each origin's count of batches come from a published study. The rest is tuned to be as
difficult as that study: origin is poor on raw spectra, and good on scaled second derivatives. Contents are nearly
linear in the spectrum, so the simulator cannot rank recipes.
"""
