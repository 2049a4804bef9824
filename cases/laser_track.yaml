# One track of a laser across a nickel alloy, which melts and freezes again behind it.
# expect energy.added = 0.02925 +- 1e-8
# expect energy.imbalance = 0 +- 1e-9
units: {length: um, temperature: K}
grid: {origin: [-200, -200, -160], size: [800, 400, 160], spacing: 10}
materials:
  alloy:
    conductivity: {table: [[300, 11], [1410, 27]]}
    density: 7500
    specific_heat: 750
    latent_heat: 200 kJ/kg
    melting: [1410, 1620]
initial: 300
sources:
  - beam:
      power: 195 W
      absorptivity: 0.3
      radius: 60
      depth: 40
      start: [0, 0]
      path: [{to: [400, 0], speed: 0.8 m/s}]
solve: {end: 0.6 ms}
output:  # history.csv also has the melt pool's length, width and depth.
  every: 0.1 ms
  fields: [liquid_fraction, peak, cooling_rate]
  hot_spots: {above: 1620, max_travel: 120}
