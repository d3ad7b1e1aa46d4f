/* The handlers under /v1/models and /v1/kinds. */
#ifndef SERVER_API_HANDLERS_H
#define SERVER_API_HANDLERS_H

#include "server/api/call.h"

http_handler api_kind_list;
http_handler api_model_list, api_model_put, api_model_show, api_model_patch, api_model_delete;
http_handler api_model_rename, api_model_copy;
http_handler api_export, api_import, api_dataset;

http_handler api_train;
http_handler api_recall;
http_handler api_detect;
http_handler api_survey;
http_handler api_cluster;
http_handler api_evaluate;
http_handler api_topology;
http_handler api_audit, api_discover;

http_handler api_pattern_list, api_pattern_show, api_pattern_patch, api_pattern_delete;
http_handler api_cluster_list, api_cluster_show, api_cluster_patch, api_cluster_delete;
http_handler api_patterns_patch, api_patterns_delete;
http_handler api_label_list, api_batch_list;
http_handler api_frame_list, api_frame_show, api_frame_delete;

#endif
