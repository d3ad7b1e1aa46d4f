#include "server/api/inputs/labelling.h"

#include "server/api/inputs/reader.h"
#include "server/api/query.h"
#include "server/base/path.h"
#include "server/base/text.h"
#include "server/media/charset.h"

#include <uninorm.h>

#include <stdlib.h>

enum {
    MOST_LABEL_LEVEL = 32,
    MOST_NAMED_DRAWINGS = 3, /* in the folder of one label */
    MOST_FORM_NUMBER = 20,   /* a higher one in a file's name is likelier to be a sign's own */
};

bool labelling_read(struct labelling *labelling, const struct http_request *request,
                    struct error *error)
{
    if (!query_label(request, "label", &labelling->label, error) ||
        !query_label(request, "negative_label", &labelling->negative_label, error) ||
        !query_flag(request, "negative", &labelling->all_negative, error)) {
        return false;
    }
    if (labelling->all_negative) {
        return query_forbid(request, NAMES("label", "label_from", "label_level", "negative_label"),
                            "does not go with negative=true", error);
    }
    return !labelling->label || query_forbid(request, NAMES("label_from", "label_level"),
                                             "does not go with label", error);
}

/* Labels from paths are in NFC, and a shell on macOS completes a folder's name in NFD. */
bool labelling_match_negative(struct labelling *labelling, const char *label, bool *is_negative,
                              struct error *error)
{
    if (!labelling->negative_label) {
        return true;
    }
    struct span text = span_of_text(label);
    struct span negative = text_trim(span_of_text(labelling->negative_label));
    int order = 0;
    if (u8_normcmp(text.data, text.size, negative.data, negative.size, UNINORM_NFD, &order) != 0) {
        return error_no_memory(error);
    }
    if (order == 0) {
        *is_negative = true;
        atomic_store(&labelling->has_met_negative_label, true);
    }
    return true;
}

bool labelling_apply(struct labelling *labelling, struct source *source, struct error *error)
{
    if ((source->label[0] || source->marks.labels.size > 0) && labelling->all_negative) {
        return FAIL(error, ERROR_INVALID_LABEL,
                    "it has a label, and ?negative=true makes every input negative; leave out one "
                    "of the two");
    }
    if (source->marks.is_annotated) {
        return true;
    }
    if (!source->label[0] && labelling->label &&
        !source_set_label(source, span_of_text(labelling->label), error)) {
        return false;
    }
    if (!labelling_match_negative(labelling, source->label, &source->is_negative, error)) {
        return false;
    }
    source->is_negative |= labelling->all_negative;
    return source->label[0] || source->is_negative ||
           FAIL(error, ERROR_MISSING_LABEL, "it has no label; %s",
                source->content.form == CONTENT_JSON ? "give it a \"label\""
                                                     : "add ?label=NAME to the URL");
}

bool labelling_count_drawing(struct labelling *labelling, const struct source *source,
                             size_t notes[NOTE_COUNT], struct error *error)
{
    if (!source->has_own_name || source->is_negative) {
        return true;
    }
    size_t known = string_set_count(&labelling->drawings);
    for (uint32_t place = 1, number = 0; place <= MOST_NAMED_DRAWINGS; place++) {
        if (!string_set_add_under(&labelling->drawings, place, span_of_text(source->label), &number,
                                  error)) {
            return false;
        }
        if (number > known) {
            notes[NOTE_FOLDER_NAMES] = place > 1;
            return true;
        }
    }
    error_set(error, ERROR_MISSING_LABEL,
              "its folder \"%s\" has many drawings, and may be a category of a catalogue; add "
              "?label_from=name if the file names are the labels, or ?label_from=folder if the "
              "folders are; if that differs between folders, send them apart",
              source->label);
    return source_blame(source, error);
}

bool labelling_finish(const struct labelling *labelling, struct error *error)
{
    return !labelling->negative_label || atomic_load(&labelling->has_met_negative_label) ||
           FAIL(error, ERROR_INVALID_PARAMETER,
                "no input has the negative_label \"%s\"; check its spelling and case, or leave it "
                "out",
                labelling->negative_label);
}

/* Reads ?label_from= and ?label_level=. `*level` stays 0 unless a folder is asked for. */
static bool read_origin(const struct http_request *request, bool *by_name, int64_t *level,
                        struct error *error)
{
    const char *from = http_query(request, "label_from");
    bool by_folder = from && strcmp(from, "folder") == 0;
    *by_name = from && strcmp(from, "name") == 0;
    *level = by_folder;
    if (from && !by_folder && !*by_name) {
        return FAIL(error, ERROR_INVALID_PARAMETER,
                    "label_from must be name or folder, not \"%.50s\"", from);
    }
    return *by_name ? query_forbid(request, NAMES("label_level"),
                                   "does not go with label_from=name", error)
                    : query_integer(request, "label_level", 1, MOST_LABEL_LEVEL, level, error);
}

static enum split default_split(enum input_purpose purpose)
{
    return purpose == PURPOSE_TRAIN      ? SPLIT_TRAIN
           : purpose == PURPOSE_EVALUATE ? SPLIT_TEST
                                         : SPLIT_ALL;
}

