#include "server/media/archive.h"

#include "server/media/hard_links.h"
#include "tests/unit/server/media/media.h"

#include <archive.h>
#include <archive_entry.h>

#include <locale.h>
#include <stdio.h>

struct member {
    const char *path;
    const char *content;
    unsigned type;       /* a regular file if 0 */
    const char *link_to; /* a hard link, unless the type says otherwise */
    int64_t size;        /* if not that of the content; the rest is zeros */
};

static uint8_t packed[1 << 20];

static void add_member(struct archive *writer, const struct member *member)
{
    const char *content = member->content ? member->content : "";
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, member->path);
    archive_entry_set_filetype(entry, member->type ? member->type : AE_IFREG);
    archive_entry_set_size(entry, member->size ? member->size : (int64_t)strlen(content));
    if (member->link_to) {
        (member->type ? archive_entry_set_symlink : archive_entry_set_hardlink)(entry,
                                                                                member->link_to);
    }
    assert_true(archive_write_header(writer, entry) >= ARCHIVE_WARN);
    assert_int_equal(archive_write_data(writer, content, strlen(content)), strlen(content));
    archive_entry_free(entry);
}

/* The bytes last until the next call. Names are flagged as UTF-8 if `locale` is a UTF-8 one. */
static struct span pack(const char *format, const char *options, const char *locale,
                        const struct member *members)
{
    assert_non_null(setlocale(LC_CTYPE, locale));
    struct archive *writer = archive_write_new();
    if (strcmp(format, "tar.gz") == 0) {
        assert_int_equal(archive_write_add_filter_gzip(writer), ARCHIVE_OK);
        format = "gnutar";
    }
    size_t size = 0;
    assert_int_equal(archive_write_set_format_by_name(writer, format), ARCHIVE_OK);
    assert_int_equal(archive_write_set_options(writer, options), ARCHIVE_OK);
    assert_int_equal(archive_write_set_passphrase(writer, "secret"), ARCHIVE_OK);
    assert_int_equal(archive_write_open_memory(writer, packed, sizeof packed, &size), ARCHIVE_OK);
    for (; members->path; members++) {
        add_member(writer, members);
    }
    assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
    assert_non_null(setlocale(LC_CTYPE, "C"));
    return span_of(packed, size);
}

#define MEMBERS(...) ((const struct member[]){__VA_ARGS__, {0}})
#define TEXT_FILE(name, text)                                                                      \
    {                                                                                              \
        .path = (name), .content = (text)                                                          \
    }

/* Lists the files as PATH=CONTENT; and reads none whose name starts with '_'. */
static bool list(struct span bytes, struct buffer *files, struct error *error)
{
    struct archive_reader *reader =
        archive_reader_open((struct packed_archive){.bytes = bytes}, error);
    struct buffer content = {0};
    const struct archive_file *file = NULL;
    double progress = 0;
    bool fine = reader && archive_reader_next(reader, &file, error);
    while (fine && file) {
        assert_true(archive_reader_progress(reader) >= progress);
        progress = archive_reader_progress(reader);
        bool wanted = file->path[0] != '_';
        fine = !wanted || archive_reader_read(reader, &content, error);
        if (fine && files) {
            buffer_printf(files, "%s%s%s;", file->path, file->is_link ? "@" : "=",
                          wanted ? (char *)content.data : "");
        }
        fine = fine && archive_reader_next(reader, &file, error);
    }
    assert_true(!fine || archive_reader_progress(reader) == 1);
    archive_reader_close(reader);
    buffer_free(&content);
    return fine;
}

static void assert_files(struct span bytes, const char *expected)
{
    struct buffer files = {0};
    struct error error = {0};
    assert_true(buffer_append(&files, "", 0));
    bool listed = list(bytes, &files, &error);
    assert_string_equal(listed ? (char *)files.data : error.message, expected);
    buffer_free(&files);
}

static void assert_fails(struct span bytes, enum error_code code, const char *words)
{
    struct error error = {0};
    assert_false(list(bytes, NULL, &error));
    assert_error(&error, code, words);
}

static const char *const formats[] = {"v7tar", "ustar", "gnutar", "pax", "tar.gz", "zip"};

