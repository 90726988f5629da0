"""Rows, columns, cards and forms, from a list of their parts."""

from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QFormLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from herbscan.appliance.qt.widgets.controls import label

GAP = 10
SPACE = None  # as a part, it takes up the room that is left

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # with a number, it gets that share of the room
Box = TypeVar("Box", bound=QBoxLayout)


def fill(box: Box, *parts: Part) -> Box:
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def row(*parts: Part) -> QHBoxLayout:
    return fill(QHBoxLayout(), *parts)


def column(*parts: Part) -> QVBoxLayout:
    return fill(QVBoxLayout(), *parts)


def form(*fields: QWidget) -> QFormLayout:
    """Each field beside its own name."""
    made = QFormLayout()
    for field in fields:
        made.addRow(field.accessibleName(), field)
    return made


def lay_out(widget: QWidget, box: Box, *, margin: int = 0, spacing: int = GAP) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    widget.setLayout(box)
    return box


class Card(QFrame):
    """A white panel under its caption, if it has one. The parts that stand `beside` share the caption's line."""

    def __init__(self, caption: str = "", *parts: Part, beside: tuple[Part, ...] = ()) -> None:
        super().__init__()
        self.setObjectName("card")
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(14, 12, 14, 12)
        self.column.setSpacing(6)
        self.caption = label(caption, "caption")
        self.add(row(self.caption, *beside) if beside else self.caption, *parts)
        if not caption:
            self.caption.hide()

    def add(self, *parts: Part) -> None:
        fill(self.column, *parts)
