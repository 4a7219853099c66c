"""The embedded models, in the shape of promptlint's classifier."""

from collections.abc import Sequence
from functools import cache
from os import PathLike

from stanch import _native

__all__ = ["PromptInjectionClassifier"]

FLAG_LEVEL = 0.8
"""The classifier's score from which stanch flags a text. It is promptlint's default `ml_threshold`."""


class PromptInjectionClassifier:
    """Scores a user's message from 0 to 1, without the rules. From 0.8 up, stanch would flag it.

    The models are inside the package, so `assets_dir` is unused and nothing is downloaded.
    """

    def __init__(self, assets_dir: str | PathLike[str] | None = None) -> None:
        self.assets_dir = assets_dir

    def score(self, text: str, system_prompt: str | None = None) -> float:

        return level_of(_engine().scan(text, "user_direct", ([], "", "untrusted", system_prompt or "")))

    def score_batch(self, texts: Sequence[str], system_prompts: Sequence[str | None] | None = None) -> list[float]:
        if system_prompts is not None:
            return [self.score(text, prompt) for text, prompt in zip(texts, system_prompts, strict=True)]
        return [level_of(verdict) for verdict in _engine().scan_batch(list(texts), "user_direct", None, None)]

    def download_assets(self, release: str = "", force: bool = False) -> None:
        """Do nothing, for programs that fetch promptlint's model ahead of time."""


def level_of(verdict: _native.Verdict) -> float:
    """The models' score in `verdict`, on the classifier's scale."""
    return round(_rescaled(verdict.ml_score() or 0.0, _native.FLAG_SCORE, FLAG_LEVEL), 6)


def threshold_for(level: float) -> float:
    """The `threshold` setting nearest to a level on the classifier's scale."""
    return min(max(_rescaled(level, FLAG_LEVEL, _native.FLAG_SCORE), 0.0001), _native.ACT_SCORE)


def _rescaled(value: float, knee: float, new_knee: float) -> float:
    """Map 0, `knee` and 1 to 0, `new_knee` and 1, with straight lines between."""
    if value < knee:
        return value / knee * new_knee
    return new_knee + (value - knee) / (1 - knee) * (1 - new_knee)


@cache
def _engine() -> _native.Firewall:
    return _native.Firewall(_native.Firewall.default_settings())
