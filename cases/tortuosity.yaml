# How much a scanned sample's pores slow diffusion down, along each axis.
# expect phase_fractions.pore = 0.6347046 +- 1e-7
field: concentration
grid: {spacing: 2 um}  # The image gives the number of cells.
materials:
  pore: {diffusivity: 1}  # With 1, the result is relative to open space.
geometry:
  - image: {file: data/pores.tif, labels: {0-127: pore, 128-255: void}}
solve: {type: effective}
output:
  fields: [flux]
  correlations: {pores: {of: pore}}  # Its length is about the size of a pore.
