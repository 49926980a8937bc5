/* What blend state and a format imply for the pipeline. */
#ifndef WEFT_CPU_PIXEL_OUTPUT_H
#define WEFT_CPU_PIXEL_OUTPUT_H

#include "device/pipeline.h"

/* A bit for each channel that the format stores. */
uint8_t output_channels(Format format);
bool output_reads_target(const DeviceTargetState *target);

#endif
