"""A column of text as TF-IDF. Scripts without spaces, such as Chinese, count by characters and their pairs."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
lazy from sklearn.feature_extraction.text import CountVectorizer

from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.state import TEXT, expect, floats, list_of, stored

MAX_TERMS = 50_000
KEEP_SINGLE_TERMS_BELOW = 200
"""With this many texts, a term that only one of them has is dropped."""

# Thai and Lao, Burmese, Khmer, kana, Chinese characters, Hangul
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff\uac00-\ud7af"
# Accents and vowel signs, which \w does not count as letters
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(f"[\\w{_MARKS}]+")


def terms_of(text: str) -> list[str]:
    """
    >>> terms_of("Reset 2FA 无法登录")
    ['reset', '2fa', '无', '法', '登', '录', '无法', '法登', '登录']
    """
    text = unicodedata.normalize("NFKC", text).casefold()
    terms = _WORD.findall(_RUN.sub(" ", text))
    for run in _RUN.findall(text):
        terms += run
        terms += [run[start : start + 2] for start in range(len(run) - 1)]
    return terms


def _counter(**options: Any) -> Any:
    return CountVectorizer(analyzer=terms_of, dtype=np.float64, **options)


@stored("vocabulary", column=TEXT, terms=list_of(TEXT, "terms"), rarity=floats("terms"))
@dataclass(frozen=True)
class Vocabulary:
    """``rarity`` is each term's inverse document frequency."""

    column: str
    terms: list[str]
    rarity: Array

    def check_state(self) -> None:
        expect(len(set(self.terms)) == len(self.terms), "a vocabulary has each term once")
        expect((self.rarity > 0).all(), "a term's weight is positive")

    @cached_property
    def _term_counter(self) -> Any:
        return _counter(vocabulary=self.terms)

    def transform(self, texts: Sequence[str]) -> Matrix:
        """Rows of length 1, or 0 if a text has no known term. A term's count enters as 1 + its logarithm."""
        if not self.terms:
            return sparse.csr_matrix((len(texts), 0))
        weights = sparse.csr_matrix(self._term_counter.transform(texts))
        weights.data = (1 + np.log(weights.data)) * self.rarity[weights.indices]
        owners = np.repeat(np.arange(len(texts)), np.diff(weights.indptr))
        weights.data /= np.sqrt(np.bincount(owners, weights.data**2))[owners]
        return weights


def fit_vocabulary(column: str, texts: Sequence[str]) -> Vocabulary:
    # A repeated text adds no evidence that a term is common.
    distinct = list(dict.fromkeys(texts))
    if not any(map(terms_of, distinct)):
        return Vocabulary(column, [], np.empty(0))
    counter = _counter(binary=True)
    frequencies = counter.fit_transform(distinct).getnnz(axis=0)
    least = 1 if len(distinct) < KEEP_SINGLE_TERMS_BELOW else 2
    commonest = np.argsort(-frequencies, kind="stable")[:MAX_TERMS]
    kept = np.sort(commonest[frequencies[commonest] >= least])
    rarity = 1 + np.log((1 + len(distinct)) / (1 + frequencies[kept]))
    return Vocabulary(column, counter.get_feature_names_out()[kept].tolist(), rarity)
