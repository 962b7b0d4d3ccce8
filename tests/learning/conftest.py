import random

import pyarrow as pa
import pytest


@pytest.fixture
def dolphins():
    """From Flach, Machine Learning (2012)."""
    yes = "3 no yes many; 4 no yes many; 3 no yes few; 5 no yes many; 5 no yes few"
    no = "5 yes yes many; 4 yes yes many; 5 yes no many; 4 yes no many; 4 no yes few"
    names = ("length", "gills", "beak", "teeth", "dolphin")
    rows = [
        dict(zip(names, [int(row.split()[0]), *row.split()[1:], answer], strict=True))
        for answer, animals in (("yes", yes), ("no", no))
        for row in animals.split("; ")
    ]
    return pa.Table.from_pylist(rows)


@pytest.fixture
def random_table():
    """Numbers, text and flags with gaps, and targets that depend on them through some noise."""

    def make(seed, n_rows=200, colours="abcdefg", most=9):
        draw, rows = random.Random(seed), []
        for _ in range(n_rows):
            x, z = draw.randint(0, most), draw.randint(-most // 2, 2) / 4
            colour, flag = draw.choice(colours), draw.random() < 0.4
            signal = (x > most / 2) + (colour in "ac") * (1 + flag) + (z < 0) * (seed % 2)
            row = {"x": x, "z": z, "colour": colour, "flag": flag}
            row = {name: None if draw.random() < 0.1 else value for name, value in row.items()}
            kind = draw.choice("pqr") if draw.random() < 0.15 else "pqr"[signal % 3]
            rows.append(row | {"kind": kind, "amount": round(5 * signal + x + draw.gauss(0, 1), 2)})
        return pa.Table.from_pylist(rows)

    return make
