"""Functions that draw on a given Axes. `nonparam.plots` is their public face."""
