/* msprofiler.c: libmsprofiler.so. */
#include "cann.h"

#include <string.h>

static enum { OFF, INITIALISED, CONFIGURED, RUNNING } stage;
static char the_config;

int aclprofInit(const char *folder, size_t length)
{
    ENTER();
    REQUIRE(cann.is_initialised && stage == OFF && length == strlen(folder));
    sim_note("profile=%s", folder);
    stage = INITIALISED;
    cann.is_profiling = true;
    return 0;
}

void *aclprofCreateConfig(uint32_t *devices, uint32_t count, int metrics, const void *events, uint64_t mask)
{
    sim_note("%s", __func__);
    REQUIRE(stage == INITIALISED && count == 1 && (int)devices[0] == sim_device);
    REQUIRE(metrics == 1 && !events && mask == 0x1af);
    if (sim_fault(__func__))
        return NULL;
    stage = CONFIGURED;
    return &the_config;
}

int aclprofStart(const void *config)
{
    ENTER();
    REQUIRE(stage == CONFIGURED && config == &the_config);
    stage = RUNNING;
    return 0;
}

int aclprofStop(const void *config)
{
    ENTER();
    REQUIRE(stage == RUNNING && config == &the_config);
    stage = CONFIGURED;
    return 0;
}

int aclprofDestroyConfig(const void *config)
{
    ENTER();
    REQUIRE(stage == CONFIGURED && config == &the_config);
    stage = INITIALISED;
    return 0;
}

int aclprofFinalize(void)
{
    ENTER();
    REQUIRE(stage == INITIALISED);
    stage = OFF;
    cann.is_profiling = false;
    return 0;
}
