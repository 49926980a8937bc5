/* Fits a pipeline's description to the targets and the topology that a draw finds. */
#ifndef WEFT_API_TRANSLATE_FIT_H
#define WEFT_API_TRANSLATE_FIT_H

#include "device/pipeline.h"

/* These have the numbers of Direct3D's flags for depth-stencil views. */
enum { READ_ONLY_DEPTH = 1, READ_ONLY_STENCIL = 2 };

typedef struct {
    uint8_t formats[DEVICE_MAX_TARGETS], depth_format, samples, topology, read_only;
} DrawSetting;

/* What can have no effect is zeroed, so that equal pipelines have equal bytes. False if the stages do not fit each
 * other or the topology. */
bool translate_fit_pipeline(DevicePipelineDesc *desc, const DrawSetting *setting);

#endif
