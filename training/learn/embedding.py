"""Sentence embeddings from an ONNX model, named on Hugging Face or kept in a local folder."""

import hashlib
import io
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from training.learn.progress import Progress, silent

MAX_TOKENS = 128
MAX_CHARACTERS = MAX_TOKENS * 20
# The quantised network is a quarter of the size and faster, so it comes first.
NETWORK_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class EmbeddingUnavailable(RuntimeError):
    """The embedding model cannot be downloaded or read."""


class Embeddings(NamedTuple):
    """One vector per example, and the fingerprint of the model that made them."""

    vectors: np.ndarray
    fingerprint: str


class Embedder:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        editable = Tokenizer.from_file(str(tokenizer))
        editable.padding = None
        editable.truncation = Truncation(max_length=MAX_TOKENS)
        self._tokenizer = editable.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        with network.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        self.size = len(self._embed_one("size"))

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Unit vectors, one row per text."""
        vectors = np.empty((len(texts), self.size), np.float32)
        for row, text in enumerate(texts):
            if row % 256 == 0:
                progress(row / len(texts), "Embedding texts")
            vectors[row] = self._embed_one(text)
        return vectors

    def _embed_one(self, text: str) -> np.ndarray:
        # Never batched: a quantised network scales by the whole batch, so neighbours would move the answer.
        encodable = text[:MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(encodable).ids or [0]], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        mean = np.atleast_2d(tokens).mean(axis=0)
        return mean / (np.linalg.norm(mean) or 1)


_loaded: dict[str, Embedder] = {}
_loading = threading.Lock()


def load_embedder(name: str, progress: Progress = silent) -> Embedder:
    """The model in the folder `name`, else the one of that name on Hugging Face, downloaded once."""
    with _loading:
        if name not in _loaded:
            network, tokenizer = (
                _locate(name, files, progress) for files in (NETWORK_FILES, ("tokenizer.json",))
            )
            try:
                _loaded[name] = Embedder(network, tokenizer)
            except Exception as error:  # onnxruntime and tokenizers share no base class for a bad file
                raise EmbeddingUnavailable(f"The embedding model {name} cannot be read: {error}") from error
        return _loaded[name]


def _locate(name: str, files: Sequence[str], progress: Progress) -> Path:
    """The first of `files` that the model has."""
    if os.path.isdir(name):
        found = next((Path(name, file) for file in files if Path(name, file).is_file()), None)
    else:
        found = _download(name, files, progress)
    if found is None:
        raise EmbeddingUnavailable(f"The embedding model {name} has no {' or '.join(files)}.")
    return found


def _download(name: str, files: Sequence[str], progress: Progress) -> Path | None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from tqdm import tqdm

    cancelled: list[Exception] = []

    class Bar(tqdm):
        def __init__(self, *args: Any, total: int | None = None, **kwargs: Any) -> None:
            super().__init__(total=total, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            try:
                progress(min(self.n / self.total, 1) if self.total else 0, f"Downloading {name}")
            except Exception as error:
                cancelled.append(error)
                raise

    try:
        for file in files:
            if isinstance(cached := try_to_load_from_cache(name, file), str):
                return Path(cached)
        for file in files:
            try:
                return Path(hf_hub_download(name, file, tqdm_class=Bar))
            except RemoteEntryNotFoundError:
                continue
    except Exception as error:  # the hub's client raises its own, its HTTP library's and the system's errors
        if cancelled:
            raise cancelled[0] from None
        raise EmbeddingUnavailable(f"The embedding model {name} cannot be downloaded: {error}") from error
    return None
