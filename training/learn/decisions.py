"""From scores to probabilities, and from probabilities to labels."""

import numpy as np


def probabilities(scores: np.ndarray, independent: bool) -> np.ndarray:
    """A sigmoid of each score if labels are independent, else a softmax over each row."""
    if independent:
        return 0.5 + 0.5 * np.tanh(0.5 * scores)
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def choose(probabilities: np.ndarray, thresholds: np.ndarray | None) -> np.ndarray:
    """Items by labels: every label at its threshold or above or, without thresholds, the likeliest one."""
    if thresholds is not None:
        return probabilities >= thresholds
    return probabilities.argmax(axis=1)[:, None] == np.arange(probabilities.shape[1])
