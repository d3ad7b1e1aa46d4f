#include "server/datasets/match.h"

#include <stdlib.h>

enum {
    SEARCH_EFFORT = 32,   /* for catalog_spend, however short the path */
    MOST_CANDIDATES = 64, /* more pictures than this of one key are not told apart */
};

struct key {
    const char *text; /* from path_append_key */
    struct file *picture;
};

struct range {
    const struct key *first, *end;
};

struct search {
    struct dataset *dataset;
    const struct file *from;
    struct span path;
    unsigned split; /* that `from` belongs to, or 0 */
};

static int compare_keys(const void *a, const void *b)
{
    const struct key *x = a;
    const struct key *y = b;
    int order = strcmp(x->text, y->text);
    return order != 0 ? order : (x->picture > y->picture) - (x->picture < y->picture);
}

bool match_prepare(struct dataset *dataset, struct error *error)
{
    struct buffer *text = &dataset->sought;
    FOR_EACH_PICTURE (picture, dataset) {
        struct key key = {.picture = picture};
        buffer_truncate(text, 0);
        if (!path_append_key(span_of_text(catalog_path(dataset, picture)), text) ||
            !buffer_append(&dataset->keys, &key, sizeof key)) {
            return error_no_memory(error);
        }
        if (!spool_append(&dataset->key_spool, text->data, text->size + 1, error)) {
            return false;
        }
    }
    struct span texts;
    if (!spool_view(&dataset->key_spool, &texts, error)) {
        return false;
    }
    struct key *keys = BUFFER_ITEMS(&dataset->keys, struct key);
    size_t count = BUFFER_COUNT(&dataset->keys, struct key);
    for (size_t i = 0; i < count; i++) {
        keys[i].text = (const char *)texts.data;
        texts = span_after(texts, strlen(keys[i].text) + 1);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    return true;
}

/* The first key whose first `size` bytes compare with those sought as `order` or above. */
static const struct key *bound(const struct dataset *dataset, size_t size, int order)
{
    const struct key *keys = BUFFER_ITEMS(&dataset->keys, struct key);
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(&dataset->keys, struct key); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(keys[middle].text, (const char *)dataset->sought.data, size) < order) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return keys + low;
}

static bool is_in_other_split(const struct search *search, const struct file *picture)
{
    unsigned split = catalog_folder(search->dataset, picture->folder)->split;
    return split && search->split && split != search->split;
}

/* Higher is better. Each sign outweighs all those after it. */
static uint64_t score(const struct search *search, const struct file *picture)
{
    const struct dataset *dataset = search->dataset;
    const struct folder *folder = catalog_folder(dataset, picture->folder);
    uint64_t signs[] = {
        picture->part == search->from->part,
        !is_in_other_split(search, picture),
        path_shared_names(span_of_text(catalog_path(dataset, picture)), search->path),
        span_equals(name_stem(catalog_name(dataset, picture)), path_last(search->path)),
        search->split && folder->split == search->split,
    };
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        sum = sum << 8 | (uint8_t)signs[i];
    }
    /* Masks have the names of their pictures, but lie in folders such as SegmentationClass. */
    return sum << 16 | catalog_shared_depth(dataset, picture, search->from) << 1 |
           name_is_generic(folder->name);
}

static struct match choose(const struct search *search, struct range range, enum grade grade)
{
    struct dataset *dataset = search->dataset;
    struct match match = {grade, range.first->picture, NULL};
    if (range.end - range.first > MOST_CANDIDATES) {
        match.rival = range.first[1].picture;
        return match;
    }
    for (const struct key *key = range.first + 1; key < range.end; key++) {
        const char *path = catalog_path(dataset, key->picture);
        uint64_t best = score(search, match.picture);
        uint64_t next = score(search, key->picture);
        dataset->effort += strlen(path);
        if (next > best) {
            match = (struct match){grade, key->picture, NULL};
        } else if (next == best) {
            /* Of two files with one path, unpacking would keep the later. */
            bool is_again = strcmp(catalog_path(dataset, match.picture), path) == 0;
            *(is_again ? &match.picture : &match.rival) = key->picture;
        }
    }
    if (grade != GRADE_PATH && is_in_other_split(search, match.picture)) {
        match.grade = GRADE_OTHER_SPLIT;
    }
    return match;
}

/*
 * Takes the path as starting from its file's folder, and chooses among the pictures that share the
 * most of its last names. `is_path` says that it is all that the annotation gives.
 */
