"""The hub's own client, against a stand-in for the hub on this machine."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from training.learn import embedding

NAME = "kitchen/lookup"


@pytest.fixture
def downloads(stand_in, tmp_path, monkeypatch):
    """The files that were fetched."""
    fetched = []

    class Hub(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix(f"/{NAME}/resolve/main"))

        def end_headers(self):
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", self.path.encode().hex()[-40:])
            self.send_header("X-Error-Code", "EntryNotFound")  # Read only with a 404.
            super().end_headers()

        def do_GET(self):
            fetched.append(self.path.rpartition("/")[2])
            super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=stand_in)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        download = partial(huggingface_hub.hf_hub_download, endpoint=f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", partial(download, token=False))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(embedding, "_loaded", {})
        yield fetched
        server.shutdown()


def test_the_embedding_model_is_downloaded_once_with_progress(downloads):
    heard = []
    assert embedding.load_embedder(NAME, lambda *step: heard.append(step)).size == 4
    assert (1, f"Downloading {NAME}") in heard
    embedding._loaded.clear()
    embedding.load_embedder(NAME)
    assert downloads == ["model.onnx", "tokenizer.json"]


def test_a_cancelled_download_is_not_taken_for_being_offline(downloads):
    def cancel(fraction, message):
        raise LookupError("cancelled")

    with pytest.raises(LookupError, match="cancelled"):
        embedding.load_embedder(NAME, cancel)
