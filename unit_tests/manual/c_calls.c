#include <blockwise/blockwise.h>

#include <stdio.h>
#include <stdlib.h>

void manual_languages(void* values, int nx, int ny, int nz) {
#include "languages.1.code"
}
