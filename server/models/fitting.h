/*
 * Keeping a state up to date: fitting it, saving and restoring it, and letting it follow the
 * entries. `state` is a place in the kind's list, and `examples` are those of `model`,
 * which is in the making.
 */
#ifndef SERVER_MODELS_FITTING_H
#define SERVER_MODELS_FITTING_H

#include "server/models/examples.h"

/* How a state is fitted; NULL if it is not, or the kind has no such state. */
static inline const struct fit *state_fit_of(const struct model *model, size_t state)
{
    const struct state_type *type = model->settings.kind->states[state];
    return type ? type->fit : NULL;
}

/* Fits it afresh, once the registry admits the memory that this needs. It is left unsaved. */
bool state_fit(struct model *model, size_t state, struct examples *examples,
               const struct engram_work *work, struct error *error);

/* Appends the state, and which entries it has, to `saved`. Nothing, if it is not worth saving. */
bool state_save(const struct model *model, size_t state, struct buffer *saved, struct error *error);

/* Loads what state_save wrote, and catches up. `*is_restored` says whether the bytes were of use.
 */
bool state_restore(struct model *model, size_t state, struct span saved, struct examples *examples,
                   bool *is_restored, struct error *error);

/* Tells a state how the entries have changed since they were `known`, if it follows them.
 * NULL stands for none. */
bool state_catch_up(struct model *model, size_t state, const struct engram_rows *known,
                    struct examples *examples, struct error *error);

/* Marks a state for the background to fit again, or only to save. */
void state_put_off_fit(struct state *state);
void state_put_off_saving(struct state *state);

#endif
