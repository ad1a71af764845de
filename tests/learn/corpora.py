"""Small made-up datasets, and a stand-in embedding model."""

import random
from dataclasses import replace
from itertools import product

import numpy as np
import onnx
import orjson
from onnx import TensorProto, helper, numpy_helper

from training.learn.dataset import Dataset, Example
from training.learn.settings import Settings

KEYWORDS = Settings(model="keywords", folds=3)
FILLER = ["".join(parts) for parts in product("bdfklmnprstv", "aeiou", "lmnrs", ("o", "at", "ik"))]
CUES = {
    10: ["awful", "bland", "rude", "soggy"],
    20: ["tasty", "friendly", "superb", "fresh"],
    30: ["parking", "booking", "hours", "address"],
}
NAMES = {10: "bad", 20: "good", 30: "question"}


def sentence(generator, labels, length=8):
    words = generator.sample(FILLER, length) + [generator.choice(CUES[label]) for label in labels]
    generator.shuffle(words)
    return " ".join(words) + "."


def reviews(size=180, labels=(10, 20), noise=0.0, seed=0, multilabel=False):
    """Every third item is a test item; `noise` is the share whose text says nothing about the label."""
    generator = random.Random(seed)
    examples = []
    for id in range(size):
        own = tuple(sorted(generator.sample(labels, generator.randint(0, 2) if multilabel else 1)))
        text = sentence(generator, () if generator.random() < noise else own)
        examples.append(Example(1000 + id, text, own, test=id % 3 == 0))
    return Dataset(examples, {label: NAMES[label] for label in labels}, multilabel)


def table(size=240, seed=0):
    """No text: the label follows a length that overlaps a little between labels, and a colour."""
    generator = random.Random(seed)
    examples = []
    for id in range(size):
        label = generator.choice((10, 20))
        cells = {
            "length": f"{generator.gauss(40 + label / 3, 1):.2f}",
            "colour": generator.choice(["red", "grey"] if label == 10 else ["grey", "blue"]),
            "noise": f"{generator.random():.3f}",
        }
        examples.append(Example(id, "", (label,), test=id % 3 == 0, columns=cells))
    return Dataset(examples, {10: "bad", 20: "good"})


def edited(dataset, change):
    """The dataset with `change(example)`, a dict of fields, applied to each example."""
    return replace(dataset, examples=[each._replace(**change(each)) for each in dataset.examples])


def extended(dataset, examples, names=None):
    return replace(
        dataset, examples=[*dataset.examples, *examples], label_names={**dataset.label_names, **(names or {})}
    )


def kinds(findings):
    return {each["kind"] for each in findings}


def write_embedding_model(folder, synonyms=(("dreadful", 10), ("delicious", 20))):
    """A lookup table in the layout of a sentence encoder. It knows the cues, and synonyms found in no review."""
    meanings = [*((word, label) for label, words in CUES.items() for word in words), *synonyms]
    vectors = np.array([[0, 0, 0, 0.05]] + [[*(label == each for each in CUES), 0] for _, label in meanings])
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", 4])],
        [numpy_helper.from_array(vectors.astype(np.float32), "table")],
    )
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(network, folder / "model.onnx")
    vocabulary = {word: id for id, word in enumerate(["[UNK]", *(word for word, _ in meanings)])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    }
    (folder / "tokenizer.json").write_bytes(orjson.dumps(tokenizer))
    return str(folder)
