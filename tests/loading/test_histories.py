"""A true history of sales, exported night by night in random ways, ends up in the table."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from sales_files import everything, load, query
from shorthand import saved

import ruleduck

N_NIGHTS, START = 4, datetime(2026, 1, 1)


@dataclass
class Line:
    sold: datetime
    store: str
    receipt: str
    item: str


class Shop:
    """The true sales, and one way of exporting them."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.stores = chance.choice([["north"], ["north", "south"]])
        self.numbering = chance.choice(["running", "daily", "random"])
        self.time_format = chance.choice(["%Y-%m-%d", "%Y-%m-%d %H:%M:%S"])
        self.hours = chance.choice([24, 36, 48, 60, 1000])
        self.name = chance.choice(["export", "export", "export-{}"])
        self.is_newest_first = chance.random() < 0.3
        self.lines = []

    def sell(self, day):
        chance = self.chance
        for store in self.stores:
            for place in range(chance.randrange(10, 14)):
                numbers = {"running": 20 * day + place, "daily": place}
                receipt = str(numbers.get(self.numbering, f"r{chance.getrandbits(40):x}"))
                # A line every 20 minutes, so that the start of an export can cut a basket.
                begun = START + timedelta(day, hours=6.5 + place)
                for step, item in enumerate(
                    chance.sample("abcdefghijklmnop", chance.randint(1, 3))
                ):
                    self.lines.append(
                        Line(begun + timedelta(minutes=20 * step), store, receipt, item)
                    )

    def correct(self, day):
        """Change, remove or void something in the middle of a day."""
        noon = START + timedelta(day, hours=13)
        line = self.chance.choice(
            [e for e in self.lines if abs(e.sold - noon) < timedelta(hours=1)]
        )
        kind = self.chance.choice(["change", "remove", "void"])
        if kind == "change":
            line.item = "z"
        elif kind == "remove":
            self.lines.remove(line)
        else:
            key = line.sold.date(), line.store, line.receipt
            self.lines = [e for e in self.lines if (e.sold.date(), e.store, e.receipt) != key]

    def rows(self, since=datetime.min):
        lines = sorted(self.lines, key=lambda line: line.sold, reverse=self.is_newest_first)
        return [
            (line.sold.strftime(self.time_format), line.store, line.receipt, line.item)
            for line in lines
            if line.sold >= since
        ]

    def export(self, night):
        rows = self.rows(START + timedelta(night + 1, hours=-self.hours))
        text = "".join(
            ",".join(row) + "\n" for row in [("date", "store", "receipt", "item"), *rows]
        )
        return saved(f"in/{self.name.format(night)}.csv", text)


def held():
    return Counter(query("SELECT date::VARCHAR, store, receipt, item FROM sales"))


@pytest.mark.parametrize("seed", range(12))
def test_the_table_is_the_truth_or_the_load_stops_and_changes_nothing(store, seed):
    shop, n_stops = Shop(seed), 0
    for night in range(N_NIGHTS):
        shop.sell(night)
        if night and shop.hours >= 48:
            shop.correct(night - 1)
        path, before = shop.export(night), night and everything()
        if shop.chance.random() < 0.3:
            saved(f"in/copy of {path.name}", Path(path).read_bytes())
        try:
            load("in/*.csv")
        except ruleduck.InputError as error:
            assert "--overlap replace" in str(error)
            assert everything() == before
            n_stops += 1
            load("in/*.csv", overlap="replace")
        assert held() == Counter(shop.rows())
    assert n_stops <= 1
