/* Runs compute shaders. */
#ifndef WEFT_CPU_COMPUTE_H
#define WEFT_CPU_COMPUTE_H

#include "cpu/device.h"

/* Returns when every group is done. For the directing thread. */
void compute_dispatch(Worker *director, const DispatchCommand *command);

#endif
