"""Feature maps: what each label's classifier sees of a row."""

from lflc_weka.features.base import FeatureMap, IdentityMap
from lflc_weka.features.lift import EnsembleMap, LELCMap, LIFTMap
from lflc_weka.features.variants import INSDIFMap, MDDMMap, MLFMap

__all__ = ["EnsembleMap", "FeatureMap", "INSDIFMap", "IdentityMap", "LELCMap", "LIFTMap", "MDDMMap", "MLFMap"]
