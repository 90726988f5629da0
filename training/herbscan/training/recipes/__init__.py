"""The ways to train, by name. Each is a module with a `learn` function, imported when it is used."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from herbscan.training.learner import Learner


@dataclass(frozen=True)
class Recipe:
    name: str
    validation_folds: int = 5

    def learner(self) -> "Learner":
        learn: Learner = import_module(f"{__name__}.{self.name}").learn
        return learn


RECIPES = {recipe.name: recipe for recipe in (Recipe("auto"), Recipe("pls"), Recipe("svm"), Recipe("cnn", 3))}
