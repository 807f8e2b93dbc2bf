"""A user's own classes. The stored models in fixtures/ hold pickles that name this module, so it keeps its name."""

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from lflc_weka import LIFT
from lflc_weka.features import FeatureMap, LIFTMap


class PrototypeMap(FeatureMap):
    """The cosines to the sums of a label's positive and negative rows."""

    def fit(self, X, Y):
        self.sums_ = [np.array([y @ X, (1 - y) @ X]) for y in Y.T]
        return self

    def transform(self, X, label):
        return cosine_similarity(X, self.sums_[label])


class SquaredMap(FeatureMap):
    """A map that holds one of ours."""

    def fit(self, X, Y):
        self.inner_ = LIFTMap(random_state=0).fit(X, Y)
        return self

    def transform(self, X, label):
        return self.inner_.transform(X, label) ** 2


class OwnLIFT(LIFT):
    def describe(self):
        return f"my LIFT with r = {self.ratio}"
