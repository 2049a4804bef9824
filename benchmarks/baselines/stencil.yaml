# Seven distinct weights on data without a pattern: the step that the baselines take.
grid: {cells: 512, spacing: 1}
stencil: {x_minus: 0.11, x_plus: 0.13, y_minus: 0.09, y_plus: 0.15, z_minus: 0.12, z_plus: 0.14, center: 0.26}
initial: mod(43758.5453 * sin(12.9898*x + 78.233*y + 37.719*z), 1)
boundaries:
  - {faces: all, fixed: 0.5}
solve: {steps: 4800}
output: {fields: none}
checkpoint: none
