"""Four public data sets. README.md, beside this file, gives each one's source and licence."""

from functools import cache

from lrlib.datasets.dataset import Dataset, read

__all__ = ["Dataset", "engel", "longley", "mauna_loa", "penguins"]


@cache
def penguins() -> Dataset:
    """Return the species and sizes of 342 adult penguins near Palmer Station, Antarctica.

    Examples
    --------
    >>> penguins()["bill_length"][:3]
    array([39.1, 39.5, 40.3])
    >>> penguins().label("bill_length")
    'Bill length (mm)'
    """
    return read(
        "penguins.csv",
        "Palmer penguins: Kristen Gorman and the Palmer Station LTER; "
        "published by Allison Horst, Alison Hill and Kristen Gorman. CC0.",
        {
            "species": ("Species", ""),
            "bill_length": ("Bill length", "mm"),
            "bill_depth": ("Bill depth", "mm"),
            "flipper_length": ("Flipper length", "mm"),
            "body_mass": ("Body mass", "g"),
        },
        text={"species"},
    )


@cache
def engel() -> Dataset:
    """Return the income and food spending of 235 working-class households in Belgium.

    Examples
    --------
    >>> engel()
    Engel (1857), by way of Koenker and Bassett (1982). Public domain.
    column        meaning           unit
    income         Income  francs a year
    food    Food spending  francs a year
    235 rows
    """
    return read(
        "engel.csv",
        "Engel (1857), by way of Koenker and Bassett (1982). Public domain.",
        {"income": ("Income", "francs a year"), "food": ("Food spending", "francs a year")},
    )


@cache
def mauna_loa() -> Dataset:
    """Return monthly means of the CO₂ in the air at Mauna Loa, Hawaii, from 1958 to 2001.

    The rows are in order of `time`, which is the middle of the month. Five months are missing.

    Examples
    --------
    >>> mauna_loa().columns("year", "month", "co2")[0].tolist()
    [1958.0, 3.0, 316.1]
    """
    return read(
        "mauna_loa.csv",
        "Mauna Loa CO₂: Keeling and Whorf (2004), Scripps Institution of Oceanography. "
        "Public domain.",
        {
            "year": ("Calendar year", ""),
            "month": ("Month", ""),
            "time": ("Time", "year"),
            "co2": ("CO₂", "ppm"),
        },
    )


@cache
def longley() -> Dataset:
    """Return employment and six other figures for the United States, from 1947 to 1962.

    Examples
    --------
    >>> longley().columns("gnp", "population").shape
    (16, 2)
    """
    return read(
        "longley.csv",
        "Longley (1967). Public domain.",
        {
            "employed": ("Employed", "thousands"),
            "prices": ("Prices", "1954 = 100"),
            "gnp": ("GNP", "millions of dollars"),
            "unemployed": ("Unemployed", "thousands"),
            "armed_forces": ("Armed forces", "thousands"),
            "population": ("Population", "thousands"),
            "year": ("Year", ""),
        },
    )
