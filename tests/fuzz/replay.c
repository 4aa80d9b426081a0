/* Runs the files that it is given through a target, without libFuzzer. Their paths must be absolute. */
#include "base/memory.h"
#include "fuzz/targets.h"

#include <stdio.h>
#include <sys/stat.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct stat status;
        FILE *file = stat(argv[i], &status) == 0 ? fopen(argv[i], "r") : NULL;
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        uint8_t *data = rs_alloc((size_t)status.st_size, 1);
        fprintf(stderr, "input %s\n", argv[i]);
        LLVMFuzzerTestOneInput(data, fread(data, 1, (size_t)status.st_size, file));
        free(data);
        fclose(file);
    }
    return 0;
}
