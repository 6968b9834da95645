#include "check/probe_draw.h"

#include "base/hash.h"
#include "check/draw.h"
#include "check/elements.h"
#include "shape/type.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

// Past it, only fixed or chosen extents may make an input larger.
enum { MOST_FREE_ELEMENTS = 1 << 18, ATTEMPTS_OF_A_SIZE = 3 };

// A size is `least`, plus `step` up to `steps` - 1 times.
struct spread {
    int64_t least;
    int64_t step;
    uint64_t steps;
};

static const struct spread few = {1, 1, 3};

static const struct style {
    struct spread sizes;
    uint64_t largest_batch;
} styles[] = {{{33, 2, 30}, 1},  {{1, 1, 1}, 3},   {{64, 32, 2}, 1}, {{3, 1, 16}, 3},
              {{130, 2, 20}, 1}, {{224, 0, 1}, 1}, {{2, 0, 1}, 3},   {{3, 0, 1}, 3},
              {{4, 0, 1}, 3},    {{576, 64, 3}, 1}};

// Bytes are pixels or codes, but wider integers may be tokens, masks or lengths.
static const struct ranges {
    double floats[2];
    double bytes[2];
    double indices[2];
} ranges[ATTEMPTS_OF_A_SIZE] = {
    {{-2, 2}, {-128, 255}, {0, 100}},
    {{0, 1}, {-128, 255}, {0, 1}},
    {{0.5, 1.5}, {1, 100}, {1, 1}},
};

struct drawing {
    struct kiln_pipeline pipeline;
    const struct choices *choices;
    struct spread spread;
    int64_t batch;
    bool is_late;
    const struct ranges *ranges;
    uint64_t random;
    int64_t *sizes; // By row, or 0 until it is drawn.
    struct kiln_probe_record *rows;
    size_t row_count;
};

static const double *chosen(const struct drawing *it, const char *name)
{
    for (size_t at = it->choices->count; at-- > 0 && !it->pipeline.record->is_built_in;) {
        if (strcmp(it->choices->items[at].name, name) == 0) {
            return &it->choices->items[at].value;
        }
    }
    return NULL;
}

static int64_t draw_size(struct drawing *it, struct spread spread)
{
    return spread.least + spread.step * (int64_t)random_below(&it->random, spread.steps);
}

static struct kiln_probe_record *add_row(struct drawing *it, const struct kiln_port *port,
                                         const char *name, double least, double most)
{
    const double *own = chosen(it, name);
    it->rows = grow_array(it->rows, it->row_count, sizeof *it->rows);
    it->rows[it->row_count] =
        (struct kiln_probe_record){.pipeline = it->pipeline.record->name,
                                   .role = port->role,
                                   .name = name,
                                   .word = format_text("%s", ""),
                                   .type = port->type,
                                   .seed = random_below(&it->random, UINT64_MAX),
                                   .least = {own ? *own : least},
                                   .most = {own ? *own : most}};
    return &it->rows[it->row_count++];
}

// The first axis is taken for a batch, unless the input looks like one image or a short table.
static bool has_batch(const struct drawing *it, const struct kiln_port *port)
{
    enum { MOST_CHANNELS = 4, SHORT_ROW = 1024 };
    double last = 1;
    double rest = 1;
    for (uint32_t axis = 1; axis < port->item_count; axis++) {
        const struct kiln_size_record *size =
            &it->pipeline.sizes[kiln_port_axis(&it->pipeline, port, axis)];
        rest *= last = size->kind == KILN_SIZE_NUMBER ? (double)size->left : INFINITY;
    }
    const bool is_image = port->item_count == 3 ? last <= MOST_CHANNELS
                                                : port->item_count == 2 && port->type == KILN_U8;
    return !is_image && rest > SHORT_ROW;
}

