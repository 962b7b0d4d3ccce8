from pathlib import Path

import pytest
from shorthand import saved

import ruleduck


@pytest.mark.parametrize("key, name", [("report", "r.html"), ("export", "r.csv")])
def test_two_jobs_do_not_write_one_file(key, name):
    saved("s.csv", "invoice,sku\n1,a\n1,b\n")
    Path("out").mkdir()
    jobs = f'[jobs.one]\n{key} = "{name}"\n[jobs.two]\n{key} = "out/../{name}"\n'
    file = saved("jobs.toml", 'source = "s.csv"\nmin_count = 1\n' + jobs)
    one, two = ruleduck.run_jobs(file, check=True)
    assert (one.status, two.status) == ("valid", "failed")
    assert 'job "one" writes' in two.error
