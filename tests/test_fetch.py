"""Downloads, from a server on loopback."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from helpers import lflc, refusal, shared, write_toy

from lflc_weka import load_dataset
from lflc_weka.data import downloads

GIT_ID_OF_HELLO = "ce013625030ba8dba906f756967f9e9ca394464a"


def entry(name, digest):
    return {"source": "mulan", "remote": name, "local": name.lower(), "digest": digest}


@pytest.fixture
def served(tmp_path, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    parts = [write_toy(folder / "toy-train.arff", 20), write_toy(folder / "toy-test.arff", 10)]
    (folder / "Hello.mat").write_bytes(b"hello\n")
    catalogue = {
        "toy": [entry(part.name, f"sha256:{hashlib.sha256(part.read_bytes()).hexdigest()}") for part in parts],
        "hello": [entry("Hello.mat", f"git-blob:{GIT_ID_OF_HELLO}")],
    }
    monkeypatch.setattr(downloads, "catalogue", lambda: catalogue)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("LFLC_DATA_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LFLC_DATA_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_data_set_is_joined_cached_and_copied(served, tmp_path):
    assert len(load_dataset(Path(lflc("fetch", "toy").stdout.strip())).Y) == 30
    (served / "toy-train.arff").unlink()
    lflc("fetch", "toy", "-o", tmp_path / "copy")
    assert len(list((tmp_path / "copy").iterdir())) == 3
    (tmp_path / "copy" / "toy.arff").write_text("the user's")
    assert "will not be overwritten" in refusal("fetch", "toy", "-o", tmp_path / "copy")


def test_an_altered_or_missing_file_is_not_kept(served, tmp_path):
    write_toy(served / "toy-train.arff", 21)
    assert "checksum" in refusal("fetch", "toy")
    (served / "toy-train.arff").unlink()
    assert "404" in refusal("fetch", "toy")
    assert not any(tmp_path.glob("cache/*"))


def test_other_data_sets_are_pointed_to(served):
    assert "mldr.datasets" in refusal("fetch", "slashdot")
    assert "did you mean 'toy'" in refusal("fetch", "toys")
    assert "Name the data sets" in refusal("fetch", "-o", served)


def test_a_file_is_checked_against_its_git_id(served):
    cached = Path(lflc("fetch", "hello").stdout.strip())
    assert cached.name == "hello.mat"
    cached.write_bytes(b"damaged")
    (served / "Hello.mat").write_bytes(b"hullo\n")
    assert "checksum" in refusal("fetch", "hello")


def test_the_catalogues_digests_are_those_of_the_published_files():
    catalogue = downloads.catalogue()
    assert all(file["source"] in downloads.BASE_URLS for files in catalogue.values() for file in files)
    published = shared("data/rcv1subset1-binary.mat").read_bytes()
    assert downloads.has_digest(published, catalogue["rcv1subset1"][0]["digest"])
