"""A labelled data set, checked and ready for search, and the .npz form of one."""

import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from theorycheck.errors import InputError
from theorycheck.knn.grids import Array

MAX_VALUE = 1e30
MAX_BYTES = 8 * 2**30
_ARRAYS = ("X_train", "y_train", "X_test", "y_test")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows of features with labels, which index the sorted `classes`. `source` says what was read, and how.

    From a table, the column of labels and those left out are given by name or, lacking one, by number.
    """

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array
    classes: Array
    source: str
    label_column: str | None = None
    left_out: tuple[str, ...] = ()

    def shuffled(self, seed: int) -> "Dataset":
        """The same with the training rows in a seeded random order."""
        order = np.random.default_rng(seed).permutation(len(self.train))
        return replace(self, train=self.train[order], train_labels=self.train_labels[order])


def from_arrays(train: Array, train_labels: Array, test: Array, test_labels: Array, source: str = "data") -> Dataset:
    """Check the four arrays. Images are flattened, and labels may be whole numbers or text."""
    train, test = _features(train, f"{source}: X_train"), _features(test, f"{source}: X_test")
    if train.shape[1] != test.shape[1]:
        raise InputError(f"{source}: X_train has {train.shape[1]} features, but X_test has {test.shape[1]}")
    if train.dtype == test.dtype == np.int64:  # Past 2^53, as with timestamps, only differences fit a double.
        train, test = train - train[0], test - train[0]
    labels = (
        _labels(train_labels, len(train), f"{source}: y_train"),
        _labels(test_labels, len(test), f"{source}: y_test"),
    )
    if (labels[0].dtype.kind == "U") != (labels[1].dtype.kind == "U"):
        raise InputError(f"{source}: one of y_train and y_test holds text, and the other numbers")
    classes, codes = np.unique(np.concatenate(labels), return_inverse=True)
    codes = codes.astype(np.min_scalar_type(len(classes)))
    return Dataset(train, codes[: len(train)], test, codes[len(train) :], classes, source)


def split(features: Array, labels: Array, seed: int | None, source: str) -> Dataset:
    """Hold out a fifth of the rows for testing: a seeded random fifth, or without a seed the last."""
    count = len(features)
    if count < 2:
        raise InputError(f"{source}: at least two rows are needed, to train and to test")
    order = np.arange(count) if seed is None else np.random.default_rng([seed, 1]).permutation(count)
    train, test = map(np.sort, np.split(order, [count - max(count // 5, 1)]))
    source += f"; {'the last' if seed is None else 'a random'} fifth held out"
    return from_arrays(features[train], labels[train], features[test], labels[test], source)


def read_npz(path: Path) -> Dataset:
    """Read X_train, y_train, X_test and y_test, in either case. Pickled objects are refused, never loaded."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename.lower().removesuffix(".npy"): member for member in archive.infolist()}
            if missing := [name for name in _ARRAYS if name.lower() not in members]:
                raise InputError(f"{path}: no {', '.join(missing)}; it must hold {', '.join(_ARRAYS)}")
            if sum(members[name.lower()].file_size for name in _ARRAYS) > MAX_BYTES:
                raise InputError(f"{path}: a data set is limited to {MAX_BYTES // 2**30} GiB")
            arrays = [_array(archive, members[name.lower()], f"{path}: {name}") for name in _ARRAYS]
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise InputError(f"{path}: damaged, or not a file from numpy.savez") from None
    return from_arrays(arrays[0], arrays[1], arrays[2], arrays[3], str(path))


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> Array:
    try:
        with archive.open(member) as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                f"{place} holds Python objects, which are never loaded; save .astype(str) or .astype(float)"
            ) from None
        raise InputError(f"{place} is damaged: {error}") from None


def _features(values: Array, place: str) -> Array:
    values = np.asarray(values)
    if values.dtype.kind not in "biuf" or values.ndim == 0 or values.size == 0:
        raise InputError(f"{place} must hold rows of real numbers, not {values.dtype} of shape {values.shape}")
    values = np.ascontiguousarray(values).reshape(len(values), -1)
    if values.dtype.kind == "b":
        return values.view(np.uint8)
    if values.dtype.kind == "f":
        values = values.astype(np.float32 if values.itemsize <= 4 else np.float64, copy=False)
        if not -MAX_VALUE <= values.min() <= values.max() <= MAX_VALUE:
            row, column = np.argwhere(~(np.abs(values) <= MAX_VALUE))[0]
            raise InputError(
                f"{place}[{row}, {column}] is {values[row, column]}; features must lie within {MAX_VALUE:g} of 0"
            )
    return values


def _labels(values: Array, count: int, place: str) -> Array:
    values = np.asarray(values)
    if values.shape not in ((count,), (count, 1)):
        raise InputError(f"{place} must hold one label for each of {count} rows, but has shape {values.shape}")
    values = values.ravel()
    if values.dtype.kind == "S":
        return np.strings.decode(values, "utf-8", "backslashreplace")
    if values.dtype.kind == "O" and all(isinstance(value, str) for value in values):
        return values.astype(str)
    if values.dtype.kind not in "biufU":
        raise InputError(f"{place} must hold whole numbers or text, not {values.dtype}")
    if values.dtype.kind == "f" and (odd := np.flatnonzero(~np.isfinite(values) | (values != np.round(values)))).size:
        raise InputError(f"{place}[{odd[0]}] is {values[odd[0]]}; a label is a whole number or text")
    return values
