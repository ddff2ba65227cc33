"""Lay out the shipped graphs for the map. Run it again whenever one of them changes."""

import shutil

from supergat.analysis.map.layout import lay_out
from supergat.data.catalogue import BUNDLED_FOLDER, load_built_in
from supergat.store.layouts import SHIPPED, write_layout


def main() -> None:
    shutil.rmtree(SHIPPED, ignore_errors=True)
    for path in sorted(BUNDLED_FOLDER.glob("*.npz")):
        graph = load_built_in(path.stem)
        if not graph.collection:  # molecules have coordinates
            write_layout(SHIPPED, graph, lay_out(graph))


if __name__ == "__main__":
    main()
