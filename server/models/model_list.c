#include "server/models/model_list.h"

#include "server/models/model.h"

#include <stdlib.h>

bool model_list_reserve(struct model_list *list, size_t extra)
{
    if (list->count + extra <= list->capacity) {
        return true;
    }
    size_t capacity = 2 * list->count + extra;
    struct model **items = realloc(list->items, capacity * sizeof(struct model *));
    if (!items) {
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}

void model_list_insert(struct model_list *list, size_t place, struct model *model)
{
    memmove(&list->items[place + 1], &list->items[place],
            (list->count - place) * sizeof(struct model *));
    list->items[place] = model;
    list->count++;
}

struct model *model_list_take(struct model_list *list, size_t place)
{
    struct model *model = list->items[place];
    list->count--;
    memmove(&list->items[place], &list->items[place + 1],
            (list->count - place) * sizeof(struct model *));
    return model;
}

bool model_list_find(const struct model_list *list, const char *name, size_t *place)
{
    size_t end = list->count;
    for (*place = 0; *place < end;) {
        size_t middle = *place + (end - *place) / 2;
        int order = strcmp(list->items[middle]->record.name, name);
        if (order == 0) {
            *place = middle;
            return true;
        }
        if (order < 0) {
            *place = middle + 1;
        } else {
            end = middle;
        }
    }
    return false;
}

static int compare_ids(const void *a, const void *b)
{
    int64_t first = (*(struct model *const *)a)->record.id;
    int64_t second = (*(struct model *const *)b)->record.id;
    return (first > second) - (first < second);
}

void model_list_sort_by_age(struct model_list *list)
{
    if (list->count > 1) {
        qsort(list->items, list->count, sizeof(struct model *), compare_ids);
    }
}

void model_list_free(struct model_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        model_release(list->items[i]);
    }
    free(list->items);
    *list = (struct model_list){0};
}
