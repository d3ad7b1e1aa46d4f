/* A Hamming net names the input, and a Hopfield network of the same patterns restores it. */
#include "server/models/kinds/hamming.h"
#include "server/models/kinds/hopfield_settings.h"

#include <engram/bits.h>

#include <stdatomic.h>
#include <stdlib.h>

/* Revisions that differ only in their labels have the same network. */
struct shared_network {
    atomic_size_t owners;
    struct engram_hopfield *network;
};

struct memory {
    struct engram_hamming net; /* first: see hamming.h */
    struct engram_hopfield_settings settings;
    struct shared_network *shared; /* NULL until derived */
};

static const struct engram_hopfield *network_of(const struct memory *memory)
{
    return memory->shared->network;
}

static void drop_network(struct memory *memory)
{
    if (memory->shared && atomic_fetch_sub(&memory->shared->owners, 1) == 1) {
        engram_hopfield_free(memory->shared->network);
        free(memory->shared);
    }
    memory->shared = NULL;
}

static enum engram_status adopt_network(struct memory *memory, struct engram_hopfield *network)
{
    drop_network(memory);
    memory->shared = malloc(sizeof *memory->shared);
    if (!memory->shared) {
        engram_hopfield_free(network);
        return ENGRAM_NO_MEMORY;
    }
    atomic_init(&memory->shared->owners, 1);
    memory->shared->network = network;
    return ENGRAM_OK;
}

static size_t capacity(const struct settings *settings)
{
    struct engram_hopfield_settings core = hopfield_settings_read(settings);
    return engram_hopfield_capacity(&core);
}

static enum engram_status init(void *memory, const struct settings *settings,
                               const struct engram_kernels *kernels)
{
    ((struct memory *)memory)->settings = hopfield_settings_read(settings);
    return kind_hamming.init(memory, settings, kernels);
}

static enum engram_status share(void *copy, const void *source)
{
    struct memory *memory = copy;
    *memory = *(const struct memory *)source;
    atomic_fetch_add(&memory->shared->owners, 1);
    return kind_hamming.share(copy, source);
}

static void release(void *memory)
{
    drop_network(memory);
    kind_hamming.release(memory);
}

static size_t bytes(const void *memory)
{
    bool has_network = ((const struct memory *)memory)->shared != NULL;
    return kind_hamming.bytes(memory) +
           (has_network ? engram_hopfield_memory(network_of(memory)) : 0);
}

static enum engram_status derive(void *opaque, const struct examples *examples,
                                 const struct engram_work *work)
{
    (void)examples;
    struct memory *memory = opaque;
    struct engram_hopfield *network = NULL;
    enum engram_status status = engram_hopfield_build(
        &network, memory->net.kernels, &memory->settings, &memory->net.patterns, work);
    return status == ENGRAM_OK ? adopt_network(memory, network) : status;
}

static size_t saved_size(const void *memory)
{
    return engram_hopfield_saved_size(network_of(memory));
}

static void save(const void *memory, void *saved)
{
    engram_hopfield_save(network_of(memory), saved);
}

static enum engram_status load(void *opaque, const struct examples *examples, struct span saved)
{
    (void)examples;
    struct memory *memory = opaque;
    struct engram_hopfield *network = NULL;
    enum engram_status status =
        engram_hopfield_load(&network, memory->net.kernels, &memory->settings,
                             &memory->net.patterns, saved.data, saved.size);
    return status == ENGRAM_OK ? adopt_network(memory, network) : status;
}

/* An outcome whose state is settling. */
struct settling {
    const struct engram_hamming *net;
    struct outcome *outcome;
};

static struct engram_likeness likeness_to_first(const struct settling *settling,
                                                const uint64_t *state)
{
    const struct engram_hamming *net = settling->net;
    const uint64_t *first = engram_hamming_pattern(net, settling->outcome->candidates[0].index);
    return engram_hamming_compare(net->kernels, first, state, net->length);
}

static void record_sweep(void *context, const struct engram_hopfield_sweep *sweep)
{
    const struct settling *settling = context;
    struct trace *trace = &settling->outcome->trace;
    struct trace_sweep step = {
        .flips = sweep->flips,
        .overlap = likeness_to_first(settling, sweep->state).overlap,
        .has_energy = sweep->has_energy,
        .energy = sweep->energy,
    };
    buffer_append(&trace->sweeps, &step, sizeof step);
    buffer_append(&trace->states, sweep->state, engram_bits_bytes(settling->net->length));
}

static void restore(const struct memory *memory, struct outcome *outcome, void *scratch,
                    bool wants_trace)
{
    uint64_t *state = (void *)outcome->state.data;
    struct settling settling = {&memory->net, outcome};
    struct engram_hopfield_observer observer = {record_sweep, &settling};
    outcome->settling =
        engram_hopfield_settle(network_of(memory), state, scratch, wants_trace ? &observer : NULL);
    outcome->likeness = likeness_to_first(&settling, state);

    struct engram_match nearest = outcome->candidates[0];
    if (outcome->likeness.distance > 0) {
        engram_hamming_search(&memory->net, state, 1, &nearest);
    }
    outcome->nearest = nearest.index;
}

static enum engram_status recall(const void *opaque, struct inquiry *inquiry)
{
    const struct memory *memory = opaque;
    void *scratch = malloc(engram_hopfield_scratch_size(network_of(memory)));
    enum engram_status status = scratch ? kind_hamming.recall(memory, inquiry) : ENGRAM_NO_MEMORY;
    for (size_t i = 0; i < inquiry->count && status == ENGRAM_OK; i++) {
        struct outcome *outcome = &inquiry->outcomes[i];
        if (buffer_append(&outcome->state, inquiry->cues[i], memory->net.patterns.row_size)) {
            restore(memory, outcome, scratch, inquiry->wants_trace);
        }
    }
    free(scratch);
    return status;
}

static struct fact stable_patterns(const void *memory)
{
    return (struct fact){"stable",
                         value_integer((int64_t)engram_hopfield_stable(network_of(memory)))};
}

static struct engram_topology topology(const void *memory, const char **type)
{
    struct engram_topology graph = engram_hopfield_topology(network_of(memory));
    *type = setting_graph_type.words[graph.type];
    return graph;
}

static const struct derivation weights = {
    .version = ENGRAM_HOPFIELD_WEIGHTS_VERSION,
    .derive = derive,
    .saved_size = saved_size,
    .save = save,
    .load = load,
};

const struct kind kind_hopfield = {
    .name = "hopfield",
    .settings = hopfield_settings,
    .encoding = &encoding_bits,
    .one_label_per_data = true,
    .restores = true,
    .traces = true,
    .when_full = "use a model of the kind hamming, which names up to a million",
    .complete = hopfield_settings_complete,
    .capacity = capacity,
    .memory_size = sizeof(struct memory),
    .init = init,
    .share = share,
    .release = release,
    .bytes = bytes,
    .add = hamming_add,
    .remove = hamming_remove,
    .relabel = hamming_relabel,
    .data = hamming_data,
    .derivation = &weights,
    .recall = recall,
    .min_score = hamming_min_score,
    .fact = stable_patterns,
    .topology = topology,
};