bool naming_read(struct naming *naming, const struct http_request *request,
                 const struct input_reader *reader, struct dataset_options *options,
                 struct error *error)
{
    bool by_name = false;
    int64_t level = 0;
    size_t fields = 0;
    *options = (struct dataset_options){
        .work = reader->options.work,
        .empty_spool = http_new_spool(request),
        .charset = http_query(request, "charset"),
        .label_column = http_query(request, "label_column"),
        .labels = LABELS_FROM_CALLER,
        .default_split = default_split(reader->options.purpose),
    };
    if (!charset_check(options->charset, error) || !read_origin(request, &by_name, &level, error) ||
        !dataset_parse_split(http_query(request, "split"), &options->split, error) ||
        !walk_count_labels(request, &fields, error)) {
        return false;
    }
    for (size_t i = 0; http_query_at(request, "assume", i); i++) {
        if (!readings_add(&options->readings, http_query_at(request, "assume", i), error)) {
            return false;
        }
    }
    bool is_one_for_all = reader->labelling.label || reader->labelling.all_negative;
    if (fields > 0 && (is_one_for_all || by_name || level > 0)) {
        return FAIL(error, ERROR_INVALID_LABEL, LABELLING_TWICE);
    }
    naming->use = by_name ? NAME_IS_LABEL : NAME_UNNEEDED;
    options->label_level = (size_t)level;
    options->default_split = fields > 1 ? SPLIT_ALL : options->default_split;
    if (!input_options_need_labels(&reader->options)) {
        /* Whole frames need the annotations only to tell the splits. */
        bool needs_none = reader->options.annotations == ANNOTATIONS_IGNORED &&
                          (!options->split || options->split == SPLIT_ALL);
        options->labels = needs_none ? LABELS_FROM_CALLER : LABELS_UNNEEDED;
    } else if (level > 0) {
        options->labels = LABELS_FROM_LEVEL;
        naming->use = NAME_LACKS_FOLDER;
    } else if (!is_one_for_all && !by_name && fields == 0) {
        options->labels = LABELS_FROM_DATASET;
        options->takes_drawings = reader->options.purpose == PURPOSE_TRAIN &&
                                  reader->options.settings->kind->takes_drawings &&
                                  reader->drawing != DRAWING_NO;
        naming->use =
            reader->options.settings->kind->distrusts_file_names ? NAME_IS_NO_LABEL : NAME_IS_LABEL;
    }
    return options->labels == LABELS_FROM_DATASET || options->labels == LABELS_UNNEEDED ||
           query_forbid(request, NAMES("label_column"),
                        "is for a CSV, which is not read when labels are given another way", error);
}

/* macOS stores an accent apart from its letter, and a form must give the label that a tar gives. */
static bool label_by_name(struct source *source, struct span name, struct error *error)
{
    if (!text_is_printable(name)) {
        return source_set_label(source, name, error); /* which says what is wrong */
    }
    size_t size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, name.data, name.size, NULL, &size);
    bool ok = composed ? source_set_label(source, span_of(composed, size), error)
                       : error_no_memory(error);
    free(composed);
    return ok;
}

static bool check_utf8(const struct walked_file *file, struct span name, struct error *error)
{
    return !file->is_in_archive || charset_is_utf8(name) ||
           FAIL(error, ERROR_INVALID_LABEL,
                "the name that would be its label is not UTF-8, and the archive does not say which "
                "code page it is in; add that of the system that packed it, such as ?charset=cp850 "
                "(Western), cp852 (Central European), cp866 (Cyrillic), cp932 (Japanese) or cp936 "
                "(Chinese), or pack it with UTF-8 names");
}

static bool label_by_file(const struct naming *naming, const struct walked_file *file,
                          struct source *source, struct error *error)
{
    struct span name = name_stem(path_last(span_of_text(file->path)));
    if (naming->use == NAME_LACKS_FOLDER) {
        return FAIL(error, ERROR_MISSING_LABEL,
                    "it lies in no folder at that level; add ?label_from=name to label pictures by "
                    "file name, or ?label=NAME for all, or put each in a folder for "
                    "?label_from=folder");
    }
    if (file->is_made_up) {
        return FAIL(error, ERROR_MISSING_LABEL,
                    "it has no label, and its file name is one that clients make up; add "
                    "?label=NAME or a label field, or name the file as in stop.png");
    }
    if (name.size == 0 || naming->use == NAME_IS_NO_LABEL) {
        return FAIL(error, ERROR_MISSING_LABEL,
                    "it has no label; add ?label=NAME or a label field, or ?label_from=name if the "
                    "file names are the labels");
    }
    /* In a double-byte code page, the backslash before a name may be half of a character. */
    const char *slash = strrchr(file->path, '/');
    return check_utf8(file, span_of_text(slash ? slash : file->path), error) &&
           label_by_name(source, name, error);
}

/* Whether a file is named only as one form of its label, as stop/2.png and stop/stop_2.png are. */
static bool is_numbered_form(const char *path, struct span label)
{
    struct span stem = name_stem(path_last(span_of_text(path)));
    const char *rest = (const char *)stem.data + (span_starts_with(stem, label) ? label.size : 0);
    char *end = NULL;
    return strtoul(rest + strspn(rest, "_- "), &end, 10) <= MOST_FORM_NUMBER &&
           end == (const char *)stem.data + stem.size;
}

bool naming_label(const struct naming *naming, const struct walked_file *file,
                  const struct dataset_entry *entry, struct source *source, struct error *error)
{
    if (file->label.size > 0 || entry->use == USE_LABEL) {
        return source_set_label(source, file->label.size > 0 ? file->label : entry->label, error);
    }
    if (entry->use == USE_FOLDER) {
        source->has_own_name =
            naming->use != NAME_LACKS_FOLDER && !is_numbered_form(file->path, entry->label);
        return check_utf8(file, entry->label, error) && label_by_name(source, entry->label, error);
    }
    if (entry->use == USE_DRAWING) {
        source->is_named_if_drawing = true;
        return label_by_file(&(struct naming){NAME_IS_LABEL}, file, source, error);
    }
    return naming->use == NAME_UNNEEDED || label_by_file(naming, file, source, error);
}
