# The steady state of a board with two hot parts, cooled by still air and radiation.
# expect boundaries.air.heat_flow = -2.3 +- 1e-5
units: {length: mm, temperature: degC}
grid: {size: [80, 50, 4.6], max_spacing: [1.5, 1.5, 0.4]}
materials:
  board: {conductivity: [18, 18, 0.35]}  # Its copper layers conduct along it.
  package: {conductivity: 3}
geometry:
  - {material: board, box: {min: [0, 0, 0], max: [80, 50, 1.6]}}
  - {name: processor, material: package, box: {min: [15, 15, 1.6], max: [33, 33, 4.6]}}
  - {name: regulator, material: package, box: {min: [58, 21, 1.6], max: [64, 27, 3.6]}}
boundaries:
  - name: air
    faces: all
    convection: {h: 8, ambient: 25}
    radiation: {emissivity: 0.9, ambient: 25}
sources:
  - {region: processor, power: 1.8 W}
  - {region: regulator, power: 0.5 W}
solve: {type: steady}
output:
  fields: [flux, material]
  hot_spots: {above: 45}
  histograms: {spread: {of: distance, center: [24, 24, 3], bins: 30}}