static void every_format_gives_the_same_files(void **state)
{
    (void)state;
    const struct member *members = MEMBERS(
        {.path = "./", .type = AE_IFDIR}, TEXT_FILE("./a//b.png", "one"), TEXT_FILE("/empty", ""),
        TEXT_FILE("_skipped", "two"), TEXT_FILE("u\u0308ber/止", "three"),
        {.path = "_link", .type = AE_IFLNK, .link_to = "empty"});
    for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
        assert_files(pack(formats[i / 2], "", i % 2 ? "C" : "C.UTF-8", members),
                     "a/b.png=one;empty=;_skipped=;\u00FCber/止=three;_link@;");
    }
    assert_files(pack("ustar", "", "C", (struct member[]){{0}}), "");
    assert_files(pack("zip", "", "C", (struct member[]){{0}}), "");
}

static void a_name_in_a_code_page_is_not_guessed_at(void **state)
{
    (void)state;
    assert_files(pack("zip", "", "C", MEMBERS(TEXT_FILE("a\\\201ber/b", "1"))), "a/\201ber/b=1;");
    assert_files(pack("gnutar", "", "C", MEMBERS(TEXT_FILE("\374ber/b", "1"))), "\374ber/b=1;");
    /* In code page 932, this backslash is half of 表. */
    assert_files(pack("zip", "", "C", MEMBERS(TEXT_FILE("\225\\A/b", "1"))), "\225\\A/b=1;");
}

static void links_are_reported_and_cannot_be_read(void **state)
{
    (void)state;
    assert_files(pack("gnutar", "", "C", MEMBERS({.path = "_b", .link_to = "a"})), "_b@;");
    assert_fails(pack("gnutar", "", "C", MEMBERS({.path = "b", .link_to = "a"})),
                 ERROR_INVALID_ARCHIVE, "--hard-dereference");
}

static bool find_link(struct span tar, const char *target, const char *expected,
                      struct error *error)
{
    struct hard_links links = {.tar.bytes = tar};
    struct span content;
    bool found = hard_links_find(&links, target, &content, error);
    if (found) {
        assert_true(expected ? content.data && span_equals(content, span_of_text(expected))
                             : !content.data);
    }
    hard_links_free(&links);
    return found;
}

static void a_hard_link_has_the_content_of_its_one_target(void **state)
{
    (void)state;
    const struct member *members =
        MEMBERS(TEXT_FILE("./\u00FC", "one"), TEXT_FILE("empty", ""), TEXT_FILE("twice", "old"),
                TEXT_FILE("twice", "new"), {.path = "soft", .type = AE_IFLNK, .link_to = "empty"},
                {.path = "a", .link_to = "./\u00FC"}, {.path = "empty", .link_to = "empty"},
                {.path = "b", .link_to = "twice"}, {.path = "c", .link_to = "soft"},
                {.path = "d", .link_to = "missing"});
    const char *tars[] = {"gnutar", "pax", "tar.gz"};
    for (size_t i = 0; i < COUNT_OF(tars); i++) {
        struct span tar = pack(tars[i], "", "C.UTF-8", members);
        struct error error;
        assert_true(find_link(tar, "\u00FC", "one", &error));
        assert_true(find_link(tar, "empty", "", &error));
        assert_true(find_link(tar, "twice", NULL, &error));
        assert_true(find_link(tar, "soft", NULL, &error));
        assert_true(find_link(tar, "missing", NULL, &error));
    }
}

static void truncation_is_an_error_wherever_it_falls(void **state)
{
    (void)state;
    const struct member *members = MEMBERS(TEXT_FILE("a", "one"), TEXT_FILE("_b", "two"));
    struct span tar = pack("ustar", "", "C", members);
    for (size_t size = 384; size < 5 * (size_t)512; size += 128) {
        assert_fails(span_of(tar.data, size), ERROR_INVALID_ARCHIVE, "truncated");
    }
    const char *compressed[] = {"tar.gz", "zip"};
    for (size_t i = 0; i < COUNT_OF(compressed); i++) {
        struct span whole = pack(compressed[i], "", "C", members);
        for (size_t size = 4; size < whole.size; size++) {
            assert_fails(span_of(whole.data, size), ERROR_INVALID_ARCHIVE, "truncated");
        }
    }
}

static struct span spoil(struct span bytes, const char *text)
{
    uint8_t *found = memmem(packed, bytes.size, text, strlen(text));
    assert_non_null(found);
    *found ^= 1;
    return bytes;
}

