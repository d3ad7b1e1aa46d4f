#include "server/base/pool.h"

#include "server/base/clock.h"
#include "server/base/span.h"
#include "tests/unit/support/unit.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SIDE = 60
};

/* Says that it has started, and then waits at the gate. */
struct held_task {
    struct pool_task task;
    int niceness;
    bool ran;
};

static sem_t started;
static sem_t gate;

static void hold(struct pool_task *task)
{
    struct held_task *held = (struct held_task *)task;
    held->niceness = getpriority(PRIO_PROCESS, (id_t)gettid());
    held->ran = true;
    sem_post(&started);
    sem_wait(&gate);
    sem_post(&gate);
}

static struct pool *create(struct pool_options options)
{
    struct error error;
    sem_init(&started, 0, 0);
    sem_init(&gate, 0, 0);
    options.name = "test";
    options.workers = options.threads;
    struct pool *pool = pool_create(&options, &error);
    assert_non_null(pool);
    return pool;
}

static void a_full_queue_refuses_and_all_that_was_taken_runs(void **state)
{
    (void)state;
    struct pool *pool = create((struct pool_options){.threads = 2, .queue_limit = 2});
    struct held_task held[5];
    for (size_t i = 0; i < 5; i++) {
        held[i] = (struct held_task){.task.run = hold};
        assert_int_equal(pool_submit(pool, &held[i].task), i < 4);
    }
    sem_wait(&started);
    sem_wait(&started);
    assert_int_equal(pool_load(pool).running, 2);
    assert_int_equal(pool_load(pool).queued, 2);
    assert_false(pool_withdraw(pool, &held[0].task));
    assert_true(pool_withdraw(pool, &held[3].task));
    assert_true(pool_submit(pool, &held[4].task));
    sem_post(&gate);
    pool_destroy(pool);
    for (size_t i = 0; i < 5; i++) {
        assert_int_equal(held[i].ran, i != 3);
    }
}

static void a_task_starts_beside_slow_ones_while_extra_threads_last(void **state)
{
    (void)state;
    struct pool *pool =
        create((struct pool_options){.threads = 1, .extra_threads = 2, .queue_limit = 9});
    struct held_task held[4];
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        held[i] = (struct held_task){.task.run = hold};
        assert_true(pool_submit(pool, &held[i].task));
    }
    for (size_t i = 0; i < 3; i++) {
        sem_wait(&started);
    }
    assert_true(pool_withdraw(pool, &held[3].task));
    sem_post(&gate);
    pool_destroy(pool);
}

static void only_a_light_task_passes_those_that_wait(void **state)
{
    (void)state;
    struct pool *pool =
        create((struct pool_options){.threads = 1, .extra_threads = 2, .queue_limit = 9});
    struct held_task held[] = {{.task = {hold, .seconds = 3600}},
                               {.task = {hold, .seconds = 3600}},
                               {.task = {hold, .seconds = 0}}};
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        assert_true(pool_submit(pool, &held[i].task));
    }
    sem_wait(&started);
    sem_wait(&started);
    assert_true(pool_withdraw(pool, &held[1].task));
    sem_post(&gate);
    pool_destroy(pool);
    assert_true(held[0].ran && held[2].ran);
}

static void a_task_that_turns_out_long_frees_its_thread_or_is_sent_back(void **state)
{
    (void)state;
    struct pool *pool = create((struct pool_options){.threads = 1, .queue_limit = 9});
    struct held_task held[] = {{.task.run = hold}, {.task.run = hold}};
    assert_true(pool_submit(pool, &held[0].task) && pool_submit(pool, &held[1].task));
    sem_wait(&started);
    assert_true(pool_lets_continue(pool, &held[0].task, clock_now() + 1));
    sem_wait(&started);
    assert_true(pool_lets_continue(pool, &held[1].task, 0));
    assert_false(pool_lets_continue(pool, &held[1].task, clock_now() + 1));
    sem_post(&gate);
    pool_destroy(pool);
}

