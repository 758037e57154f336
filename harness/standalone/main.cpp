// The static `fraglab`, to copy onto a cluster node.

#include "hosttools/declare.h"

int main(int argc, char** argv) {
  fraglab::Program program("The commands of fraglab that check files and diagnose a host");
  AddHostTools(program);
  return static_cast<int>(program.Main(argc, argv));
}