static void damage_and_encryption_are_errors(void **state)
{
    (void)state;
    const struct member *members = MEMBERS(TEXT_FILE("a", "one"), TEXT_FILE("second", "two"));
    assert_fails(spoil(pack("zip", "compression=store", "C", members), "two"),
                 ERROR_INVALID_ARCHIVE, "CRC");
    assert_fails(spoil(pack("tar.gz", "compression-level=0", "C", members), "two"),
                 ERROR_INVALID_ARCHIVE, "data check");
    assert_fails(spoil(pack("ustar", "", "C", members), "second"), ERROR_INVALID_ARCHIVE,
                 "damaged");
    assert_fails(pack("zip", "encryption=zipcrypt", "C", members), ERROR_INVALID_ARCHIVE,
                 "password");
    assert_fails(BYTES("\3757zXZ\0"), ERROR_UNSUPPORTED_FORMAT, "xz");
}

static void gzip_may_have_several_members_and_padding(void **state)
{
    (void)state;
    struct span once = pack("tar.gz", "", "C", MEMBERS(TEXT_FILE("a", "one")));
    memcpy(packed + once.size, once.data, once.size);
    memset(packed + 2 * once.size, 0, 100);
    assert_files(span_of(packed, 2 * once.size + 100), "a=one;a=one;");
}

/* Rewrites the size of the first file in a tar, and the header's checksum. */
static struct span claim_size(struct span tar, uint64_t size)
{
    char *header = (char *)packed;
    snprintf(header + 124, 12, "%011lo", (unsigned long)size);
    memset(header + 148, ' ', 8);
    unsigned sum = 0;
    for (size_t i = 0; i < 512; i++) {
        sum += packed[i];
    }
    snprintf(header + 148, 8, "%06o", sum);
    return tar;
}

static void bombs_are_refused(void **state)
{
    (void)state;
    assert_fails(
        claim_size(pack("ustar", "", "C", MEMBERS(TEXT_FILE("a", ""))), LIMIT_BODY_BYTES + 1),
        ERROR_ARCHIVE_TOO_LARGE, "32 MiB");
    assert_fails(
        claim_size(pack("ustar", "", "C", MEMBERS(TEXT_FILE("_a", ""))), LIMIT_ARCHIVE_BYTES + 1),
        ERROR_ARCHIVE_TOO_LARGE, "4096 MiB");
}

/* Copies of this unpack to 528 MiB, and each is a thousandth of its size. */
static void a_tar_gz_that_starts_blank_is_no_bomb(void **state)
{
    (void)state;
    struct span blank = pack("tar.gz", "", "C", MEMBERS({.path = "_a", .size = 16 * MEBIBYTE}));
    struct buffer archive = {0};
    for (int i = 0; i < 33; i++) {
        assert_true(buffer_append(&archive, blank.data, blank.size));
    }
    uint8_t *padding = buffer_extend(&archive, 8 * MEBIBYTE);
    assert_non_null(padding);
    memset(padding, 0, 8 * MEBIBYTE);
    struct error error;
    assert_true(list(buffer_span(&archive), NULL, &error));
    buffer_free(&archive);
}

static void no_memory_is_reported(void **state)
{
    (void)state;
    struct span bytes = pack("tar.gz", "", "C", MEMBERS(TEXT_FILE("a", "one")));
    bool failed = true;
    for (long successes = 0; failed; successes++) {
        struct error error = {0};
        allocation_fail_after(successes);
        bool listed = list(bytes, NULL, &error);
        failed = allocation_restore();
        assert_int_equal(listed ? ERROR_NONE : error.code, failed ? ERROR_NO_MEMORY : ERROR_NONE);
    }
}

static void litter_is_known_by_name(void **state)
{
    (void)state;
    const char *litter[] = {"__MACOSX/a/b.png", "a/._b.png", ".DS_Store", "a/thumbs.db",
                            "a/Desktop.ini"};
    for (size_t i = 0; i < COUNT_OF(litter); i++) {
        assert_true(archive_path_is_litter(litter[i]));
    }
    assert_false(archive_path_is_litter("a._b/_c.png"));
    assert_false(archive_path_is_litter("__MACOSX2/.a.png"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_files),
        cmocka_unit_test(a_name_in_a_code_page_is_not_guessed_at),
        cmocka_unit_test(links_are_reported_and_cannot_be_read),
        cmocka_unit_test(a_hard_link_has_the_content_of_its_one_target),
        cmocka_unit_test(truncation_is_an_error_wherever_it_falls),
        cmocka_unit_test(damage_and_encryption_are_errors),
        cmocka_unit_test(gzip_may_have_several_members_and_padding),
        cmocka_unit_test(bombs_are_refused),
        cmocka_unit_test(a_tar_gz_that_starts_blank_is_no_bomb),
        cmocka_unit_test(no_memory_is_reported),
        cmocka_unit_test(litter_is_known_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
