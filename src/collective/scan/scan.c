#include "collective/run.h"
const rs_program rs_scan_program;
