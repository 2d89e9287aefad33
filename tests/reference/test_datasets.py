"""The data sets agree with their sources, and with what is published about them."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from statsmodels.datasets import co2, engel, longley

import lrlib
from lrlib import datasets

LOADERS = [datasets.penguins, datasets.engel, datasets.mauna_loa, datasets.longley]


@pytest.mark.parametrize(("load", "source"), [(datasets.engel, engel), (datasets.longley, longley)])
def test_every_value_is_the_one_in_statsmodels(load, source) -> None:
    ours = load().columns(*load().names)
    np.testing.assert_allclose(ours, source.load_pandas().data.to_numpy(), rtol=1e-15)


def test_mauna_loa_holds_the_monthly_means_of_the_weeks_in_statsmodels() -> None:
    means = co2.load_pandas().data["co2"].resample("MS").mean().dropna()
    air = datasets.mauna_loa()
    assert air["year"].tolist() == means.index.year.tolist()
    assert air["month"].tolist() == means.index.month.tolist()
    assert air["co2"] == pytest.approx(means.to_numpy(), abs=5e-4)
    assert air["time"] == pytest.approx(air["year"] + (air["month"] - 0.5) / 12, abs=5e-5)


def test_the_penguins_are_the_published_ones_less_two_without_measurements() -> None:
    counts = Counter(datasets.penguins()["species"])
    assert counts == {"Adelie": 152 - 1, "Chinstrap": 68, "Gentoo": 124 - 1}


def test_the_penguins_measurements_have_the_published_means() -> None:
    birds = datasets.penguins()
    means = birds.columns(*birds.names[1:]).mean(axis=0)
    assert means == pytest.approx([43.92193, 17.15117, 200.91520, 4201.75439], abs=5e-6)


def test_longley_gives_the_fit_that_nist_certifies() -> None:
    data = datasets.longley()
    model = lrlib.fit(data.columns(*data.names[1:]), data["employed"])
    assert model.theta[[0, -1]] == pytest.approx([-3482258.63459582, 1829.15146461355], rel=1e-11)
    assert model.r_squared == pytest.approx(0.995479004577296, rel=1e-13)


@pytest.mark.parametrize("load", LOADERS)
def test_every_column_has_a_unit_entry_and_is_in_the_readme(load) -> None:
    readme = Path(datasets.__file__).with_name("README.md").read_text(encoding="utf-8")
    assert load().names == tuple(load().units)
    assert f"| `{load.__name__}()` | {len(load())} |" in readme
    assert [name for name in load().names if f"`{name}`" not in readme] == []


def test_changing_a_column_leaves_the_cached_data_alone() -> None:
    datasets.engel()["food"][:] = 0
    datasets.engel().columns("food")[:] = 0
    assert datasets.engel() is datasets.engel()
    assert datasets.engel()["food"].min() > 0


def test_an_unknown_name_is_answered_with_the_known_ones() -> None:
    households = datasets.engel()
    assert "food" in households
    assert "foodexp" not in households
    for ask in (households.__getitem__, households.columns, households.label):
        with pytest.raises(KeyError, match="'foodexp': there are income, food"):
            ask("foodexp")


@pytest.mark.parametrize(
    ("names", "reason"), [((), "at least one"), (("body_mass", "species"), "species holds words")]
)
def test_an_x_needs_columns_of_numbers(names, reason) -> None:
    with pytest.raises(ValueError, match=reason):
        datasets.penguins().columns(*names)
