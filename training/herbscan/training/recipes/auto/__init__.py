"""The `auto` recipe: many small kernel models on many views of the spectrum, blended. See docs/recipes.md."""

from herbscan.training.recipes.auto.learning import learn

__all__ = ["learn"]
