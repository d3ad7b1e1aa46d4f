/*
 * Pascal VOC: an XML file for each picture. Its pixels count from 1, and a box includes its last
 * ones. A file belongs to the picture of its own name, since <filename> is often stale; that serves
 * only where no file of the folder is named after a picture.
 */
#include "server/datasets/formats.h"

#define IN_OBJECT "annotation/object/"

/* In the order of `paths`. */
enum element {
    OTHER,
    ANNOTATION,
    FILENAME,
    WIDTH,
    HEIGHT,
    OBJECT,
    NAME,
    DIFFICULT,
    ATTRIBUTE_NAME, /* CVAT's attributes may hold a rotation */
    ATTRIBUTE_VALUE,
    BNDBOX,
    ROTATION,
    XMIN,
    YMIN,
    XMAX,
    YMAX,
};

static const char *const *const paths =
    NAMES("annotation", "annotation/filename", "annotation/size/width", "annotation/size/height",
          "annotation/object", IN_OBJECT "name", IN_OBJECT "difficult",
          IN_OBJECT "attributes/attribute/name", IN_OBJECT "attributes/attribute/value",
          IN_OBJECT "bndbox", IN_OBJECT "rotation", IN_OBJECT "bndbox/xmin",
          IN_OBJECT "bndbox/ymin", IN_OBJECT "bndbox/xmax", IN_OBJECT "bndbox/ymax");

struct voc_object {
    struct stored_object stored;
    double numbers[YMAX + 1]; /* from ROTATION on */
    bool has[YMAX + 1];
    bool is_at_rotation; /* that is the attribute which was named last */
};

struct voc_reader {
    struct dataset *dataset;
    struct file *file;
    struct match match;
    uint32_t annotation; /* 0 if its picture is missing */
    bool is_begun;
    float width, height;
    struct voc_object object;
};

/* Waits for the first object, or the end, since <filename> may yet name the picture. */
static bool begin_annotation(struct voc_reader *voc, struct error *error)
{
    struct annotation start = {.file = voc->file, .rank = RANK_VOC};
    bool ok =
        voc->is_begun || match_annotate(voc->dataset, voc->match, start, &voc->annotation, error);
    voc->is_begun = true;
    return ok;
}

static bool read_filename(struct voc_reader *voc, struct span name, struct error *error)
{
    bool ok = match_path(voc->dataset, voc->file, path_last(name), &voc->match, error);
    voc->match.picture = voc->match.grade > GRADE_OTHER_SPLIT ? voc->match.picture : NULL;
    voc->match.grade = GRADE_STATED;
    return ok;
}

static bool end_object(struct voc_reader *voc, struct error *error)
{
    struct voc_object object = voc->object;
    voc->object = (struct voc_object){0};
    for (enum element each = NAME; each <= YMAX; each = each == NAME ? XMIN : each + 1) {
        if (!object.has[each]) {
            return REFUSE(error, "the object has no <%s>", strrchr(paths[each - 1], '/') + 1);
        }
    }
    const double *v = &object.numbers[XMIN]; /* the lesser of each pair moves, even if it is last */
    object.stored.box = (struct box){v[0] - (v[0] <= v[2]), v[1] - (v[1] <= v[3]),
                                     v[2] - (v[0] > v[2]), v[3] - (v[1] > v[3])};
    return begin_annotation(voc, error) &&
           (!voc->annotation || catalog_add_object(voc->dataset, voc->annotation, object.stored,
                                                   object.numbers[ROTATION], error));
}

static bool on_element(void *context, const struct tree_node *node, struct error *error)
{
    struct voc_reader *voc = context;
    struct voc_object *object = &voc->object;
    struct span text = text_trim(node->text);
    size_t element =
        node->path == ATTRIBUTE_VALUE && object->is_at_rotation ? ROTATION : node->path;
    object->has[element] = true;
    switch (element) {
    case OTHER: /* an object's <part>s have boxes; any other would be lost without a word */
        return node->outer == OBJECT ||
               !(node->outer == BNDBOX || name_among(node->name, NAMES("bndbox", "object"))) ||
               REFUSE(error,
                      "<%.*s> is not read there; Pascal VOC has <annotation>, <object>, <bndbox>, "
                      "and in that <xmin>, <ymin>, <xmax> and <ymax>",
                      QUOTED(node->name));
    case FILENAME:
        return voc->match.picture || read_filename(voc, text, error);
    case WIDTH:
    case HEIGHT:
        *(element == WIDTH ? &voc->width : &voc->height) = formats_size(text);
        return true;
    case NAME:
        return catalog_label(voc->dataset, text, &object->stored.label, error);
    case DIFFICULT:
        object->stored.kind = formats_flag(text) ? MARK_DIFFICULT : MARK_OBJECT;
        return true;
    case ATTRIBUTE_NAME:
        object->is_at_rotation = name_among(text, NAMES("rotation"));
        return true;
    case OBJECT:
        return end_object(voc, error);
    default:
        return element < ROTATION || formats_number(text, &object->numbers[element]) ||
               REFUSE(error, "<%.*s> holds \"%.*s\", which is not a number", QUOTED(node->name),
                      QUOTED(text));
    }
}

static bool read_file(struct voc_reader *voc, struct span text, struct error *error)
{
    struct tree_reader tree = {paths, on_element, .context = voc};
    formats_take_boxes(voc->dataset, voc->file);
    if (!match_namesake(voc->dataset, voc->file, &voc->match, error) ||
        !tree_read_xml(&tree, text, error) || !begin_annotation(voc, error)) {
        return catalog_blame(voc->dataset, voc->file, tree.line, error);
    }
    struct annotation *annotation = catalog_annotation(voc->dataset, voc->annotation);
    if (annotation) {
        annotation->width = voc->width;
        annotation->height = voc->height;
    }
    return true;
}

bool voc_read(struct dataset *dataset, struct error *error)
{
    FOR_EACH_TEXT (file, dataset, NAMES(".xml")) {
        struct span text;
        if (!catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error)) {
            return false;
        }
        bool is_voc = !span_has(text, "<annotations") &&
                      (span_has(text, "<annotation") || span_has(text, "<bndbox") ||
                       text_trim(text).size == 0);
        if (is_voc &&
            !read_file(&(struct voc_reader){.dataset = dataset, .file = file}, text, error)) {
            return false;
        }
    }
    return true;
}
