"""Prints the seconds that SciPy takes for single linkage, cut at distance 1, of the points in a CSV file."""

import sys
import time

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage  # type: ignore[import-untyped]


def main(path: str) -> None:
    points = np.loadtxt(path, delimiter=",")
    start = time.perf_counter()
    fcluster(linkage(points, "single"), 1.0, "distance")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1])
