"""How a content is named for people."""

import pytest

from herbscan.models.language import set_language
from herbscan.models.product import Content


@pytest.mark.parametrize(
    ("name", "english", "chinese"),
    [("GA+HA", "GA+HA", "GA+HA"), ("pH", "pH", "pH"), ("total", "Label", "名称"), ("水分", "Label", "名称")],
)
def test_a_symbol_stays_and_a_word_gives_way_to_its_label(name, english, chinese):
    content = Content(name=name, label="Label", label_zh="名称")
    set_language("zh")
    assert content.short_title() == chinese
    set_language("en")
    assert content.short_title() == english
