# Salt diffusing into the pores of a scanned sample. The image here is made up: 32^3 grey values.
# expect field.max = 0.99 +- 0.01
# expect energy.imbalance = 0 +- 1e-9
field: concentration
units: {length: um}
grid: {spacing: 2}  # The image gives the number of cells.
materials:
  pore: {diffusivity: 1.5e-9 m^2/s}
geometry:
  - image: {file: data/pores.tif, labels: {0-127: pore, 128-255: void}}
initial: 0
boundaries:
  - {name: inlet, faces: z_min, fixed: 1}
solve: {end: 2 s}
output:
  every: 0.5 s
  fields: [flux]
  histograms: {concentration: {bins: 20, range: [0, 1]}}
