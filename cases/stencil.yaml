# A raw seven-coefficient stencil, which here carries a blob along x while it spreads.
# expect field.mean = 0.0045882 +- 0.01%
grid: {size: 1, cells: 64, periodic: [x, y, z]}
stencil: {x_minus: 0.2, x_plus: 0.1, y_minus: 0.1, y_plus: 0.1, z_minus: 0.1, z_plus: 0.1, center: 0.3}
initial: exp(-((x - 0.5)^2 + (y - 0.5)^2 + (z - 0.5)^2) / 0.09375^2)
solve: {steps: 300}
output: {every_steps: 100, fields: [gradient]}
