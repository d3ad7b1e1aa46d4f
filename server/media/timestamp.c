#include "server/media/timestamp.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* Passes one of `marks`, if it comes next. */
static bool skip(const char **text, const char *marks)
{
    bool is_next = **text && strchr(marks, **text);
    *text += is_next;
    return is_next;
}

/* Takes exactly so many digits, after any one of `marks`. */
static bool take_number(const char **text, const char *marks, int digits, int most, int *number)
{
    skip(text, marks);
    for (*number = 0; digits > 0 && isdigit((unsigned char)**text); digits--) {
        *number = 10 * *number + *(*text)++ - '0';
    }
    return digits == 0 && *number <= most;
}

static double take_fraction(const char **text)
{
    double fraction = 0;
    double unit = skip(text, ".,") ? 1 : 0;
    while (unit > 0 && isdigit((unsigned char)**text)) {
        unit /= 10;
        fraction += unit * (*(*text)++ - '0');
    }
    return fraction;
}

static bool read_offset(const char *text, int *seconds)
{
    int sign = *text == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    bool ok = !*text || skip(&text, "Zz") ||
              (skip(&text, "+- ") && take_number(&text, "", 2, 23, &hours) &&
               (!*text || take_number(&text, ":", 2, 59, &minutes)));
    *seconds = sign * 60 * (60 * hours + minutes);
    return ok && !*text;
}

bool timestamp_parse(const char *text, double *seconds)
{
    int year, month, day, hour, minute, offset;
    int second = 0;
    double fraction = 0;
    bool ok = take_number(&text, "", 4, 9999, &year) && take_number(&text, "-:", 2, 12, &month) &&
              take_number(&text, "-:", 2, 31, &day) && skip(&text, "Tt ") &&
              take_number(&text, "", 2, 23, &hour) && take_number(&text, ":", 2, 59, &minute);
    if (ok && (*text == ':' || isdigit((unsigned char)*text))) {
        ok = take_number(&text, ":", 2, 60, &second);
        fraction = take_fraction(&text);
    }
    if (!ok || !read_offset(text, &offset)) {
        return false;
    }
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    double midnight = (double)timegm(&date);
    if (date.tm_mon != month - 1) { /* timegm has carried a day that does not exist */
        return false;
    }
    *seconds = midnight + 60 * (60 * hour + minute) + second - offset + fraction;
    return true;
}

struct timestamp_text timestamp_format(double seconds)
{
    struct timestamp_text result = {"?"};
    time_t whole = fabs(seconds) < 1e12 ? (time_t)floor(seconds) : 0;
    struct tm parts;
    if (gmtime_r(&whole, &parts)) {
        strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    return result;
}
