#include "core/survey/name.h"

#include "core/survey/sighting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VOTERS = 16 /* the best sightings. A long wait far from a sign must not outvote them. */
};

static const double FULL_DETAIL = 40; /* pixels, beyond which a view is read little better */
static const double CUT_WORTH = 0.1;  /* of a view that the frame's edge cuts */
static const double NEW_VIEW = 0.8;   /* the overlap below which a box is another view */

struct voter {
    size_t sighting;
    double worth;
};

struct tally {
    struct engram_match match; /* whose score is the voters' mean */
    double score;              /* the mean of the detections' scores, where it came first */
};

static double worth_of(const struct engram_drive *drive, size_t index)
{
    const struct engram_sighting *sighting = &drive->sightings[index];
    struct engram_box box = sighting->box;
    double area = (double)(box.right - box.left) * (box.bottom - box.top);
    double detail = area / hypot(area, FULL_DETAIL * FULL_DETAIL);
    return detail * sqrt(sighting->look.sharpness + 0.01) * (sighting->subject + 0.01) *
           (engram_sighting_is_whole(drive, index) ? 1 : CUT_WORTH);
}

/* Keeps the voters in order, the best first. Returns their new count. */
static size_t enrol(struct voter *voters, size_t count, struct voter voter)
{
    size_t place = count;
    while (place > 0 && voters[place - 1].worth < voter.worth) {
        place--;
    }
    count += count < MOST_VOTERS;
    if (place < count) {
        memmove(&voters[place + 1], &voters[place], (count - place - 1) * sizeof *voters);
        voters[place] = voter;
    }
    return count;
}

/* A run of sightings in one place, as from a standing car, gets one voter: its best. */
static size_t choose_voters(const struct engram_drive *drive, const struct engram_sign *sign,
                            struct voter *voters)
{
    size_t count = 0;
    for (size_t i = 0; i < sign->sighting_count;) {
        struct engram_box box = drive->sightings[sign->sightings[i]].box;
        struct voter best = {sign->sightings[i], worth_of(drive, sign->sightings[i])};
        while (++i < sign->sighting_count &&
               engram_box_overlap(box, drive->sightings[sign->sightings[i]].box) >= NEW_VIEW) {
            struct voter voter = {sign->sightings[i], worth_of(drive, sign->sightings[i])};
            best = voter.worth > best.worth ? voter : best;
        }
        count = enrol(voters, count, best);
    }
    return count;
}

/* Returns the new count of the tallies. */
static size_t vote(struct tally *tallies, size_t count, const struct engram_sighting *sighting,
                   double share)
{
    for (size_t rank = 0; rank < sighting->candidate_count; rank++) {
        const struct engram_match *candidate = &sighting->candidates[rank];
        size_t i = 0;
        while (i < count && tallies[i].match.label != candidate->label) {
            i++;
        }
        if (i == count) {
            tallies[count++].match =
                (struct engram_match){.index = candidate->index, .label = candidate->label};
        }
        tallies[i].match.score += share * candidate->score;
        tallies[i].score += rank == 0 ? share * sighting->score : 0;
    }
    return count;
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
    int order = (a->score < b->score) - (a->score > b->score);
    order = order ? order : (a->match.score < b->match.score) - (a->match.score > b->match.score);
    return order ? order : (a->match.label > b->match.label) - (a->match.label < b->match.label);
}

/*
 * The voters' mean score says whether the sign has some label. Which one is surer than its share of
 * the vote, since most misreadings do not repeat.
 */
static double score_of_first(const struct tally *tallies, size_t count)
{
    double any_label = 0;
    double cubes = 0;
    for (size_t i = 0; i < count; i++) {
        any_label += tallies[i].score;
        cubes += pow(tallies[i].score, 3);
    }
    return cubes > 0 ? fmin(any_label, 1) * pow(tallies[0].score, 3) / cubes : 0;
}

/* Views that agree with the sign's label come first: the others may be hidden or badly framed. */
static void choose_views(const struct engram_drive *drive, struct engram_sign *sign,
                         const struct voter *voters, size_t count)
{
    struct voter views[MOST_VOTERS];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const struct engram_sighting *sighting = &drive->sightings[voters[i].sighting];
        bool agrees = !sign->is_named || sighting_label(sighting) == sign->candidates[0].label;
        double trust = !sign->is_named ? 1 : agrees ? (1 + sighting->score) / 2 : CUT_WORTH;
        found = enrol(views, found, (struct voter){voters[i].sighting, trust * voters[i].worth});
    }
    sign->view_count = found < ENGRAM_SURVEY_VIEWS ? found : ENGRAM_SURVEY_VIEWS;
    for (size_t i = 0; i < sign->view_count; i++) {
        sign->views[i] = views[i].sighting;
    }
}

enum engram_status engram_name_sign(const struct engram_drive *drive, struct engram_sign *sign)
{
    struct voter voters[MOST_VOTERS];
    size_t voter_count = choose_voters(drive, sign, voters);
    size_t most = 1;
    double worth = 0;
    for (size_t i = 0; i < voter_count; i++) {
        most += drive->sightings[voters[i].sighting].candidate_count;
        worth += voters[i].worth;
    }
    free(sign->candidates);
    sign->candidates = calloc(most < drive->top_k ? most : drive->top_k, sizeof *sign->candidates);
    struct tally *tallies = calloc(most, sizeof *tallies);
    if (!sign->candidates || !tallies) {
        free(tallies);
        return ENGRAM_NO_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < voter_count; i++) {
        count =
            vote(tallies, count, &drive->sightings[voters[i].sighting], voters[i].worth / worth);
    }
    qsort(tallies, count, sizeof *tallies, compare_tallies);
    sign->candidate_count = count < drive->top_k ? count : drive->top_k;
    for (size_t i = 0; i < sign->candidate_count; i++) {
        sign->candidates[i] = tallies[i].match;
        sign->candidates[i].score =
            fmin(tallies[i].match.score, i > 0 ? sign->candidates[i - 1].score : 1);
    }
    sign->score = score_of_first(tallies, count);
    sign->is_named = count > 0 && sign->score >= drive->min_score;
    free(tallies);
    choose_views(drive, sign, voters, voter_count);
    return ENGRAM_OK;
}
