"""Made-up texts for benchmarks of speed."""

import csv
import random
import string
from itertools import accumulate

LABELS = ["bug", "praise", "request"]


def write_csv(path, rows, *, labelled=False, seed=0):
    """Texts of 25 words, from a vocabulary of 20,000 with a natural spread of frequencies."""
    generator = random.Random(0)
    words = [
        "".join(generator.choices(string.ascii_lowercase, k=generator.randint(2, 9))) for _ in range(20_000)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    generator.seed(seed)
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"][: 1 + labelled])
        for _ in range(rows):
            text = " ".join(generator.choices(words, cum_weights=weights, k=25))
            writer.writerow([text, generator.choice(LABELS)][: 1 + labelled])
    return path
