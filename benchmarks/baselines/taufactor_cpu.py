"""TauFactor (`pip install taufactor`) on the CPU, with its defaults: the pores, along z.

Usage: taufactor_cpu.py electrode.tiff
"""

import sys
import time

import taufactor
import tifffile

if __name__ == "__main__":
    pores = (tifffile.imread(sys.argv[1]) == 0).astype("uint8")
    start = time.perf_counter()
    solver = taufactor.Solver(pores, device="cpu")
    tortuosity = solver.solve(verbose=False)
    seconds = time.perf_counter() - start
    print(f"TauFactor: {float(tortuosity[0]):.5f} in {seconds:.1f} s, {solver.iter} iterations")
