import gzip
import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from theorycheck.errors import InputError
from theorycheck.knn import sources
from theorycheck.knn.sources import FILES, Archive, download, load


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def archive(tmp_path, **changes):
    arrays = {
        "X_train": np.eye(3),
        "y_train": ["a", "b", "c"],
        "X_test": np.eye(3),
        "y_test": ["c", "a", "z"],
        **changes,
    }
    np.savez(tmp_path / "data.npz", **{name: array for name, array in arrays.items() if array is not None})
    return tmp_path / "data.npz"


def test_an_archive_may_hold_text_labels_but_is_never_unpickled(tmp_path):
    assert load(archive(tmp_path), seed=None).test_labels.tolist() == [2, 0, 3]
    with pytest.raises(InputError, match="y_train holds Python objects"):
        load(archive(tmp_path, y_train=np.array([Marker(tmp_path / "ran")] * 3)))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X_test": None}, "no X_test"),
        ({"X_test": np.ones((3, 2))}, "3 features, but X_test has 2"),
        ({"X_train": np.diag([1, np.nan, 1])}, r"X_train\[1, 1\] is nan"),
        ({"y_test": [0, 1, 2]}, "holds text"),
        ({"y_test": np.eye(3)}, "one label for each"),
        ({"y_test": ["x", "y", "z"]}, "no test label occurs in training"),
        ({"y_train": [0.5, 1, 2]}, r"y_train\[0\]"),
    ],
)
def test_a_faulty_archive_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(archive(tmp_path, **changes))


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The only named set is a tiny one on a loopback server. Gives the server's folder and the paths asked of it."""
    asked, checksums = [], []
    for name, shape in zip(FILES, [(4, 2, 2), (4,), (2, 2, 2), (2,)], strict=True):
        content = bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes() + bytes(range(np.prod(shape)))
        (tmp_path / name).write_bytes(packed := gzip.compress(content))
        checksums.append(sha256(packed).hexdigest())

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(sources, "NAMED", {"tiny": Archive(f"http://127.0.0.1:{server.server_port}/", checksums)})
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield tmp_path, asked
        server.shutdown()


def test_a_named_set_is_fetched_only_when_asked_for_and_only_once(mirror):
    _, asked = mirror
    with pytest.raises(InputError, match="--download"):
        load("tiny")
    assert not asked
    download("tiny")
    download("tiny")
    assert len(asked) == 4 and load("tiny", seed=None).train[1].tolist() == [4, 5, 6, 7]
    (sources.download_folder("tiny") / FILES[0]).write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        load("tiny")
    download("tiny")
    assert len(asked) == 5 and len(load("tiny").test) == 2


def test_a_wrong_or_missing_download_is_not_kept(mirror):
    folder, _ = mirror
    (folder / FILES[0]).write_bytes(b"something else")
    with pytest.raises(InputError, match="checksum"):
        download("tiny")
    (folder / FILES[0]).unlink()
    with pytest.raises(InputError, match="404"):
        download("tiny")
    assert not sources.download_folder("tiny").exists()


def test_a_system_copy_spares_the_download(mirror, monkeypatch):
    folder, asked = mirror
    (folder / "tiny").symlink_to(folder)
    monkeypatch.setattr(sources, "SYSTEM_FOLDER", folder)
    download("tiny")
    assert not asked and len(load("tiny").train) == 4
