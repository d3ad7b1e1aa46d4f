/* The calls that a fit makes to BLAS and LAPACK. Matrices are floats, in packed rows. */
#ifndef CORE_PHOTO_ALGEBRA_H
#define CORE_PHOTO_ALGEBRA_H

#include <engram/status.h>

#include <stdbool.h>
#include <stddef.h>

struct matrix {
    float *values;
    size_t rows;
    size_t columns;
    bool turned; /* the operand is the transpose of what is stored */
};

/* Makes a matrix of zeros, to be released with free(values). `values` is NULL if out of memory. */
struct matrix engram_matrix_create(size_t rows, size_t columns);

static inline float *matrix_row(struct matrix matrix, size_t row)
{
    return matrix.values + row * matrix.columns;
}

static inline struct matrix matrix_turned(struct matrix matrix)
{
    matrix.turned = !matrix.turned;
    return matrix;
}

/* Reserves the library's own memory. Must succeed before any function below is called. */
enum engram_status engram_matrix_prepare(void);

/* sum += factor * a * b */
void engram_matrix_add_product(struct matrix sum, float factor, struct matrix a, struct matrix b);

/* sum += a * transpose(a), in the lower triangle only */
void engram_matrix_add_square(struct matrix sum, struct matrix a);

/*
 * Multiplies each row of `rows` by the inverse of square + ridge * identity, which must be positive
 * definite. Reads, and spoils, the lower triangle of `square`.
 */
enum engram_status engram_matrix_divide(struct matrix rows, struct matrix square, float ridge);

/*
 * Fills the rows of `vectors` with the eigenvectors of the largest eigenvalues, and `values` with
 * those, ascending. Reads, and spoils, the lower triangle of `square`.
 */
enum engram_status engram_matrix_leading_axes(struct matrix square, struct matrix vectors,
                                              float *values);

#endif
