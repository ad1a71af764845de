"""Everything that decides a run, besides its snapshot."""

from dataclasses import asdict, dataclass
from typing import Any

from training.learn.dataset import Dataset
from training.learn.text import Cleaning

MODELS = {
    "default": "Keywords and embeddings (default)",
    "keywords": "Keywords",
    "naive_bayes": "Naive Bayes",
    "logistic": "Logistic regression",
    "svm": "Linear SVM",
}
DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_FOLDS = 20


@dataclass(frozen=True)
class Settings:
    model: str = "default"
    folds: int = 5
    seed: int = 0
    strip_markup: bool = False
    strip_urls: bool = False
    strip_stop_words: bool = False
    masked: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    use_text: bool = True
    search: bool = False
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    goal: float = 0.7

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"There is no model “{self.model}”. Choose from {', '.join(MODELS)}.")
        if not 2 <= self.folds <= MAX_FOLDS:
            raise ValueError(f"The number of folds must be between 2 and {MAX_FOLDS}.")
        if not 0 <= self.seed < 2**31:
            raise ValueError(f"The seed must be between 0 and {2**31 - 1}.")
        if not self.use_text and not self.features:
            raise ValueError("A run without the text needs at least one feature column.")

    @property
    def cleaning(self) -> Cleaning:
        return Cleaning(self.strip_markup, self.strip_urls, self.strip_stop_words, tuple(self.masked))

    def reads_text(self, dataset: Dataset) -> bool:
        return self.use_text and any(example.text.strip() for example in dataset.examples)

    def wants_embeddings(self, dataset: Dataset) -> bool:
        return self.model == "default" and bool(self.embedding_model) and self.reads_text(dataset)

    def embedding_texts(self, dataset: Dataset) -> list[str]:
        cleaning = self.cleaning
        return [cleaning.apply(example.text) for example in dataset.examples]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"masked": list(self.masked), "features": list(self.features)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Settings":
        lists: dict[str, Any] = {name: tuple(data.get(name, ())) for name in ("masked", "features")}
        return cls(**data | lists)
