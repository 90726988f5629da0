"""What is this? One scan against every product."""

import io
import zipfile
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from herbscan.appliance.bench.answering import stack_scans
from herbscan.appliance.bench.identification import identify, looks_like
from herbscan.appliance.bench.library import product_library
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.reports.library_report import LibraryReport
from herbscan.models.kept_samples import KeptForeignSample, KeptSample, KeptSamples, SampleList, spectra_on
from herbscan.models.method_file import load_method, unpack_method
from herbscan.models.product import Product
from herbscan.models.steps import Views
from herbscan.training.api import fit
from tests.appliance.made_up import GRID, write_method
from tests.appliance.many_products import made_up_product, offset_of
from tests.benchmarks.inputs import simulated, write_scans

PRODUCTS = 7


@pytest.fixture(scope="module")
def methods():
    return [made_up_product(number) for number in range(PRODUCTS)]


@pytest.fixture
def bench(lab, methods):
    for method_file in methods:
        lab.store_method(method_file)
    with closing(Bench(lab, "sim:?origin=DJ", any_method=True)) as opened:
        yield opened


def test_a_sample_is_identified_with_no_result_and_few_methods_run(lab, bench, person):
    matches = identify(bench, "S", person)
    assert [match.identity for match in matches].count("match") == 1
    assert (matches[0].row()["product"], matches[0].is_match, len(matches)) == ("product 0", True, PRODUCTS)
    assert sum(match.answer is not None for match in matches) == 3
    assert lab.entries(LogbookKind.IDENTIFICATION)[0].details["matches"] == ["product 0"]
    assert lab.attempts("S", simulated=True) == []


def test_a_failed_identity_says_what_it_looks_like_and_each_product_is_found(lab, bench, person):
    result = bench.measure("S", "", person, product="product 3")
    assert [product.name for product in looks_like(lab, result)] == ["product 0"]
    scans = stack_scans(lab.scans(result.id)).as_absorbance()
    for number in range(PRODUCTS):
        shifted = replace(scans, values=scans.values + offset_of(number, len(scans.axis)))
        assert product_library(lab).identify(shifted)[0].product.name == f"product {number}"


def test_the_library_is_redone_when_a_twin_is_added(lab, bench):
    assert product_library(lab).confusions() == []
    lab.store_method(made_up_product(2, "twin"))
    pairs = [(one.product.name, one.taken_for.name) for one in product_library(lab).confusions()]
    assert pairs == [("product 2", "twin"), ("twin", "product 2")]


def with_samples(method_file, kept):
    with zipfile.ZipFile(content := io.BytesIO(method_file.content), "a") as archive:
        for member, stored in kept.members().items():
            archive.writestr(member, stored)
    return unpack_method(content.getvalue(), "with samples")


def add_product(lab, folder, name, distance_at, kept=None):
    method_file = load_method(write_method(folder / "m.hsm", Product(name=name), distance_at=distance_at))
    lab.store_method(with_samples(method_file, kept) if kept else method_file)


def test_no_number_of_refusals_hides_a_product_that_matches(lab, tmp_path):
    for number in range(8):
        add_product(lab, tmp_path, f"product {number}", 2 if number == 7 else 3)
    matches = product_library(lab).identify(spectra_on(GRID, np.array([[4, 9, 0.5, 5]]), simulated=False))
    assert [match.product.name for match in matches if match.is_match] == ["product 7"]


def test_the_library_tries_the_samples_that_a_method_keeps(lab, tmp_path):
    listing = SampleList(product=[KeptSample(id=str(number), scans=1) for number in range(20)])
    scans = np.array([[4, 9, 0.5 if number < 3 else 7, 0.2] for number in range(20)])
    add_product(lab, tmp_path, "tea", 3, KeptSamples(listing, scans, scans[:0]))
    add_product(lab, tmp_path, "mint", 2)
    found = [(one.product.name, *one[2:]) for one in product_library(lab).confusions() if one.taken_for.name == "mint"]
    assert found == [("tea", 3, 20, False)]


def test_a_foreign_material_that_one_method_keeps_is_tried_against_the_others(lab, methods):
    first, second = (np.array([known.spectrum for known in one.method.known_answers]) for one in methods[:2])
    names = [material.name for material in methods[0].method.foreign_materials]
    listing = SampleList(
        product=[KeptSample(id="A", scans=1)],
        foreign=[KeptForeignSample(id=name, scans=1, material=name) for name in names],
    )
    foreign = np.array([second.mean(axis=0), *np.zeros((len(names) - 1, second.shape[1]))])
    lab.store_method(with_samples(methods[0], KeptSamples(listing, first[:1], foreign)))
    lab.store_method(methods[1])
    [found] = product_library(lab).confusions()
    assert (found.product.name, found.taken_for.name, *found[2:]) == (names[0], "product 1", 1, 1, True)
    material, _method, passes_as = LibraryReport.of(lab).rows()[0]
    assert (material, passes_as) == (
        f"{found.product.title()}  ·  not a product  ·  SIMULATED",
        "product 1 (1 of 1 spectra)",
    )


def test_a_product_that_its_bound_rules_out_would_have_been_refused(lab, tmp_path):
    write_scans(tmp_path / "known.csv", 60, labelled=True)
    fit(tmp_path / "known.csv", preset="gastrodia", recipe="pls", output=tmp_path / "m.hsm")
    method_file, scans = load_method(tmp_path / "m.hsm"), simulated("new", 10).spectra
    bound, sizes = method_file.method.domain.bound, np.geomspace(1e-3, 10, len(scans))
    spectra = scans.values + [size * offset_of(number, len(scans.axis)) for number, size in enumerate(sizes, 1)]
    least, distances = (
        bound.least_share * bound.in_own_space(Views(spectra)),
        method_file.engine.domain_outputs(spectra),
    )
    assert np.all(least <= distances[:, 0])
    assert least[-1] > method_file.method.distance_limit.single

    for number in range(4):
        lab.store_method(made_up_product(number, like=tmp_path / "m.hsm"))
    for number in range(4):
        sample = replace(scans, values=scans.values[:3] + offset_of(number, len(scans.axis)))
        matches = product_library(lab).identify(sample)
        assert [match.product.name for match in matches if match.is_match] == [f"product {number}"]
