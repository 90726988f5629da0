import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herbscan.drivers.files import read_table
from herbscan.drivers.files.sheets.fast_floats import parse_rows
from herbscan.drivers.files.sheets.numbers import BLOCK_VALUES
from herbscan.models.language import in_language


def parse_row(text, count):
    return parse_rows([text], count)[0]


def assert_parsed_as_float_does(cells):
    assert parse_row(",".join(cells).encode(), len(cells)).tolist() == list(map(float, cells))


@pytest.mark.parametrize("whole_digits", [1, 2, 5])
@pytest.mark.parametrize("decimals", range(1, 20))
def test_cells_of_one_width_are_exact(whole_digits, decimals):
    digits = np.random.default_rng(decimals).integers(0, 10, (300, whole_digits + decimals))
    digits[:, 0] = digits[:, 0].clip(whole_digits > 1)
    digits[0] = 9
    cells = ["".join(map(str, row)) for row in digits]
    cells = [f"{cell[:whole_digits]}.{cell[whole_digits:]}" for cell in cells]
    assert_parsed_as_float_does(cells)
    assert_parsed_as_float_does([cell if number % 3 else f"-{cell}" for number, cell in enumerate(cells)])


@pytest.mark.parametrize("form", ["{!r}", "{:.6f}", "{:.3E}", "{:.25g}", "{:.0f}"])
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=8))
def test_any_finite_numbers_are_exact(form, values):
    assert_parsed_as_float_does([form.format(value) for value in values])


@pytest.mark.parametrize(
    "text", ["1.25,12.5,-1.5", "1.25,1e-2,1250", "1.5,1.25,1.125", ".5,-.25, .125", "9007199254740993,5e-324,1"]
)
def test_cells_of_mixed_forms_are_exact(text):
    assert_parsed_as_float_does(text.split(","))


@pytest.mark.parametrize(
    "cell", ["true", "false", "null", '"12"', "[12]", "{}", "NaN", "1e999", "", ".", "1.2/", "1.2:", "1-25", "1,25"]
)
def test_a_row_with_anything_but_its_numbers_is_refused(cell):
    assert parse_row(f"1.25,{cell},1.25".encode(), 3) is None


@pytest.mark.parametrize("text", [b"", b".,.,.", b"1.25,1.25", b"1.5,1.5,1.5,1.5"])
def test_a_row_without_the_right_count_of_numbers_is_refused(text):
    assert parse_row(text, 3) is None


@pytest.mark.parametrize("text", [b"--1.25,1.25", b"1-.25,1.25", b"1.25-,1.25", b"1.25,1.25-", b"1.25,-,1.25"])
def test_a_misplaced_minus_is_refused(text):
    assert parse_row(text, 2) is None


def test_rows_keep_their_own_values_and_signs():
    rows = parse_rows([b"1.25,-2.50", b"-3.75,4.00", b"5.10,6.20"], 2)
    assert [row.tolist() for row in rows] == [[1.25, -2.5], [-3.75, 4], [5.1, 6.2]]


def test_a_long_row_does_not_make_up_for_a_short_one():
    good, short, long = parse_rows([b"1.25,2.50", b"1.25", b"1.25,1.25,1.25"], 2)
    assert (good.tolist(), short, long) == ([1.25, 2.5], None, None)


def test_a_table_of_several_blocks_keeps_its_order_and_names_its_bad_cells(tmp_path):
    points = 1000
    values = np.random.default_rng(0).random((5 * BLOCK_VALUES // (2 * points), points)).round(5)
    rows = [[f"S{number}", *map("{:.5f}".format, row)] for number, row in enumerate(values.tolist())]
    bad_rows = 3, len(rows) // 2, len(rows) - 2
    for row in bad_rows:
        rows[row][8], values[row, 7] = "err", np.nan
    header = ["sample_id", *map(str, range(1000, 1000 + points))]
    (tmp_path / "scans.csv").write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
    with in_language("zh"):
        table = read_table(tmp_path / "scans.csv")
    np.testing.assert_array_equal(table.spectra.values, values)
    assert tuple(table.problems) == bad_rows
    assert all(str(row + 2) in text.replace(",", "") and not text.isascii() for row, text in table.problems.items())
