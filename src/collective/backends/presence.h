/* presence.h: whether this host has an accelerator card, as the kernel tells it, with or without a driver. */
#pragma once
#include <stdbool.h>

typedef struct {
    const char *device_files; /* a pattern for names in /dev */
    unsigned pci_vendor;
    unsigned pci_class; /* the top byte: vendors of accelerators also make network cards and bridges */
} rs_card_signs;

/* Looks in /dev and /sys, under $RINGSIDE_HOST_ROOT if that is set. */
bool rs_card_is_present(const rs_card_signs *signs);
