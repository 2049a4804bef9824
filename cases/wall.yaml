# A day of a timber-framed wall: a stud bridges the insulation, and the outside follows the weather.
# expect boundaries.inside.area = 0.6 +- 1e-12
# expect energy.imbalance = 0 +- 1e-9
units: {length: mm, time: h, temperature: degC}
# One cell along z makes it two-dimensional; y wraps round from one stud to the next.
grid: {size: [255, 600, 1000], max_spacing: [15, 40, 1000], periodic: [y]}
materials:
  wool: {conductivity: 0.035 W/mK, density: 30, specific_heat: 1030}
geometry:
  - {material: brick}
  - {material: wool, box: {min: [0, 0, 0], max: [155, 600, 1000]}}
  - {name: stud, material: wood, box: {min: [15, 275, 0], max: [155, 325, 1000]}, spacing: [15, 12.5, 1000]}
  - {material: plasterboard, box: {min: [0, 0, 0], max: [15, 600, 1000]}}
initial: 20 - 18 * min(x / 155, 1)
boundaries:
  - {name: inside, faces: x_min, convection: {h: 7.7, ambient: 20}}
  - name: outside
    faces: x_max
    convection: {h: 20, ambient: &weather 2 - 5 * cos(2 * pi * (t - 4) / 24)}
    radiation: {emissivity: 0.9, ambient: *weather}
    flux: {table: [[8, 0], [12, 250], [16, 0]]}  # The sun.
solve: {end: 24}
output:
  every: 3
  probes: {over_stud: [0, 300, 500], between_studs: [0, 0, 500]}
