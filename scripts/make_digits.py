"""Write arff/digits.arff and arff/digits.xml from the handwritten digits that scikit-learn bundles."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix

FOLDER = Path(__file__).resolve().parents[1] / "arff"
SEGMENTS = {
    "top": "02356789",
    "upper_right": "01234789",
    "lower_right": "013456789",
    "bottom": "0235689",
    "lower_left": "0268",
    "upper_left": "045689",
    "middle": "2345689",
}
CREDIT = """\
% 8 x 8 images of handwritten digits. The labels are the segments of a seven-segment display that the digit lights,
% worked out from each image's class by scripts/make_digits.py.
% Images and classes: E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning
% Repository, 1998 (CC BY 4.0), as bundled with scikit-learn.
"""


def main() -> None:
    images, digits = load_digits(return_X_y=True)
    lit = [[str(digit) in shown for shown in SEGMENTS.values()] for digit in digits]
    attributes = [Attribute(f"pixel_{row}_{column}") for row in range(8) for column in range(8)]
    attributes += [Attribute(name, "nominal", ("0", "1")) for name in SEGMENTS]
    with open(FOLDER / "digits.arff", "w", encoding="utf-8", newline="") as stream:
        stream.write(CREDIT)
        write_arff_matrix(stream, f"digits: -C -{len(SEGMENTS)}", attributes, np.hstack([images, lit]))
    labels = "".join(f'  <label name="{name}"></label>\n' for name in SEGMENTS)
    xml = f'<?xml version="1.0" encoding="utf-8"?>\n<labels xmlns="http://mulan.sourceforge.net/labels">\n{labels}</labels>\n'
    (FOLDER / "digits.xml").write_text(xml, encoding="utf-8")


if __name__ == "__main__":
    main()
