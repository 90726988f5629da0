"""What may follow `sim:` in an instrument URL."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Self, TypeVar
from urllib.parse import parse_qsl

from herbscan.drivers.simulator.study import ORIGINS
from herbscan.models.errors import HerbscanError

MAX_SEED = 2**32 - 1
MAX_SCAN_S = 600

Number = TypeVar("Number", int, float)


class Sample(StrEnum):
    GASTRODIA = "gastrodia"
    POTATO_STARCH = "potato_starch"
    ADULTERATED = "adulterated"
    WET = "wet"
    EMPTY_CUP = "empty_cup"


class Fault(StrEnum):
    NONE = "none"
    SATURATION = "saturation"
    DEAD_LAMP = "dead_lamp"
    COLD_LAMP = "cold_lamp"
    DIRTY_TILE = "dirty_tile"
    DISCONNECT = "disconnect"
    NOISE = "noise"
    SHIFTED_AXIS = "shifted_axis"
    DRIFT = "drift"
    ODD_PACK = "odd_pack"


@dataclass(frozen=True)
class Options:
    origin: str | None = None  # without one, each sample's is drawn in the study's proportions
    seed: int = 0
    sample: Sample = Sample.GASTRODIA
    fault: Fault = Fault.NONE
    scan_s: float = 0.0

    @classmethod
    def parse(cls, query: str) -> Self:
        given: dict[str, str] = {}
        for typed, value in parse_qsl(query.lstrip("/?"), keep_blank_values=True):
            name = _choice("option", typed, (field.name for field in fields(cls)))
            if name in given:
                raise HerbscanError(f"The simulator's option {name} is given twice. Give it once.")
            given[name] = value
        return cls(
            origin=_choice("origin", given["origin"], ORIGINS) if "origin" in given else None,
            seed=_number("seed", given.get("seed", "0"), int, MAX_SEED),
            sample=Sample(_choice("sample", given.get("sample", cls.sample), Sample)),
            fault=Fault(_choice("fault", given.get("fault", cls.fault), Fault)),
            scan_s=_number("scan_s", given.get("scan_s", "0"), float, MAX_SCAN_S),
        )


def _choice(kind: str, typed: str, valid: Iterable[str]) -> str:
    names = {name.lower(): name for name in valid}
    if (name := names.get(typed.strip().lower().replace("-", "_").replace(" ", "_"))) is None:
        raise HerbscanError(f"The simulator has no {kind} {typed!r}. Use one of: {', '.join(names.values())}.")
    return name


def _number(name: str, typed: str, kind: type[Number], highest: int) -> Number:
    with suppress(ValueError):
        if 0 <= (number := kind(typed)) <= highest:
            return number
    wanted = "a whole number" if kind is int else "a number"
    raise HerbscanError(f"The simulator's {name} is {typed!r}. Give {wanted} from 0 to {highest}.")
