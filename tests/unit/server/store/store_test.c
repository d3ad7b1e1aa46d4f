#include "server/store/store.h"

#include "server/store/script.h"
#include "server/store/snapshot.h"
#include "server/store/wal.h"
#include "server/store/writes.h"
#include "tests/unit/server/api/instance.h"
#include "tests/unit/support/unit.h"

static struct home home;
static struct store *store;
static struct error error;

static int set_up(void **state)
{
    (void)state;
    home_create(&home);
    store = store_open(home.database, 0, &error);
    assert_non_null(store);
    assert_true(store_accept(store, home.folder, &error));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    store_close(store);
    home_remove(&home);
    return 0;
}

/* Begins a transaction, and stores some large entries in it. */
static void add_entries(int64_t first, int64_t count)
{
    static const uint8_t bytes[100000];
    struct span data = span_of(bytes, sizeof bytes);
    struct script script;
    script_init(&script, home.folder);
    for (int64_t id = first; id < first + count; id++) {
        struct entry_record entry = {id, 1, false, digest_of(data), data};
        assert_true(script_put_entry(&script, &entry, &error));
    }
    struct sql *transaction = store_begin(store, &error);
    assert_non_null(transaction);
    assert_true(write_model(transaction, &(struct model_record){.id = 1, .name = "m"}, &error));
    assert_true(script_run(&script, transaction, &(struct run){.model = 1}, &error));
    script_free(&script);
}

static void commit_entries(int64_t first, int64_t count, int64_t revision)
{
    add_entries(first, count);
    assert_true(store_commit(store, revision, &error));
}

/* Closes the snapshot. */
static size_t entries_in(struct sql *snapshot)
{
    size_t count = 0;
    assert_non_null(snapshot);
    struct cursor rows = snapshot_entries(snapshot, 1, 0, &error);
    for (struct entry_record entry; next_entry(&rows, &entry);) {
        count++;
    }
    assert_true(cursor_close(&rows));
    snapshot_close(snapshot);
    return count;
}

static void a_snapshot_keeps_its_moment(void **state)
{
    (void)state;
    commit_entries(0, 2, 1);
    struct sql *earlier = snapshot_open(home.database, &error);
    commit_entries(2, 3, 2);
    assert_int_equal(entries_in(earlier), 2);
    assert_int_equal(entries_in(snapshot_open(home.database, &error)), 5);
}

static void an_abandoned_change_leaves_nothing_however_much_it_wrote(void **state)
{
    (void)state;
    commit_entries(0, 2, 1);
    int64_t log_size = wal_size(store_begin(store, &error));
    store_roll_back(store);
    add_entries(2, 250);
    store_roll_back(store);
    assert_in_range(wal_size(store_begin(store, &error)), 0, log_size + 100000);
    store_roll_back(store);
    assert_int_equal(entries_in(snapshot_open(home.database, &error)), 2);
    commit_entries(2, 1, 3);
    assert_int_equal(entries_in(snapshot_open(home.database, &error)), 3);
}

static void the_clock_never_goes_back(void **state)
{
    (void)state;
    commit_entries(0, 0, 9);
    commit_entries(0, 0, 8);
    struct sql *snapshot = snapshot_open(home.database, &error);
    struct clock_record clock;
    assert_true(snapshot_clock(snapshot, &clock, &error));
    assert_int_equal(clock.revision, 9);
    snapshot_close(snapshot);
}

static void the_log_is_not_cut_back_over_what_another_connection_committed(void **state)
{
    (void)state;
    struct sql sql;
    struct wal_mark mark;
    assert_true(sql_open(&sql, home.database, true, &error));
    assert_true(sql_script(&sql, "BEGIN IMMEDIATE", &error) && wal_mark(&sql, &mark, &error) &&
                sql_script(&sql, "ROLLBACK", &error));
    commit_entries(0, 2, 1);
    assert_true(sql_script(&sql, "BEGIN IMMEDIATE", &error));
    wal_cut_back(&sql, &mark);
    assert_true(wal_size(&sql) > mark.size);
    sql_close(&sql);
    assert_int_equal(entries_in(snapshot_open(home.database, &error)), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        TEST(a_snapshot_keeps_its_moment),
        TEST(an_abandoned_change_leaves_nothing_however_much_it_wrote),
        TEST(the_clock_never_goes_back),
        TEST(the_log_is_not_cut_back_over_what_another_connection_committed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
