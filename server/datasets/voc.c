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
    struct annotation annotation;
    struct buffer filename;
    struct voc_object object;
    struct buffer objects; /* of struct stored_object */
};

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
    object.stored.degrees = (float)fmod(object.numbers[ROTATION], 180);
    return buffer_append(&voc->objects, &object.stored, sizeof object.stored) ||
           error_no_memory(error);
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
        return buffer_append(&voc->filename, text.data, text.size) || error_no_memory(error);
    case WIDTH:
    case HEIGHT:
        *(element == WIDTH ? &voc->annotation.width : &voc->annotation.height) = formats_size(text);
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

static bool annotate(struct voc_reader *voc, const struct file *file, struct error *error)
{
    struct dataset *dataset = voc->dataset;
    struct span name = name_stem(catalog_name(dataset, file));
    if (voc->filename.size > 0 && catalog_folder(dataset, file->folder)->grade == GRADE_NONE) {
        name = path_last(buffer_span(&voc->filename));
    }
    struct match match;
    if (!match_namesake(dataset, file, name, &match, error)) {
        return false;
    }
    struct file *picture = match_accept(dataset, file, match);
    const struct stored_object *objects = BUFFER_ITEMS(&voc->objects, struct stored_object);
    voc->annotation.grade = (uint8_t)match.grade;
    bool ok = !picture || catalog_annotate(dataset, file, picture, voc->annotation, error);
    for (size_t i = 0; ok && picture && i < BUFFER_COUNT(&voc->objects, struct stored_object);
         i++) {
        ok = catalog_add_object(dataset, picture->annotation, objects[i], error);
    }
    return ok;
}

bool voc_read(struct dataset *dataset, struct error *error)
{
    if (!match_grade_folders(dataset, NAMES(".xml"), error)) {
        return false;
    }
    FOR_EACH_TEXT (file, dataset, NAMES(".xml")) {
        struct span text;
        if (!catalog_text(dataset, file, LIMIT_BODY_BYTES, &text, error)) {
            return false;
        }
        bool is_voc = span_has(text, "<annotation") || span_has(text, "<bndbox");
        if (span_has(text, "<annotations") || !(is_voc || text_trim(text).size == 0)) {
            continue;
        }
        struct voc_reader voc = {dataset, .annotation = {.rank = RANK_VOC}};
        struct tree_reader tree = {paths, on_element, .context = &voc};
        formats_take_boxes(dataset, file);
        bool ok = tree_read_xml(&tree, text, error) && annotate(&voc, file, error);
        buffer_free(&voc.filename);
        buffer_free(&voc.objects);
        if (!ok) {
            return catalog_blame(dataset, file, tree.line, error);
        }
    }
    return true;
}
