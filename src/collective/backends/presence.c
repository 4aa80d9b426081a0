#include "collective/backends/presence.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* The caller frees `found`, whatever the result. */
static bool find(const char *folder, const char *names, glob_t *found)
{
    const char *root = getenv("RINGSIDE_HOST_ROOT");
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/%s/%s", root ? root : "", folder, names);
    return glob(pattern, GLOB_NOSORT, NULL, found) == 0;
}

static unsigned long pci_attribute(const char *device, const char *name)
{
    char path[4096], text[32];
    snprintf(path, sizeof path, "%s/%s", device, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    unsigned long value = fgets(text, sizeof text, file) ? strtoul(text, NULL, 16) : 0;
    fclose(file);
    return value;
}

bool rs_card_is_present(const rs_card_signs *signs)
{
    glob_t files = {0}, devices = {0};
    bool is_present = find("dev", signs->device_files, &files);
    if (!is_present && find("sys/bus/pci/devices", "*", &devices))
        for (size_t i = 0; i < devices.gl_pathc && !is_present; i++)
            is_present = pci_attribute(devices.gl_pathv[i], "vendor") == signs->pci_vendor &&
                         pci_attribute(devices.gl_pathv[i], "class") >> 16 == signs->pci_class;
    globfree(&files);
    globfree(&devices);
    return is_present;
}
