/* Fills the levels of a view after the first. */
#ifndef WEFT_CPU_MIPS_H
#define WEFT_CPU_MIPS_H

#include "cpu/device.h"

void mips_generate(Worker *director, const DeviceViewDesc *desc);

#endif
