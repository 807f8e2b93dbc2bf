"""Rarer forms of version 1 model files, made by editing a recorded one into what that release wrote."""

from pathlib import Path

from numpy.testing import assert_array_equal

from lflc_weka import load_dataset
from lflc_weka.learners import files
from lflc_weka.persistence import container

FIXTURES = Path(__file__).with_name("fixtures")
RECORDED = (FIXTURES / "models-1" / "br.lflc").read_bytes()


def model_after(edit):
    """The model, which must predict as it did before the edit of its fields."""
    manifest, archive = container.unpack(RECORDED)
    edit(manifest["learner"]["fields"])
    _, model = files.loads(container.pack(manifest, {"arrays.bin": archive.read("arrays.bin")}))
    X = load_dataset(FIXTURES / "toy.arff").X
    assert_array_equal(model.predict(X).scores, files.loads(RECORDED)[1].predict(X).scores)
    return model


def test_an_attribute_that_a_user_put_on_the_estimator():
    model_after(lambda fields: fields.update(note="trained on Monday"))


def test_a_data_set_that_was_fitted_with_fewer_labels_than_it_has():
    model = model_after(lambda fields: fields["schema_"]["fields"]["labels"]["tuple"].append("left out"))
    assert model.label_names == [f"label_{label}" for label in range(model.label_count)]
