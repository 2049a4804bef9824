# version_1.h5 is this case after 20 steps. Every later release must restart from it.
units: {length: mm, temperature: degC}
grid: {size: [6, 5, 4], spacing: 1}
materials:
  wax: {conductivity: 0.2, density: 800, specific_heat: 2000, latent_heat: 2e5, melting: [40, 45]}
geometry:
  - {material: wax, sphere: {center: [3, 2, 2], radius: 3}}
  - {material: wood, box: {min: [0, 0, 0], max: [6, 5, 1]}}
contacts:
  - {between: [wax, wood], resistance: 1e-3}
initial: 30 + 3*x
boundaries:
  - {faces: z_min, fixed: 60 + t}
  - {faces: void, convection: {h: 10, ambient: 20}}
sources:
  - {region: wax, power: 0.05, scale: {pulse: {on_time: 2, off_time: 3}}}
solve: {step: 0.5, steps: 40}
compute: {precision: single}
output: {fields: [peak]}