// Once every style has had a turn, any axis may be long, or may be an image's few channels.
static int64_t draw_extent(struct drawing *it, const struct kiln_port *port, uint32_t axis,
                           double *free_count)
{
    const uint64_t row = kiln_port_axis(&it->pipeline, port, axis);
    const struct kiln_size_record *size = &it->pipeline.sizes[row];
    const double *own = chosen(it, size->name);
    if (size->kind == KILN_SIZE_NUMBER || own) {
        return size->kind == KILN_SIZE_NUMBER ? (int64_t)size->left : (int64_t)*own;
    }
    if (it->sizes[row] == 0 && axis == 0 && has_batch(it, port) && !it->is_late) {
        it->sizes[row] = it->batch;
    } else if (it->sizes[row] == 0) {
        const bool is_few =
            (it->is_late || it->pipeline.record->is_built_in) && random_below(&it->random, 4) == 0;
        it->sizes[row] = draw_size(it, is_few ? few : it->spread);
    }
    *free_count *= (double)it->sizes[row];
    return it->sizes[row];
}

static kiln_status draw_input(struct drawing *it, const struct kiln_port *port)
{
    const kiln_type type = (kiln_type)port->type;
    const bool is_float = kiln_type_is_float(type);
    const double *range = is_float                   ? it->ranges->floats
                          : kiln_type_size(type) < 4 ? it->ranges->bytes
                                                     : it->ranges->indices;
    const double highest = type == KILN_BOOL ? 1 : kiln_type_holds(type, 255) ? 255 : 127;
    struct kiln_probe_record *row =
        add_row(it, port, kiln_port_alias(port),
                is_float || kiln_type_holds(type, -1) ? range[0] : fmax(range[0], 0),
                fmin(range[1], highest));
    if (port->has_leading_axes && port->item_count < KILN_MAX_RANK) {
        row->shape[row->rank++] = (uint64_t)(port->item_count ? it->batch : it->spread.least);
    }
    double free_count = 1;
    double count = 1;
    for (uint32_t axis = 0; axis < port->item_count; axis++) {
        row->shape[row->rank] = (uint64_t)draw_extent(it, port, axis, &free_count);
        count *= (double)row->shape[row->rank++];
    }
    return free_count <= 3 || count <= MOST_FREE_ELEMENTS
               ? KILN_OK
               : KILN_INVALID("%s would be too large", row->name);
}

static int64_t draw_allowed(struct drawing *it, uint32_t allowed)
{
    for (uint64_t skipped = random_below(&it->random, (uint64_t)__builtin_popcount(allowed));
         skipped > 0; skipped--) {
        allowed &= allowed - 1;
    }
    return __builtin_ctz(allowed) - 8;
}

static char *draw_word(struct drawing *it, const struct kiln_port *port)
{
    uint32_t count = 1;
    for (const char *space = port->words; (space = strchr(space, ' ')); space++) {
        count++;
    }
    int64_t skipped =
        port->allowed ? draw_allowed(it, port->allowed) : (int64_t)random_below(&it->random, count);
    const char *start = port->words;
    for (; skipped > 0 && strchr(start, ' '); skipped--) {
        start = strchr(start, ' ') + 1;
    }
    return format_text("%.*s", (int)strcspn(start, " "), start);
}

// One number stands for every item of a list.
static void draw_option(struct drawing *it, const struct kiln_port *port)
{
    const bool is_small = port->type == KILN_F64 || random_below(&it->random, 2);
    const double value = (double)(port->allowed ? draw_allowed(it, port->allowed)
                                                : draw_size(it, is_small ? few : it->spread));
    struct kiln_probe_record *row = add_row(it, port, port->name, value, value);
    if (*port->words) {
        free((void *)row->word);
        row->word = draw_word(it, port);
    }
}

