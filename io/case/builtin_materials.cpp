#include "io/case/sections.hpp"

namespace fdsolve {
namespace {

// docs/materials.md lists these with their sources; a test holds the two together.
constexpr const char* table = R"(
# Incropera and others, Fundamentals of Heat and Mass Transfer, appendix A, at 300 K.
aluminium: &aluminium {conductivity: 237, density: 2702, specific_heat: 903}
aluminum: *aluminium
brass: {conductivity: 110, density: 8530, specific_heat: 380}
copper: {conductivity: 401, density: 8933, specific_heat: 385}
gold: {conductivity: 317, density: 19300, specific_heat: 129}
iron: {conductivity: 80.2, density: 7870, specific_heat: 447}
lead: {conductivity: 35.3, density: 11340, specific_heat: 129}
nickel: {conductivity: 90.7, density: 8900, specific_heat: 444}
silicon: {conductivity: 148, density: 2330, specific_heat: 712}
silver: {conductivity: 429, density: 10500, specific_heat: 235}
stainless_steel: {conductivity: 14.9, density: 7900, specific_heat: 477}
steel: {conductivity: 60.5, density: 7854, specific_heat: 434}
titanium: {conductivity: 21.9, density: 4500, specific_heat: 522}
tungsten: {conductivity: 174, density: 19300, specific_heat: 132}
air: {conductivity: 0.0263, density: 1.16, specific_heat: 1007}
water: {conductivity: 0.613, density: 997, specific_heat: 4179}
brick: {conductivity: 0.72, density: 1920, specific_heat: 835}
concrete: {conductivity: 1.4, density: 2300, specific_heat: 880}
# EN 12524:2000.
epoxy: {conductivity: 0.2, density: 1200, specific_heat: 1400}
glass: {conductivity: 1, density: 2500, specific_heat: 750}
plasterboard: {conductivity: 0.25, density: 900, specific_heat: 1000}
polyurethane_foam: {conductivity: 0.05, density: 70, specific_heat: 1500}
ptfe: {conductivity: 0.25, density: 2200, specific_heat: 1000}
wood: {conductivity: 0.13, density: 500, specific_heat: 1600}
ice:
  conductivity: {table: [[0 degC, 2.2], [0 degC, 0.6]]}
  density: 900
  specific_heat: {table: [[0 degC, 2000], [0 degC, 4190]]}
  latent_heat: 333000
  melting: 0 degC
)";

}  // namespace

Entry builtin_materials() { return Entry(parse_yaml(table, "built-in materials", false)); }

}  // namespace fdsolve
