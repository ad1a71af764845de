"""The demo's convention. Its hard cases are sentences that hold both feelings."""

from typing import Any

QUESTION = "How does the writer feel about the restaurant?"

GUIDANCE = """\
Judge **the writer's** verdict on the whole visit, not whether you would have enjoyed it.

When a review holds both praise and complaint, ask which one the writer lets win:

- If they wave the complaint away, it is *positive*.
- If they dismiss the praise, it is *negative*.
- If both are left standing, it is *mixed*.

Read sarcasm as it is meant. If you cannot tell, mark the item as unsure and leave a note."""

LABELS: dict[str, dict[str, Any]] = {
    "positive": {
        "definition": "The writer is pleased overall. A quibble that they wave away does not change that.",
        "examples": [
            "The laksa was the best thing I have eaten all year.",
            "We queued for half an hour, and I would happily do it again.",
        ],
        "counter_examples": ["Marvellous: my third wrong order in a row. (Sarcasm, so negative.)"],
    },
    "negative": {
        "definition": "The writer is displeased overall. This includes sarcasm, and faint praise that they dismiss.",
        "examples": [
            "Limp chips, and a waiter who sighed when we asked for water.",
            "The napkins were nice, for whatever that is worth.",
        ],
        "counter_examples": ["Not bad at all, and nowhere near as dear as I feared. (Praise, so positive.)"],
    },
    "mixed": {
        "definition": "Real praise and a real complaint, often in one sentence, and neither wins.",
        "examples": [
            "Gorgeous dumplings, but the room was so loud that we gave up talking.",
            "The mains let them down, although the pudding was superb.",
        ],
        "counter_examples": [
            "A little cramped, but who cares with pizza this good? (Waved away, so positive.)"
        ],
    },
}
