"""What a user may ask `explore` for. Nothing here imports a numerical library."""

from enum import StrEnum
from typing import Literal

ChainName = Literal["raw", "normalised", "msc", "snv", "d1", "d2", "published"]


class MapName(StrEnum):
    PCA = "pca"
    TSNE = "tsne"
    UMAP = "umap"
