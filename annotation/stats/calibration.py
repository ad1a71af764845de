"""Vote models take errors to be independent, so they are too sure. A power on the odds corrects that."""

import numpy as np
from scipy.special import expit, log_expit, logit

from annotation.stats.table import Bools, Floats

USUAL_POWER = 0.7
SPREAD = 0.35


def calibrate(chance: Floats, checked: Floats, was_right: Bools, usual: float = USUAL_POWER) -> Floats:
    """Temper `chance` by the power that best fits the `checked` chances, whose outcome is known."""
    steps = np.linspace(-4, 4, 81)
    powers = usual * np.exp(SPREAD * steps)
    sample = slice(None, None, len(checked) // 5000 + 1)
    signed = log_odds(checked[sample]) * np.where(was_right[sample], 1, -1)
    fit = log_expit(np.outer(powers, signed)).sum(axis=1) - steps**2 / 2
    # Only sureness is tempered: a long shot among many labels is no likelier than the model says.
    return np.minimum(expit(powers[fit.argmax()] * log_odds(chance)), np.where(chance < 0.5, chance, 1))


def log_odds(chance: Floats) -> Floats:
    return logit(chance.clip(1e-4, 1 - 1e-4))
