"""A graph whose node table has a column of each kind."""

import numpy as np
import pandas as pd

WORDS = ["live", "and", "let", "learn", "never", "stop", "the", "day", "seize", "slowly"]


def people(count=40):
    """The edges and the node table."""
    random = np.random.default_rng(0)
    ids = [f"p{number}" for number in range(count)]
    edges = pd.DataFrame({"source": ids, "target": np.roll(ids, -1)})
    hobbies = [random.choice(["art", "chess", "golf"], 1 + n % 2, False) for n in range(count)]
    table = {
        "id": ids,
        "name": [f"Person {number}" for number in range(count)],
        "age": np.where(np.arange(count) == 3, np.nan, random.normal(40, 9, count).round(1)),
        "town": random.choice(["bern", "graz", "oslo"], count),
        "motto": [" ".join(random.choice(WORDS, 6)) for _ in ids],
        "hobbies": [str(listed.tolist()) for listed in hobbies],
        "place": [str(random.normal(size=2).round(2).tolist()) for _ in ids],
        "class": random.choice(["red", "blue"], count),
    }
    return edges, pd.DataFrame(table)
