#include <cstdlib>
#include "benchmarks/suites.hpp"
int main(int c, char** v){ for(int i=1;i+2<c;i+=3) fdsolve::tune({atoi(v[i]),atoi(v[i+1]),atoi(v[i+2])}); }
