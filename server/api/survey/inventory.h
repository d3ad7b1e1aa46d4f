/* A finished survey, and the formats in which it is sent. */
#ifndef SERVER_API_SURVEY_INVENTORY_H
#define SERVER_API_SURVEY_INVENTORY_H

#include "server/api/call.h"
#include "server/api/survey/timeline.h"

struct inventory {
    struct api_call *call;
    struct footage footage;
    struct timeline timeline;
    struct engram_survey survey;
    struct span crops; /* a view of the footage's */
};

/* Each writes the call's whole reply. */
bool inventory_write_json(const struct inventory *inventory, struct error *error);
bool inventory_write_geojson(const struct inventory *inventory, struct error *error);
bool inventory_write_csv(const struct inventory *inventory, struct error *error);

#endif
