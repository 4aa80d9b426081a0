/* version.h: the program's version. */
#pragma once

#define RS_VERSION "0.1.0"
