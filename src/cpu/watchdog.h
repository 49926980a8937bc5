/* Ends shaders that never would. Every loop of generated code leaves once the device is lost, and a thread loses the
 * device when one call of a routine has run for too long. It starts with the first routine that has a loop. */
#ifndef WEFT_CPU_WATCHDOG_H
#define WEFT_CPU_WATCHDOG_H

#include "cpu/device.h"

typedef struct {
    uint32_t seconds; /* 0: shaders may run for ever */
    Mutex mutex;
    Condition stopping;
    bool stops;
    Thread *thread;
} Watchdog;

/* Gives a kernel whose loops are watched. Under arena_guard. */
IrProgram watchdog_guard(CpuDevice *device, Arena *arena, IrProgram kernel);
void watchdog_stop(Watchdog *watchdog);

#endif
