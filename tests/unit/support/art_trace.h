/* An observer of ART that keeps the steps it sees. */
#ifndef TESTS_UNIT_SUPPORT_ART_TRACE_H
#define TESTS_UNIT_SUPPORT_ART_TRACE_H

#include <engram/art.h>

#include "tests/unit/support/unit.h"

#include <math.h>

enum {
    ART_TRACE_STEPS = 512,
};

struct art_trace {
    size_t count;
    struct engram_art_step steps[ART_TRACE_STEPS];
};

static inline void art_trace_add(void *context, const struct engram_art_step *step)
{
    struct art_trace *trace = context;
    assert_true(trace->count < ART_TRACE_STEPS);
    trace->steps[trace->count++] = *step;
}

/* Numbers may differ by `tolerance`. */
static inline void art_assert_same_trace(const struct art_trace *a, const struct art_trace *b,
                                         double tolerance)
{
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        assert_int_equal(a->steps[i].index, b->steps[i].index);
        assert_int_equal(a->steps[i].outcome, b->steps[i].outcome);
        assert_true(fabs(a->steps[i].bid - b->steps[i].bid) <= tolerance);
        assert_true(fabs(a->steps[i].match - b->steps[i].match) <= tolerance);
    }
}

static inline void art_assert_same_result(struct engram_art_result a, struct engram_art_result b,
                                          double tolerance)
{
    assert_int_equal(a.reason, b.reason);
    assert_int_equal(a.created, b.created);
    assert_true(a.reason != ENGRAM_ART_FOUND || a.index == b.index);
    assert_true(fabs(a.score - b.score) <= tolerance);
}

#endif
