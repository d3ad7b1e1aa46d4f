/*
 * The yardstick of the signs benchmark. Reads paths of PNG files from standard input, and prints
 * the seconds of one core that libpng takes to decode them. Reading the files is not counted.
 */
#include <png.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static png_byte file_bytes[1 << 20];

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    size_t *at = png_get_io_ptr(png);
    if (size > sizeof file_bytes - *at) {
        png_error(png, "the file is too large");
    }
    memcpy(to, file_bytes + *at, size);
    *at += size;
}

/* With no handler set, libpng reports a fault and ends the program. */
static void decode(void)
{
    size_t at = 0;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &at, read_bytes);
    png_read_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_read_struct(&png, &info, NULL);
}

static bool load(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    size_t size = fread(file_bytes, 1, sizeof file_bytes, file);
    return fclose(file) == 0 && size > 0;
}

int main(void)
{
    double seconds = 0;
    char path[4096];
    while (fgets(path, sizeof path, stdin)) {
        path[strcspn(path, "\n")] = '\0';
        if (!load(path)) {
            perror(path);
            return 1;
        }
        double start = cpu_seconds();
        decode();
        seconds += cpu_seconds() - start;
    }
    printf("%f\n", seconds);
    return 0;
}
