# A processor die on a copper spreader, driven by a floorplan and a power trace in HotSpot's formats.
# The trace has 4 rows of 5 ms, with 47, 61, 50 and 24 W in all.
# expect energy.added = 0.91 +- 1e-9
# expect regions.core_0.volume = 4.8e-9 +- 1e-15
units: {length: mm, temperature: degC}
# Cell faces fall on every box face, and cells grow away from the die.
grid: {origin: [-4, -4, 0], size: [16, 16, 1.3], max_spacing: [1, 1, 0.25]}
geometry:
  - {name: spreader, material: copper, box: {min: [-4, -4, 0.3], max: [12, 12, 1.3]}}
  - {name: die, material: silicon, box: {min: [0, 0, 0], max: [8, 8, 0.3]}, spacing: [0.25, 0.25, 0.1]}
contacts:
  - {between: [silicon, copper], resistance: 0.05 K cm^2/W}
initial: 45
sources:
  - {region: die, floorplan: {file: data/chip.flp, trace: data/chip.ptrace, interval: 5 ms}}
solve: {end: 20 ms}
output: {every: 5 ms}