/* A long task, whose inputs each outlast a turn. */
struct slow_task {
    struct pool_task task;
    struct pool *pool;
    char letter;
};

static char letters[8];
static atomic_size_t letter_count;

static void write_letter(void *argument, size_t index)
{
    const struct slow_task *slow = argument;
    letters[letter_count++] = slow->letter;
    while (index == 0 && slow->letter == 'a' && pool_load(slow->pool).running < 2) {
        usleep(100);
    }
    usleep(25000);
}

static void write_letters(struct pool_task *task)
{
    struct slow_task *slow = CONTAINER_OF(task, struct slow_task, task);
    pool_parallel_for(slow->pool, 3, write_letter, slow);
}

static void long_tasks_take_turns_an_input_at_a_time(void **state)
{
    (void)state;
    struct pool *pool =
        create((struct pool_options){.threads = 1, .extra_threads = 1, .queue_limit = 9});
    struct slow_task tasks[] = {{{write_letters, .is_long = true}, pool, 'a'},
                                {{write_letters, .is_long = true}, pool, 'b'}};
    assert_true(pool_submit(pool, &tasks[0].task) && pool_submit(pool, &tasks[1].task));
    while (letter_count < 6) {
        usleep(100);
    }
    pool_destroy(pool);
    assert_true(strchr(letters, 'b') < strrchr(letters, 'a'));
}

struct grid {
    struct pool *pool;
    int visits[SIDE][SIDE];
};

static void visit_cell(void *row, size_t column)
{
    ((int *)row)[column]++;
}

static void visit_row(void *argument, size_t row)
{
    struct grid *grid = argument;
    pool_parallel_for(grid->pool, SIDE, visit_cell, grid->visits[row]);
}

static void assert_runs_every_index(struct pool *pool)
{
    struct grid grid = {.pool = pool};
    pool_parallel_for(pool, SIDE, visit_row, &grid);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        assert_int_equal(grid.visits[i / SIDE][i % SIDE], 1);
    }
}

static void nested_loops_run_each_index_once(void **state)
{
    (void)state;
    for (size_t threads = 1; threads <= 4; threads++) {
        struct pool *pool = create((struct pool_options){.threads = threads});
        for (int round = 0; round < 20; round++) {
            assert_runs_every_index(pool);
        }
        pool_destroy(pool);
    }
}

static void a_loop_does_not_wait_for_busy_threads(void **state)
{
    (void)state;
    struct pool *pool = create((struct pool_options){.threads = 1, .background = true});
    struct held_task held = {.task.run = hold};
    assert_true(pool_submit(pool, &held.task));
    sem_wait(&started);
    assert_runs_every_index(pool);
    sem_post(&gate);
    pool_destroy(pool);
    int lowered = getpriority(PRIO_PROCESS, 0) + 10;
    assert_int_equal(held.niceness, lowered < 19 ? lowered : 19);
}

/* Neither index ends until the other has begun. */
static void meet(void *argument, size_t index)
{
    (void)argument;
    sem_post(index ? &started : &gate);
    sem_wait(index ? &gate : &started);
}

static void an_idle_thread_helps(void **state)
{
    (void)state;
    struct pool *pool = create((struct pool_options){.threads = 2});
    alarm(60);
    pool_parallel_for(pool, 2, meet, NULL);
    assert_int_not_equal(alarm(0), 0);
    pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_queue_refuses_and_all_that_was_taken_runs),
        cmocka_unit_test(a_task_starts_beside_slow_ones_while_extra_threads_last),
        cmocka_unit_test(only_a_light_task_passes_those_that_wait),
        cmocka_unit_test(a_task_that_turns_out_long_frees_its_thread_or_is_sent_back),
        cmocka_unit_test(long_tasks_take_turns_an_input_at_a_time),
        cmocka_unit_test(nested_loops_run_each_index_once),
        cmocka_unit_test(a_loop_does_not_wait_for_busy_threads),
        cmocka_unit_test(an_idle_thread_helps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
