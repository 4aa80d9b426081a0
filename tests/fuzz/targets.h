/* targets.h: libFuzzer's entry. The variable RS_FUZZ_TARGET names the parser; docs/development.md lists them.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
