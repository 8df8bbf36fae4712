#include "engine/parameters.h"

#include <inttypes.h>
#include <string.h>

#include "engine/require.h"

void TakeParameters(const List<GivenParameter>& given, const Parameter* wanted, uint32_t count) {
  for (const auto [name, value] : given) {
    uint32_t i = 0;
    while (i < count && strcmp(name, wanted[i].name)) ++i;
    Require(i < count, "there is no parameter ", name);
    const Parameter& parameter = wanted[i];
    char range[64];
    snprintf(range, sizeof(range), " must be from %" PRIu32 " to %" PRIu32, parameter.least,
             parameter.most);
    Require(parameter.least <= value && value <= parameter.most, name, range);
    *parameter.value = value;
  }
  Require(given.size() == count, "the job lacks a parameter");
}
