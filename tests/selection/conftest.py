import random
from types import SimpleNamespace

import pytest

from lm_support import zipf_lines
from support import write


def domain_lines(count, seed, prefix):
    """Domains share their first words, as real ones share function words."""
    starts = zipf_lines(count, seed=seed + 1000, prefix="f", words=20)
    rests = zipf_lines(count, seed=seed, prefix=prefix, words=300)
    return [f"{' '.join(a.split()[:2])} {b}" for a, b in zip(starts, rests, strict=True)]


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    """A pool of 3,000 lines, of which a tenth have the domain's words, which start with `d`."""
    folder = tmp_path_factory.mktemp("texts")
    pool = domain_lines(300, 1, "d") + domain_lines(1400, 2, "x") + domain_lines(1300, 3, "y")
    random.Random(1).shuffle(pool)
    in_domain = domain_lines(200, 4, "d")
    return SimpleNamespace(
        pool_lines=pool,
        in_domain_lines=in_domain,
        pool=write(folder / "pool", pool),
        in_domain=write(folder / "in-domain", in_domain),
        dev=write(folder / "dev", domain_lines(100, 5, "d")),
        test=write(folder / "test", domain_lines(300, 6, "d")),
    )
