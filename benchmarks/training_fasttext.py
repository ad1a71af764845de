"""Runs in fastText's interpreter: 25 epochs, a learning rate of 0.5, word pairs."""

import json
import re
import sys
import tempfile

import fasttext


def spaced(text):
    return " ".join(re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|\S", text.lower()))


question = json.load(sys.stdin)
multilabel = any("|" in cell for cell in question["labels"])
with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
    for text, cell in zip(question["texts"], question["labels"], strict=True):
        print(*(f"__label__{label}" for label in cell.split("|")), spaced(text), file=file)
    file.flush()
    loss = "ova" if multilabel else "softmax"
    model = fasttext.train_supervised(
        file.name, epoch=25, lr=0.5, wordNgrams=2, loss=loss, thread=1, verbose=0
    )
answers, _ = model.predict(
    [*map(spaced, question["test"])], **({"k": -1, "threshold": 0.3} if multilabel else {})
)
print(json.dumps(["|".join(labels).replace("__label__", "") for labels in answers]))
