#include "server/datasets/notes.h"

#include "server/base/span.h"

const char *note_reason(enum note note)
{
    static const char *const reasons[] = {
#define X(constant, reason) reason,
        NOTES(X)
#undef X
    };
    return reasons[note];
}

static bool choose(struct readings *readings, struct span word, struct error *error)
{
    for (enum note note = NOTE_UPRIGHT_BOXES; note < NOTE_COUNT; note++) {
        enum note other = NOTE_UPRIGHT_BOXES + ((note - NOTE_UPRIGHT_BOXES) ^ 1);
        if (span_equals(word, span_of_text(note_reason(note)))) {
            readings->chosen[note] = true;
            return !readings->chosen[other] ||
                   FAIL(error, ERROR_INVALID_PARAMETER, "assume cannot be both %s and %s",
                        note_reason(other), note_reason(note));
        }
    }
    return FAIL(error, ERROR_INVALID_PARAMETER,
                "assume cannot be \"%.*s\"; it takes upright_boxes or stored_boxes, scaled_boxes "
                "or unscaled_boxes, polygons or extra_numbers, crops or frames, and empty_frames "
                "or unannotated_frames",
                (int)(word.size < 50 ? word.size : 50), (const char *)word.data);
}

bool readings_add(struct readings *readings, const char *text, struct error *error)
{
    struct span rest = span_of_text(text);
    bool ok = true;
    do {
        ok = choose(readings, span_take_until(&rest, ","), error);
    } while (ok && rest.size > 0);
    return ok;
}