static bool find(const struct search *search, bool is_path, struct match *match,
                 struct error *error)
{
    struct dataset *dataset = search->dataset;
    struct buffer *sought = &dataset->sought;
    struct span folder = span_of_text(catalog_path(dataset, search->from));
    path_take_last(&folder);
    *match = (struct match){0};
    if (search->path.size == 0 || search->path.size > LIMIT_PATH_BYTES) {
        return catalog_spend(dataset, SEARCH_EFFORT + search->path.size, error);
    }
    buffer_truncate(sought, 0);
    path_append_key(search->path, sought);
    size_t given = sought->size;
    if (!path_append_folders(folder, sought)) {
        return error_no_memory(error);
    }
    struct range best = {0};
    enum grade grade = GRADE_NONE;
    for (size_t size = 1; size <= sought->size + 1; size++) {
        bool is_whole = size > sought->size; /* with its NUL */
        if (is_whole || sought->data[size - 1] == '/') {
            struct range range = {bound(dataset, size, 0), bound(dataset, size, 1)};
            if (range.first == range.end) {
                break;
            }
            best = range;
            grade = is_whole                              ? GRADE_PATH
                    : grade || (is_path && size == given) ? GRADE_FOLDER
                                                          : GRADE_NAME;
        }
    }
    *match = grade ? choose(search, best, grade) : *match;
    return catalog_spend(dataset, SEARCH_EFFORT + folder.size + search->path.size, error);
}

bool match_path(struct dataset *dataset, const struct file *from, struct span path,
                struct match *match, struct error *error)
{
    unsigned split = name_mentions_split(catalog_name(dataset, from));
    split = split ? split : catalog_folder(dataset, from->folder)->split;
    return find(&(struct search){dataset, from, path, split}, true, match, error);
}

bool match_namesake(struct dataset *dataset, const struct file *from, struct match *match,
                    struct error *error)
{
    struct search search = {dataset, from, name_stem(catalog_name(dataset, from)),
                            catalog_folder(dataset, from->folder)->split};
    bool ok = find(&search, false, match, error);
    *match = match->grade > GRADE_OTHER_SPLIT ? *match : (struct match){0};
    return ok;
}

/* A file that names many pictures is graded alone, and one for each picture with its folder. */
static uint8_t *best_grade(const struct dataset *dataset, const struct annotation *annotation)
{
    struct folder *folder = catalog_folder(dataset, annotation->file->folder);
    return annotation->rank == RANK_VOC    ? &folder->voc_grade
           : annotation->rank == RANK_YOLO ? &folder->yolo_grade
                                           : &annotation->file->grade;
}

bool match_annotate(struct dataset *dataset, struct match match, struct annotation start,
                    uint32_t *number, struct error *error)
{
    *number = 0;
    if (!match.picture || (match.rival && match.grade == GRADE_OTHER_SPLIT)) {
        catalog_note(dataset, NOTE_MISSING_PICTURE, start.file);
        return true;
    }
    start.grade = (uint8_t)match.grade;
    start.rival = match.rival;
    uint8_t *best = best_grade(dataset, &start);
    *best = start.grade > *best ? start.grade : *best;
    const struct annotation *earlier;
    for (*number = match.picture->annotation;
         (earlier = catalog_annotation(dataset, *number)) && earlier->file == start.file;
         *number = earlier->previous) {
        if (earlier->grade == start.grade && !earlier->rival == !start.rival) {
            return true;
        }
    }
    bool ok = catalog_annotate(dataset, match.picture, start, error);
    *number = match.picture->annotation;
    return ok;
}

bool match_settle(struct dataset *dataset, struct error *error)
{
    FOR_EACH_PICTURE (picture, dataset) {
        for (uint32_t *link = &picture->annotation; *link;) {
            struct annotation *each = catalog_annotation(dataset, *link);
            const uint8_t *best = best_grade(dataset, each);
            bool is_loose = each->grade < *best;
            if (!is_loose && !each->rival) {
                link = &each->previous;
            } else if (is_loose || best != &each->file->grade) {
                catalog_note(dataset, is_loose ? NOTE_MISSING_PICTURE : NOTE_AMBIGUOUS_PICTURE,
                             each->file);
                *link = each->previous;
            } else {
                error_set(
                    error, ERROR_INVALID_ANNOTATION,
                    "a picture of it may be \"%.200s\" or \"%.200s\"; give the whole path, or "
                    "send only one of them; " OR_USE_FOLDERS,
                    catalog_path(dataset, picture), catalog_path(dataset, each->rival));
                return catalog_blame(dataset, each->file, 0, error);
            }
        }
    }
    return true;
}

struct file *match_text(const struct dataset *dataset, const struct file *from, struct span path)
{
    struct file *best = NULL;
    size_t best_fit = 0;
    FOR_EACH_TEXT (file, dataset, NULL) {
        size_t names = path_shared_names(span_of_text(catalog_path(dataset, file)), path);
        size_t fit = names > 0 ? names << 16 | catalog_shared_depth(dataset, file, from) : 0;
        best = fit > best_fit ? file : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    return best;
}
