/* markdown.h: a comparison of two runs as a comment for a pull request, in GitHub's Markdown. */
#pragma once
#include "view/compare.h"

/* It includes the warnings in the comparison's log. No name from a profile can become markup. */
void rs_write_markdown(const rs_run_comparison *comparison, FILE *file);
