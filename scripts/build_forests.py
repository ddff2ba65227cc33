"""Fit the forests of the example runs on molecules: python scripts/build_forests.py"""

from safetensors.numpy import save

from supergat.analysis import forest
from supergat.core.files import write_bytes
from supergat.store.runs import EXAMPLES, open_run


def main() -> None:
    for example in EXAMPLES:
        graph = open_run(example).graph
        if forest.has_forest(graph):
            content = save({"outputs": forest.fit(graph).copy()})
            write_bytes(forest.SHIPPED / forest.file_name(graph), content)


if __name__ == "__main__":
    main()
