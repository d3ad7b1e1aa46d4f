/* Every route. openapi.yaml describes them, and a test holds the two together. */
#include "server/api/assets.h"
#include "server/api/handlers.h"
#include "server/api/inputs/body.h"
#include "server/api/jobs.h"
#include "server/api/probes.h"
#include "server/api/second_name.h"
#include "server/api/v2/v2.h"

#define OPEN HTTP_ACCESS_OPEN
#define READ HTTP_ACCESS_READ
#define WRITE HTTP_ACCESS_WRITE

#define INLINE HTTP_LANE_INLINE
#define RECALL HTTP_LANE_RECALL
#define STATUS HTTP_LANE_STATUS
#define BRIEF HTTP_LANE_BACKGROUND
#define LONG HTTP_LANE_LONG

#define NONE HTTP_BODY_NONE
#define SMALL HTTP_BODY_SMALL
#define INPUTS HTTP_BODY_INPUTS
#define EXPORT HTTP_BODY_EXPORT

#define JOB true /* may run as one */
#define NOW false

#define MODEL "/v1/models/{name}"
#define V2_MODEL "/v2/models/{name}"
#define V2_VERSION V2_MODEL "/versions/{version}"
#define PAGE "limit cursor "

// clang-format off
const struct http_route api_routes[] = {
    {"POST",   MODEL "/recall",        READ,  RECALL, INPUTS, INPUT_PARAMETERS "top_k min_score include*", JOB, api_recall, NULL},
    {"POST",   MODEL "/detect",        READ,  RECALL, INPUTS, VIDEO_PARAMETERS "charset split skip_damaged top_k min_score min_size max_size format", JOB, api_detect, NULL},
    {"POST",   MODEL "/survey",        READ,  LONG,   INPUTS, VIDEO_PARAMETERS "charset skip_damaged top_k min_score min_size max_size format fov start_time stills include*", JOB, api_survey, NULL},
    {"POST",   MODEL "/train",         WRITE, BRIEF,  INPUTS, TEACHING_PARAMETERS "dry_run", JOB, api_train, NULL},
    {"POST",   MODEL "/audit",         READ,  LONG,   NONE,   "limit",         JOB, api_audit, NULL},
    {"POST",   MODEL "/discover",      READ,  LONG,   INPUTS, INPUT_PARAMETERS "min_score", JOB, api_discover, NULL},
    {"POST",   MODEL "/cluster",       WRITE, BRIEF,  INPUTS, INPUT_PARAMETERS "until include*", JOB, api_cluster, NULL},
    {"POST",   MODEL "/evaluate",      READ,  LONG,   INPUTS, LABELLED_INPUT_PARAMETERS "min_score min_size max_size precision noise trials seed include*", JOB, api_evaluate, NULL},

    {"GET",    "/v1/kinds",            READ,  BRIEF,  NONE,   NULL,            NOW, api_kind_list, NULL},
    {"GET",    "/v1/models",           READ,  BRIEF,  NONE,   PAGE "include*", NOW, api_model_list, NULL},
    {"PUT",    MODEL,                  WRITE, BRIEF,  SMALL,  NULL,            NOW, api_model_put, NULL},
    {"GET",    MODEL,                  READ,  RECALL, NONE,   "include*",      NOW, api_model_show, NULL},
    {"PATCH",  MODEL,                  WRITE, BRIEF,  SMALL,  NULL,            JOB, api_model_patch, NULL},
    {"DELETE", MODEL,                  WRITE, BRIEF,  NONE,   NULL,            NOW, api_model_delete, NULL},
    {"POST",   MODEL "/rename",        WRITE, BRIEF,  SMALL,  NULL,            NOW, api_model_rename, api_second_name},
    {"POST",   MODEL "/copy",          WRITE, LONG,   SMALL,  NULL,            JOB, api_model_copy, api_second_name},
    {"GET",    MODEL "/export",        READ,  LONG,   NONE,   NULL,            NOW, api_export, NULL},
    {"GET",    MODEL "/dataset",       READ,  LONG,   NONE,   "format",        NOW, api_dataset, NULL},
    {"POST",   MODEL "/import",        WRITE, LONG,   EXPORT, NULL,            JOB, api_import, NULL},
    {"GET",    MODEL "/topology",      READ,  LONG,   NONE,   "include*",      NOW, api_topology, NULL},
    {"GET",    MODEL "/labels",        READ,  BRIEF,  NONE,   PAGE,            NOW, api_label_list, NULL},
    {"GET",    MODEL "/batches",       READ,  BRIEF,  NONE,   PAGE,            NOW, api_batch_list, NULL},

    {"GET",    MODEL "/patterns",      READ,  BRIEF,  NONE,   PAGE "label negative batch source include*", NOW, api_pattern_list, NULL},
    {"PATCH",  MODEL "/patterns",      WRITE, BRIEF,  SMALL,  "label",         JOB, api_patterns_patch, NULL},
    {"DELETE", MODEL "/patterns",      WRITE, BRIEF,  NONE,   "label negative batch dry_run", JOB, api_patterns_delete, NULL},
    {"GET",    MODEL "/patterns/{id}", READ,  BRIEF,  NONE,   "include*",      NOW, api_pattern_show, NULL},
    {"PATCH",  MODEL "/patterns/{id}", WRITE, BRIEF,  SMALL,  NULL,            NOW, api_pattern_patch, NULL},
    {"DELETE", MODEL "/patterns/{id}", WRITE, BRIEF,  NONE,   NULL,            NOW, api_pattern_delete, NULL},

    {"GET",    MODEL "/frames",        READ,  BRIEF,  NONE,   PAGE "batch include*", NOW, api_frame_list, NULL},
    {"GET",    MODEL "/frames/{id}",   READ,  BRIEF,  NONE,   "include*",      NOW, api_frame_show, NULL},
    {"DELETE", MODEL "/frames/{id}",   WRITE, BRIEF,  NONE,   NULL,            NOW, api_frame_delete, NULL},

    {"GET",    MODEL "/clusters",      READ,  BRIEF,  NONE,   PAGE "label include*", NOW, api_cluster_list, NULL},
    {"GET",    MODEL "/clusters/{id}", READ,  BRIEF,  NONE,   "include*",      NOW, api_cluster_show, NULL},
    {"PATCH",  MODEL "/clusters/{id}", WRITE, BRIEF,  SMALL,  NULL,            NOW, api_cluster_patch, NULL},
    {"DELETE", MODEL "/clusters/{id}", WRITE, BRIEF,  NONE,   NULL,            NOW, api_cluster_delete, NULL},

    {"GET",    "/v1/jobs",             READ,  STATUS, NONE,   NULL,            NOW, api_job_list, NULL},
    {"GET",    "/v1/jobs/{id}",        READ,  STATUS, NONE,   NULL,            NOW, api_job_show, NULL},
    {"GET",    "/v1/jobs/{id}/result", READ,  STATUS, NONE,   NULL,            NOW, api_job_result, NULL},
    {"DELETE", "/v1/jobs/{id}",        READ,  STATUS, NONE,   NULL,            NOW, api_job_cancel, NULL},

    {"POST",   V2_MODEL "/infer",       READ,  RECALL, INPUTS, NULL,            NOW, api_v2_infer, NULL},
    {"POST",   V2_VERSION "/infer",     READ,  RECALL, INPUTS, NULL,            NOW, api_v2_infer, NULL},
    {"GET",    V2_MODEL,                READ,  RECALL, NONE,   NULL,            NOW, api_v2_model, NULL},
    {"GET",    V2_VERSION,              READ,  RECALL, NONE,   NULL,            NOW, api_v2_model, NULL},
    {"GET",    V2_MODEL "/ready",       READ,  RECALL, NONE,   NULL,            NOW, api_v2_model_ready, NULL},
    {"GET",    V2_VERSION "/ready",     READ,  RECALL, NONE,   NULL,            NOW, api_v2_model_ready, NULL},
    {"GET",    V2_MODEL "/config",      READ,  RECALL, NONE,   NULL,            NOW, api_v2_config, NULL},
    {"GET",    V2_VERSION "/config",    READ,  RECALL, NONE,   NULL,            NOW, api_v2_config, NULL},
    {"POST",   "/v2/repository/index",  READ,  BRIEF,  SMALL,  NULL,            NOW, api_v2_index, NULL},
    {"GET",    "/v2",                   READ,  INLINE, NONE,   NULL,            NOW, api_v2_server, NULL},
    {"GET",    "/v2/health/live",       OPEN,  INLINE, NONE,   NULL,            NOW, api_v2_live, NULL},
    {"GET",    "/v2/health/ready",      OPEN,  INLINE, NONE,   NULL,            NOW, api_v2_ready, NULL},

    {"GET",    "/healthz",             OPEN,  INLINE, NONE,   NULL,            NOW, api_health, NULL},
    {"GET",    "/readyz",              OPEN,  INLINE, NONE,   NULL,            NOW, api_ready, NULL},
    {"GET",    "/metrics",             READ,  STATUS, NONE,   NULL,            NOW, api_metrics, NULL},
    {"GET",    "/openapi.yaml",        OPEN,  INLINE, NONE,   NULL,            NOW, api_spec, NULL},
    {"GET",    "/",                    OPEN,  INLINE, NONE,   "*",             NOW, api_console_page, NULL},
    {"GET",    "/console/{path...}",   OPEN,  INLINE, NONE,   "*",             NOW, api_console_file, NULL},
    {0},
};
// clang-format on