static void draw_settings(struct drawing *it)
{
    const struct kiln_port *sizes = it->pipeline.ports[KILN_PORT_SIZE];
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_SIZE]; at++) {
        const bool is_further_item = at > 0 && strcmp(sizes[at].name, sizes[at - 1].name) == 0;
        const bool may_be_left =
            sizes[at].has_default && !sizes[at].allowed && !chosen(it, sizes[at].name);
        if (!is_further_item && (!may_be_left || random_below(&it->random, 2))) {
            draw_option(it, &sizes[at]);
        }
    }
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_PARAM]; at++) {
        const struct kiln_port *port = &it->pipeline.ports[KILN_PORT_PARAM][at];
        // Every run of a probe must have one seed.
        if (!port->has_default || port->has_default & KILN_IS_RANDOM || chosen(it, port->name)) {
            add_row(it, port, port->name, 1, 1);
        }
    }
}

static bool is_given_by_caller(const struct kiln_port *input)
{
    return input->input_kind == KILN_INPUT_PLAIN || input->input_kind == KILN_INPUT_KEPT;
}

static struct kiln_probe_record *copy_rows(const struct kiln_probe_record *original, size_t count)
{
    struct kiln_probe_record *rows = allocate_zeroed(count + 1, sizeof *rows);
    for (size_t at = 0; at < count; at++) {
        rows[at] = original[at];
        rows[at].word = format_text("%s", original[at].word);
    }
    return rows;
}

struct kiln_probe shaken_probe(const struct kiln_probe *probe, uint64_t *random)
{
    struct kiln_probe_record *rows = copy_rows(probe->rows, probe->row_count);
    for (struct kiln_probe_record *it = rows; it < rows + probe->row_count; it++) {
        if (kiln_type_is_float((kiln_type)it->type) && it->least.value < it->most.value) {
            const double reach = relative_error((kiln_type)it->type) * it->most.value;
            it->most.value += random_below(random, 2) ? reach : -reach;
        }
    }
    return (struct kiln_probe){probe->loaded, probe->pipeline, rows, probe->row_count};
}

static const struct style *style_of(int attempt)
{
    return &styles[(size_t)attempt / ATTEMPTS_OF_A_SIZE % KILN_COUNT(styles)];
}

bool attempt_is_tiny(int attempt)
{
    return style_of(attempt)->largest_batch > 1;
}

int attempt_at_other_sizes(int attempt)
{
    return attempt == STORED_PROBE ? ATTEMPTS_OF_A_SIZE
                                   : (attempt / ATTEMPTS_OF_A_SIZE + 1) * ATTEMPTS_OF_A_SIZE;
}

static kiln_status draw_in_style(const struct kiln_catalog *catalog, const struct choices *choices,
                                 const struct style *style, int attempt, struct kiln_probe *probe)
{
    const struct kiln_pipeline_record *record = probe->pipeline;
    struct drawing it = {
        .choices = choices,
        .spread = style->sizes,
        .is_late = (size_t)attempt >= ATTEMPTS_OF_A_SIZE * KILN_COUNT(styles),
        .ranges = &ranges[attempt % ATTEMPTS_OF_A_SIZE],
        .random = kiln_checksum(record->name, strlen(record->name)) + ((uint64_t)attempt << 32),
        .sizes = allocate_zeroed(record->count[KILN_PART_SIZES] + 1, sizeof(int64_t))};
    it.batch = 1 + (int64_t)random_below(&it.random, style->largest_batch);
    kiln_status status = kiln_pipeline_open(catalog, record, &it.pipeline);
    for (uint32_t at = 0; status == KILN_OK && at < it.pipeline.port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &it.pipeline.ports[KILN_PORT_INPUT][at];
        status = is_given_by_caller(port) ? draw_input(&it, port) : KILN_OK;
    }
    if (status == KILN_OK) {
        draw_settings(&it);
    }
    free(it.sizes);
    probe->rows = it.rows;
    probe->row_count = it.row_count;
    return status;
}

