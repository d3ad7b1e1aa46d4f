#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/http/limits.h"
#include "tests/unit/server/http/fixture.h"

#include <unistd.h>

#define ASYNC HEADERS("Prefer", "wait=1, Respond-Async")

enum {
    MOST_LONG_CHANGES = 272 /* as docs/limits.md says */
};

static struct fixture fixture;

static void begin(void)
{
    log_configure(LOG_ERROR, LOG_TEXT);
    fixture_open(&fixture, (struct http_service_options){0});
}

static struct job *start(const char *target)
{
    struct error error;
    assert_int_equal(call(&fixture, "POST", target, ASYNC), 202);
    assert_non_null(
        strstr(http_response_header(&fixture.response, "Location"), reply_text(&fixture)));
    struct job *job = jobs_find(fixture.jobs, reply_text(&fixture), &error);
    assert_non_null(job);
    return job;
}

static struct job_report await(struct job *job)
{
    while (job_report(job).status < JOB_DONE) {
        usleep(100);
    }
    return job_report(job);
}

static void a_job_shows_its_progress_and_then_its_result(void **state)
{
    (void)state;
    begin();
    struct job *job = start("/hold");
    sem_wait(&fixture.held);
    struct job_report report = job_report(job);
    assert_true(report.status == JOB_RUNNING && report.by_write_key);
    assert_string_equal(report.stage, "holding");
    assert_true(report.done == 1 && report.total == 2);
    sem_post(&fixture.gate);
    report = await(job);
    assert_true(report.status == JOB_DONE && report.http_status == 200 && report.done == 2);
    assert_true(span_equals(report.result, span_of_text("true")));
    job_release(job);
    fixture_close(&fixture);
}

static void a_job_is_either_cancelled_or_stored(void **state)
{
    (void)state;
    begin();
    struct job *jobs[] = {start("/hold/a"), start("/hold?late"), start("/hold/a")};
    sem_wait(&fixture.held);
    sem_wait(&fixture.held);
    assert_int_equal(job_report(jobs[2]).status, JOB_QUEUED);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        job_cancel(jobs[i]);
    }
    sem_post(&fixture.gate);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        assert_int_equal(await(jobs[i]).status, i == 1 ? JOB_DONE : JOB_CANCELLED);
        job_release(jobs[i]);
    }
    fixture_close(&fixture);
    assert_int_equal(fixture.commits, 1);
}

static void queued_jobs_are_bounded_and_hold_up_nothing_else(void **state)
{
    (void)state;
    begin();
    for (size_t i = 0; i < MOST_LONG_CHANGES - 1; i++) {
        job_release(start("/hold/a"));
    }
    struct job *last = start("/hold/a");
    assert_int_equal(call(&fixture, "POST", "/hold", ASYNC), 503);
    assert_int_equal(call(&fixture, "POST", "/hold", NULL), 503);
    assert_non_null(http_response_header(&fixture.response, "Retry-After"));
    assert_int_equal(call(&fixture, "POST", "/read/a", NULL), 200);
    assert_int_equal(call(&fixture, "PUT", "/write/b", NULL), 200);
    job_cancel(last);
    job_release(last);
    job_release(start("/hold"));

    http_service_stop(fixture.service);
    assert_int_equal(call(&fixture, "POST", "/read/a", ASYNC), 503);
    fixture_close(&fixture);
    assert_int_equal(fixture.commits, 0);
}

static void writers_of_a_model_wait_in_order_with_no_thread(void **state)
{
    (void)state;
    begin();
    struct http_call both = {"POST", "/hold/a", ASYNC, span_of_text("b")};
    assert_int_equal(send_call(&fixture, both), 202);
    sem_wait(&fixture.held);
    struct job *waiting[MOST_LONG_CHANGES - 1];
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        waiting[i] = start(i % 2 ? "/hold/a" : "/hold/b");
    }
    assert_int_equal(call(&fixture, "POST", "/hold/a", ASYNC), 503);
    job_cancel(waiting[0]);
    job_release(start("/hold/c"));
    sem_wait(&fixture.held);
    for (size_t i = 1; i < COUNT_OF(waiting); i++) {
        assert_int_equal(job_report(waiting[i]).status, JOB_QUEUED);
    }
    sem_post(&fixture.gate);
    assert_int_equal(call(&fixture, "PUT", "/write/a", NULL), 200);
    for (size_t i = 0; i < COUNT_OF(waiting); i++) {
        assert_true(i % 2 == 0 || job_report(waiting[i]).status == JOB_DONE);
        assert_int_equal(await(waiting[i]).status, i ? JOB_DONE : JOB_CANCELLED);
        job_release(waiting[i]);
    }
    fixture_close(&fixture);
}

static bool is_known(struct job *job)
{
    struct error error;
    struct job *found = jobs_find(fixture.jobs, job_report(job).id, &error);
    if (found) {
        job_release(found);
    }
    return found != NULL;
}

static struct job *add_finished(size_t result_bytes)
{
    struct error error;
    struct job *job =
        jobs_add(fixture.jobs, &(struct request_summary){0}, false, NULL, NULL, &error);
    assert_non_null(job);
    job_finish(job, &(struct http_response){200, .body.size = result_bytes}, span_of_text(""));
    return job;
}

static void ended_jobs_are_bounded_in_number_bytes_and_age(void **state)
{
    (void)state;
    begin();
    struct job *first = add_finished(1);
    for (size_t i = 0; i < LIMIT_JOBS_KEPT; i++) {
        assert_true(is_known(first));
        job_release(add_finished(1));
    }
    assert_false(is_known(first));

    struct job *huge = add_finished(LIMIT_JOBS_KEPT_BYTES + 1);
    assert_true(is_known(huge));
    struct job *last = add_finished(1);
    assert_false(is_known(huge));

    jobs_expire(fixture.jobs, clock_now() + LIMIT_JOBS_KEPT_SECONDS - 60);
    assert_true(is_known(last));
    jobs_expire(fixture.jobs, clock_now() + LIMIT_JOBS_KEPT_SECONDS + 1);
    assert_false(is_known(last));
    job_release(first);
    job_release(huge);
    job_release(last);
    fixture_close(&fixture);
}

static void no_job_runs_unless_its_id_was_given(void **state)
{
    (void)state;
    begin();
    unsigned status = 503;
    for (long successes = 0; status == 503; successes++) {
        allocation_fail_after(successes);
        status = call(&fixture, "POST", "/hold?late", ASYNC);
        allocation_restore();
    }
    assert_int_equal(status, 202);
    sem_wait(&fixture.held);
    fixture_close(&fixture);
    assert_int_equal(fixture.commits, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_shows_its_progress_and_then_its_result),
        cmocka_unit_test(a_job_is_either_cancelled_or_stored),
        cmocka_unit_test(queued_jobs_are_bounded_and_hold_up_nothing_else),
        cmocka_unit_test(writers_of_a_model_wait_in_order_with_no_thread),
        cmocka_unit_test(ended_jobs_are_bounded_in_number_bytes_and_age),
        cmocka_unit_test(no_job_runs_unless_its_id_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
