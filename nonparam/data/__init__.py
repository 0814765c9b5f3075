"""Data sets from generators, files and arrays, and their preparation for a learner."""

from nonparam.data.arrays import BUNDLED, from_arrays, load_bundled
from nonparam.data.dataset import MAX_CELLS, Dataset, Truth
from nonparam.data.generators import (
    CURVES,
    make_curve,
    make_discrete,
    make_halfplane,
    make_normal,
    make_outliers,
    make_randn2d,
    make_randv2n,
    make_uniform,
)
from nonparam.data.labels import label_codes
from nonparam.data.prepare import Preparer, scale_advice
from nonparam.data.samples import randn2d, randv2n, selectk
from nonparam.data.scalers import SCALERS, mmscale, sdscale, sigmscale, sigmscale_inv

__all__ = [
    "BUNDLED",
    "CURVES",
    "MAX_CELLS",
    "SCALERS",
    "Dataset",
    "Preparer",
    "Truth",
    "from_arrays",
    "label_codes",
    "load_bundled",
    "make_curve",
    "make_discrete",
    "make_halfplane",
    "make_normal",
    "make_outliers",
    "make_randn2d",
    "make_randv2n",
    "make_uniform",
    "mmscale",
    "randn2d",
    "randv2n",
    "scale_advice",
    "sdscale",
    "selectk",
    "sigmscale",
    "sigmscale_inv",
]
