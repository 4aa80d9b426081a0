/* anonymize.h: replaces the paths, hosts and groups' names in a pack's contents with running numbers.
 * A hash would give a name back to whoever can guess it. The numbers keep the order of what they replace, so
 * ranks are numbered and chosen as before. docs/packs.md lists what goes and what stays. */
#pragma once
#include "pack/contents.h"

/* The contents must be settled. */
bool rs_anonymize(rs_contents *contents, int threads, rs_error *err);
