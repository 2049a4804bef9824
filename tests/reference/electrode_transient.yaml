# Heat entering a three-phase battery electrode (256^3 voxels) from one face, 200 fixed steps.
# Values from an independent implementation of the same scheme.
# expect field.mean = 20.524426287 +- 1e-8
# expect field.max = 59.627669016 +- 1e-8
# expect regions.nmc.mean = 20.706751522 +- 1e-8
# expect probes.near = 42.970425553 +- 1e-7
# expect boundaries.hot.heat_flow = 0.2494324176 +- 1e-9
# expect energy.imbalance = 0 +- 1e-9
units: {length: um, temperature: degC}
grid: {spacing: 0.390625}
materials:
  electrolyte: {conductivity: 0.2, density: 1200, specific_heat: 1600}
  nmc: {conductivity: 4, density: 4700, specific_heat: 800}
  binder: {conductivity: 1, density: 1800, specific_heat: 1100}
geometry:
  - image: {file: electrode.tiff, labels: {0: electrolyte, 85: nmc, 170: binder}}
initial: 20
boundaries:
  - {name: hot, faces: z_min, fixed: 60}
solve: {method: explicit, step: 15 ns, steps: 200}
output:
  fields: [gradient, material]
  probes: {near: [15.8203125, 78.3203125, 1.3671875]}
  histograms: {temperature: {bins: 40}, steepness: {of: gradient, bins: 64}}
