/* bundle.h: several files as one input of a fuzzer. Each starts with a line "@@ NAME". */
#pragma once
#include "base/str.h"

void bundle_write_files(rs_str bundle, const char *folder);
/* Writes one ZIP file, so that a changed byte is not just a wrong checksum. */
void bundle_write_zip(rs_str bundle, const char *path);
void remove_tree(const char *path);