kiln_status draw_probe(const struct kiln_catalog *catalog, const struct choices *choices,
                       int attempt, struct kiln_probe *probe)
{
    if (attempt == STORED_PROBE) {
        const struct kiln_probe_record *stored =
            kiln_catalog_rows_of(catalog, KILN_PROBES, probe->pipeline->name, &probe->row_count);
        probe->rows = copy_rows(stored, probe->row_count);
        return KILN_OK;
    }
    return draw_in_style(catalog, choices, style_of(attempt), attempt, probe);
}

kiln_status draw_probe_of_size(const struct kiln_catalog *catalog, const struct choices *choices,
                               int64_t size, struct kiln_probe *probe)
{
    return draw_in_style(catalog, choices, &(struct style){{size, 0, 1}, 1}, 0, probe);
}

void drawn_probe_free(struct kiln_probe *probe)
{
    while (probe->row_count > 0) {
        free((void *)probe->rows[--probe->row_count].word);
    }
    free((void *)probe->rows);
    probe->rows = NULL;
}

enum meaning { NO_MEANING, A_VALUE, AN_EXTENT };

static enum meaning meaning_of(const struct kiln_pipeline *pipeline, const char *name)
{
    for (enum kiln_port_role role = KILN_PORT_PARAM; role <= KILN_PORT_SIZE; role++) {
        for (uint32_t at = 0; at < pipeline->port_count[role]; at++) {
            if (strcmp(pipeline->ports[role][at].name, name) == 0) {
                return A_VALUE;
            }
        }
    }
    enum meaning meaning = NO_MEANING;
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_INPUT][at];
        for (uint32_t axis = 0; is_given_by_caller(port) && axis < port->item_count; axis++) {
            const struct kiln_size_record *size =
                &pipeline->sizes[kiln_port_axis(pipeline, port, axis)];
            if (size->kind != KILN_SIZE_NUMBER && strcmp(size->name, name) == 0) {
                return AN_EXTENT;
            }
        }
        if (is_given_by_caller(port) && strcmp(kiln_port_alias(port), name) == 0) {
            meaning = A_VALUE;
        }
    }
    return meaning;
}

static kiln_status check_choice(const struct choice *it, const struct kiln_catalog *catalog)
{
    bool is_known = false;
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        struct kiln_pipeline pipeline;
        if (!kiln_pipeline_is_own(&catalog->pipelines[at]) ||
            kiln_pipeline_open(catalog, &catalog->pipelines[at], &pipeline) != KILN_OK) {
            continue;
        }
        const enum meaning meaning = meaning_of(&pipeline, it->name);
        if (meaning == AN_EXTENT && (it->value < 1 || it->value != floor(it->value))) {
            return KILN_INVALID("%s is an extent, so probe it with a whole number from 1, not %g",
                                it->name, it->value);
        }
        is_known = is_known || meaning != NO_MEANING;
    }
    return is_known ? KILN_OK
                    : KILN_INVALID("no pipeline has an input, a size or a parameter \"%s\" to "
                                   "probe; `kiln inspect` lists them",
                                   it->name);
}

kiln_status choices_check(const struct choices *choices, const struct kiln_catalog *catalog)
{
    for (size_t at = 0; at < choices->count; at++) {
        KILN_TRY(check_choice(&choices->items[at], catalog));
    }
    return KILN_OK;
}

char *format_probe(const struct kiln_probe *probe)
{
    struct buffer text = {0};
    for (const struct kiln_probe_record *it = probe->rows; it < probe->rows + probe->row_count;
         it++) {
        const kiln_desc desc = kiln_probe_input(it);
        char *phrase =
            it->role == KILN_PORT_INPUT
                ? format_text("%s %s %s", it->name, kiln_type_name(desc.type), KILN_SHAPE(desc))
            : *it->word ? format_text("%s %s", it->name, it->word)
                        : format_text("%s %g", it->name, it->least.value);
        buffer_add_text(&text, it > probe->rows ? ", " : "");
        buffer_add_text(&text, phrase);
        free(phrase);
    }
    buffer_add(&text, "", 1);
    return (char *)text.data;
}
