# A 30 W chip under a finned aluminium sink, warming up in moving air.
# expect boundaries.air.area = 0.015304 +- 1e-12
# expect energy.imbalance = 0 +- 1e-9
units: {length: mm, temperature: degC}
grid: {size: [40, 40, 22], spacing: 1}
materials:
  die: {conductivity: 130, density: 2330, specific_heat: 700}
geometry:  # Painted in order. Cells that nothing covers are not solved.
  - {name: base, material: aluminium, box: {min: [0, 0, 1], max: [40, 40, 5]}}
  - name: fins
    material: aluminium
    box: {min: [0, 0, 5], max: [2, 40, 22]}
    repeat: {count: [8, 1, 1], pitch: [5, 0, 0]}
  - {name: chip, material: die, box: {min: [15, 15, 0], max: [25, 25, 1]}}
contacts:
  - {between: [die, aluminium], resistance: 0.2 K cm^2/W}
initial: 25
boundaries:
  - {name: air, faces: all, convection: {h: 60, ambient: 25}}
sources:
  - {region: chip, power: 30 W}
solve: {end: 1 min}
output:
  every: 10 s
  fields: [gradient, flux, material]
  probes: {junction: [20, 20, 0]}
  histograms: {chip: {region: chip, bins: 40}}
