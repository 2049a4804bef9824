# A tumour heated in pulses while blood cools the tissue (Pennes' equation), with the thermal dose.
# expect energy.imbalance = 0 +- 1e-9
# expect boundaries.skin.area = 0.0016 +- 1e-12
units: {length: mm, temperature: degC}
grid: {size: [40, 40, 30], spacing: 1}
materials:
  muscle: {conductivity: 0.49, density: 1090, specific_heat: 3420}
  growth: {conductivity: 0.55, density: 1050, specific_heat: 3700}
geometry:
  - {material: muscle}
  - {name: tumour, material: growth, sphere: {center: [20, 20, 18], radius: 6}}
initial: 37
boundaries:
  - {name: skin, faces: z_max, convection: {h: 10, ambient: 22}}
  - {faces: z_min, fixed: 37}
sources:
  - {region: muscle, exchange: {coefficient: 2700 W/(m^3 K), ambient: 37}}
  - {region: tumour, power: 0.9 W, scale: {pulse: {on_time: 40 s, off_time: 20 s, count: 5}}}
solve: {end: 6 min}
output:
  every: 1 min
  fields: [dose, peak]
  probes: {centre: [20, 20, 18], margin: [28, 20, 18]}
